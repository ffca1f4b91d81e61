-- Format 2 kept labels, link labels, audit codes, tags and notes in tables of their own. They become one log.
-- Each unique id follows from the old row, so that two copies of a project that are upgraded apart get the same ones.

INSERT INTO samples (id, uid) SELECT number, uid_of('audit', number, drawn_at) FROM old.audits;
INSERT INTO sample_pages SELECT audit, place, page_id, version_id, stratum FROM old.audit_items;
INSERT INTO audits (number, sample_id, snapshot_id, drawn_at, model_version, cutoff, membership, strata, last_text)
SELECT number, number, (
    SELECT max(id) FROM old.snapshots s WHERE s.membership = a.membership AND s.taken_at <= a.drawn_at
), drawn_at, model_version, cutoff, membership, strata, last_text FROM old.audits a;

INSERT INTO variable_values (variable, value, key)
SELECT 'tag', name, key FROM old.tag_names
UNION ALL SELECT DISTINCT 'tag', name, NULL FROM old.tags WHERE name NOT IN (SELECT name FROM old.tag_names);

INSERT INTO coders (name, kind) VALUES ('', 'settlement'), ('', 'person');
INSERT INTO coders (name, kind)
SELECT coder, 'person' FROM (
    SELECT coder, at FROM old.labels UNION ALL SELECT coder, at FROM old.link_labels
    UNION ALL SELECT coder, at FROM old.audit_codes
) WHERE coder != '' GROUP BY coder ORDER BY min(at), coder;

-- Step 1 holds all that could not be undone. The batches of labels follow, and then those of link labels.
CREATE TEMP TABLE given AS
SELECT l.id, 'relevant' AS variable, 1 + batch AS step_id, page_id AS url_id,
    coalesce((SELECT original_id FROM main.pages WHERE id = page_id), page_id) AS group_id, capture_id,
    CASE WHEN unsure THEN 'unsure' WHEN relevant THEN 'relevant' WHEN NOT relevant THEN 'irrelevant' END AS value,
    reason, foreseen, c.id AS coder_id, at, undone
FROM old.labels l JOIN coders c ON c.name = l.coder AND c.kind = 'person'
UNION ALL
SELECT l.id, 'link', 1 + (SELECT coalesce(max(batch), 0) FROM old.labels) + batch, url_id, url_id, NULL,
    CASE WHEN relevant THEN 'relevant' WHEN NOT relevant THEN 'irrelevant' END, '', NULL, c.id, at, undone
FROM old.link_labels l JOIN coders c ON c.name = l.coder AND c.kind = 'person';
CREATE INDEX temp.given_by_url ON given (variable, url_id);

INSERT INTO annotation_steps (id, kind, at) VALUES (1, '(earlier)', 0);
INSERT INTO annotation_steps (id, kind, at) SELECT step_id, variable, min(at) FROM given GROUP BY step_id;
INSERT INTO annotation_steps (kind, at, undoes)
SELECT '(undo)', max(at), step_id FROM given WHERE undone GROUP BY step_id;

-- The newest label held, whoever gave it. Where coders differ, each label therefore also settles its page.
CREATE TEMP TABLE contested AS
SELECT variable, group_id FROM given WHERE value NOT NULL AND NOT undone GROUP BY variable, group_id
HAVING count(DISTINCT coder_id) > 1 AND count(DISTINCT value || reason) > 1;

CREATE TEMP TABLE entries (
    id INTEGER PRIMARY KEY, source, step_id, at, url_id, variable, coder_id, sample_id, value, reason, foreseen,
    capture_id, undone
);
INSERT INTO entries
SELECT NULL, id, step_id, at, url_id, variable, giver, NULL, value, reason, foreseen, capture_id, undone FROM (
    SELECT *, coder_id AS giver FROM given WHERE value NOT NULL
    -- Taking a label off took everyone's.
    UNION SELECT g.*, e.coder_id FROM given g JOIN given e USING (variable, url_id)
    WHERE g.value IS NULL AND e.value NOT NULL AND e.id < g.id
    UNION SELECT *, 1 FROM given WHERE (variable, group_id) IN contested
) ORDER BY variable, id, giver DESC;

INSERT INTO entries
SELECT NULL, a.id, 1, at, page_id, 'relevant', coalesce(c.id, 1), audit, iif(relevant, 'relevant', 'irrelevant'), '',
    NULL, (SELECT capture_id FROM main.versions WHERE id = version_id), 0
FROM old.audit_codes a JOIN old.audit_items USING (audit, place)
LEFT JOIN coders c ON c.name = a.coder AND c.kind = 'person' ORDER BY a.id;

-- Format 2 noted neither when a tag or a note was written, nor on which text.
INSERT INTO entries
SELECT NULL, value, 1, 0, page_id, variable, 2, NULL, value, '', NULL, NULL, 0 FROM (
    SELECT page_id, 'tag' AS variable, coalesce(n.name, t.name) AS value
    FROM old.tags t LEFT JOIN old.tag_names n USING (name)
    UNION ALL SELECT page_id, 'note', note FROM old.notes
) ORDER BY variable, page_id, value;

INSERT INTO annotations (id, uid, step_id, at, url_id, variable, coder_id, sample_id, replaces, value, reason, foreseen,
    capture_id, text_hash)
SELECT id, uid_of(variable, sample_id, source, at, url_id, (SELECT url FROM main.urls WHERE id = url_id),
        (SELECT kind || name FROM coders WHERE id = coder_id)),
    step_id, at, url_id, variable, coder_id, sample_id,
    iif(variable != 'tag' AND lag(value) OVER own NOT NULL, lag(id) OVER own, NULL), value, reason, foreseen,
    capture_id, text_hash((SELECT text FROM main.texts WHERE capture_id = e.capture_id ORDER BY id DESC LIMIT 1))
FROM entries e WINDOW own AS (PARTITION BY variable, url_id, coder_id, sample_id, undone ORDER BY id) ORDER BY id;

-- A snapshot now has each value on every page of a group of duplicates.
INSERT INTO snapshot_codings
WITH shared AS MATERIALIZED (
    SELECT DISTINCT c.snapshot_id, iif(p.duplicate_of, p.duplicate_of, p.id) AS original_id, kind, value
    FROM old.snapshot_codings c JOIN old.snapshot_pages p ON p.snapshot_id = c.snapshot_id AND p.id = c.page_id
)
SELECT * FROM shared
UNION SELECT s.snapshot_id, p.id, kind, value FROM old.snapshot_pages p
JOIN shared s ON s.snapshot_id = p.snapshot_id AND s.original_id = p.duplicate_of;

DROP TABLE temp.given;
DROP TABLE temp.contested;
DROP TABLE temp.entries;
