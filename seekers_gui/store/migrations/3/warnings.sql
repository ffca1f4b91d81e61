-- Format 2 stored the pattern of a warning in English. It now is a code with its subjects: see core/patterns.py.

CREATE TEMP TABLE endings (words TEXT, code TEXT);
REPLACE INTO endings VALUES
    (': nothing for the corpus', 'WASTE'),
    (': refuses us', 'REFUSING_SITE'),
    (': many pages, few relevant', 'DOMINANT_SITE'),
    (': redirect loops', 'REDIRECT_LOOPS'),
    (': very long URLs', 'LONG_URLS'),
    (': very many parameters', 'MANY_PARAMETERS'),
    (': repeating paths', 'REPEATING_PATHS'),
    (' copies another folder', 'MIRRORED_FOLDER');

CREATE TEMP TABLE coded_patterns (words TEXT PRIMARY KEY, code TEXT);
REPLACE INTO coded_patterns SELECT pattern, coalesce(
    (
        SELECT code || ' ' || substr(pattern, 1, length(pattern) - length(words)) FROM endings
        WHERE substr(pattern, -length(words)) = words
    ),
    CASE
        WHEN pattern GLOB 'links from *' THEN 'BRANCH ' || substr(pattern, length('links from ') + 1)
        WHEN instr(pattern, ': the parameter ') THEN 'IDLE_PARAMETER ' || replace(pattern, ': the parameter ', ' ')
        WHEN instr(pattern, ' copies ') THEN 'MIRRORED_HOST ' || replace(pattern, ' copies ', ' ')
        ELSE pattern
    END
) FROM (SELECT pattern FROM main.warnings UNION SELECT detail FROM main.urls WHERE state = 'held' AND cause = 'trap');

UPDATE main.warnings SET pattern = (SELECT code FROM coded_patterns WHERE words = pattern);
UPDATE main.urls SET detail = (SELECT code FROM coded_patterns WHERE words = detail)
WHERE state = 'held' AND cause = 'trap';
