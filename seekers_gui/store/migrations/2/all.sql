-- From format 1, which is attached as `old`. Tables that no INSERT here names have been copied, by their columns' names.

CREATE TEMP TABLE readings AS
SELECT capture_id, fetched_at, title, media_type, language, published, licence, opt_outs, characters FROM old.pages
UNION
SELECT capture_id, fetched_at, title, media_type, language, published, licence, opt_outs, characters
FROM old.old_versions
UNION
SELECT capture_id, fetched_at, title, media_type, language, published, licence, opt_outs, characters
FROM old.snapshot_pages;
CREATE INDEX temp.readings_by_capture ON readings (capture_id, fetched_at);

INSERT INTO versions (id, capture_id, fetched_at, title, media_type, language, published, licence, opt_outs, characters)
SELECT rowid, * FROM readings;

INSERT INTO pages (id, visit_id, version_id, site, flag, excluded, score, model_version, label, duplicate_of,
    canonical_id, gone_at)
SELECT id, visit_id, r.rowid, site, flag, excluded, score, model_version, label, duplicate_of, canonical_id, gone_at
FROM old.pages NATURAL CROSS JOIN readings r;

-- In format 1 the first copy stood for its group, and took the rest out of the corpus where it was excluded.
UPDATE fingerprints SET twin_id = (SELECT duplicate_of FROM pages WHERE id = fingerprints.id)
WHERE id IN (SELECT id FROM pages WHERE duplicate_of NOT NULL);
CREATE TEMP TABLE regrouped (original_id INTEGER PRIMARY KEY, best_id INTEGER);
REPLACE INTO regrouped SELECT * FROM best_copies WHERE original_id IN (
    SELECT o.id FROM pages p JOIN pages o ON o.id = p.duplicate_of WHERE p.excluded = '' AND o.excluded != ''
);
UPDATE pages SET duplicate_of = nullif(
    (SELECT best_id FROM regrouped WHERE original_id = coalesce(duplicate_of, id)), id
) WHERE coalesce(duplicate_of, id) IN (SELECT original_id FROM regrouped);

INSERT INTO old_versions
SELECT r.rowid, page_id, replaced_at, flag, excluded, score, model_version, duplicate_of, relevant
FROM old.old_versions NATURAL CROSS JOIN readings r;

INSERT INTO snapshot_pages (snapshot_id, id, visit_id, version_id, site, flag, excluded, score, model_version, label,
    duplicate_of, relevant, gone_at)
SELECT snapshot_id, id, visit_id, r.rowid, site, flag, excluded, score, model_version, label, duplicate_of, relevant,
    gone_at
FROM old.snapshot_pages NATURAL CROSS JOIN readings r;

INSERT INTO texts SELECT capture_id, capture_id, careful, comments, fast FROM old.texts;

-- Format 1 cut a snapshot by the clock. A revisit that gave one of its pages is within it, whatever the clock said.
INSERT INTO snapshots
WITH s AS (
    SELECT *, (SELECT coalesce(max(capture_id), 0) FROM old.snapshot_pages WHERE snapshot_id = s.id) AS last_text
    FROM old.snapshots s
), cut AS (
    SELECT *, (SELECT coalesce(max(id), 0) FROM checks WHERE at <= taken_at OR capture_id <= last_text) AS last_check
    FROM s
)
SELECT id, name, taken_at, model_version, cutoff, last_visit,
    (SELECT coalesce(max(id), 0) FROM captures WHERE id <= last_text
        OR (fetched_at <= taken_at AND id NOT IN (SELECT capture_id FROM checks WHERE id > last_check AND capture_id))
        OR id IN (SELECT capture_id FROM checks WHERE id <= last_check)),
    last_text, last_check,
    (SELECT coalesce(max(id), 0) FROM runs WHERE started_at <= taken_at),
    (SELECT coalesce(max(id), 0) FROM watches WHERE at <= taken_at),
    membership, circumstances, erased, '[]'
FROM cut;

INSERT INTO audits SELECT *, (SELECT coalesce(max(id), 0) FROM texts) FROM old.audits;
INSERT INTO audit_items
SELECT audit, place, page_id, (SELECT min(rowid) FROM readings WHERE capture_id = i.capture_id), stratum
FROM old.audit_items i;

INSERT INTO url_tallies SELECT state, host_id, rule, kind, count(*) FROM urls GROUP BY 1, 2, 3, 4;
INSERT INTO last_tallied_url SELECT coalesce(max(id), 0) FROM urls;

-- These only have a table, a column or a key renamed.
INSERT INTO saved_priorities SELECT * FROM old.promises;
UPDATE state SET name = 'training_revision' WHERE name = 'lesson';
INSERT INTO models
SELECT version, trained_at, lesson, pages, labels, space, embedding_model, cutoff, arrays FROM old.models;
INSERT INTO search_entries SELECT * FROM old.search_entries;

-- Format 1 stored sentences, which are kept as the message TEXT.
UPDATE runs SET reason = json_array(json_array('TEXT', json_object('text', reason))) WHERE reason != '';
UPDATE state SET value = json_object(
    'phase', json_extract(value, '$[0]'),
    'status', json_object('parts', json_array(json_array('TEXT', json_object('text', json_extract(value, '$[1]'))))),
    'visited', json_extract(value, '$[2]'), 'fetched', json_extract(value, '$[3]'),
    'relevant', json_extract(value, '$[4]'), 'key_queue', json_extract(value, '$[5]'),
    'url_queue', json_extract(value, '$[6]'), 'model_version', json_extract(value, '$[9]'),
    'notice', json_object('parts', json_array())
) WHERE name = 'progress';
UPDATE hosts SET cause = CASE
    WHEN trouble = 'it keeps refusing us' THEN 'refusing'
    WHEN trouble GLOB '*the server answered [0-9][0-9][0-9]*'
        THEN 'http-' || substr(trouble, instr(trouble, 'the server answered ') + 20, 3)
    ELSE 'connection'
END WHERE trouble != '';
