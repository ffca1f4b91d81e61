-- Format 2 did not note that a text was cut. It cut at 2,000,000 characters and then removed blank space, so a text
-- that comes close to that length was cut, unless it is a plain file that is known to be no longer. Nothing that is
-- stored tells of a PDF that was cut at its 1,000th page; reading the pages again finds those.
UPDATE versions SET truncated = 1
WHERE characters >= 1900000 AND NOT EXISTS (
    SELECT 1 FROM captures c
    WHERE c.id = versions.capture_id AND versions.media_type = 'text/plain'
        AND c.size BETWEEN versions.characters AND 2000000
);
