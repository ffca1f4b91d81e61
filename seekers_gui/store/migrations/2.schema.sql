-- The crawl's database. docs/reference/project-format.md describes it.
-- docs/development/contributing.md says how to change it.

-- Small values by name, as JSON: the cut-off, revision counters, and what the engine publishes for the views.
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Handed to the running crawl, which deletes them as it obeys.
CREATE TABLE commands (id INTEGER PRIMARY KEY, name TEXT NOT NULL, arguments TEXT NOT NULL);

-- Each run with its settings, its limits and the reason it ended.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    started_at REAL NOT NULL,
    ended_at REAL,
    reason TEXT NOT NULL DEFAULT '',  -- the codes of a status, as JSON
    app_version TEXT NOT NULL,
    settings TEXT NOT NULL,
    limits TEXT NOT NULL DEFAULT '{}'  -- its options, as JSON
);

CREATE TABLE examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    cited_urls TEXT NOT NULL,
    relevant INTEGER NOT NULL,
    from_label INTEGER NOT NULL,
    space TEXT NOT NULL DEFAULT '',
    features BLOB,
    structure TEXT NOT NULL DEFAULT '',  -- words for how it is built, if it was an HTML page
    removed INTEGER NOT NULL DEFAULT 0  -- kept so that the removal can be undone
);

-- A log of the user's changes to the topic. The values, and the examples' ids, are JSON.
CREATE TABLE topic_changes (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    pages INTEGER NOT NULL,  -- fetched by then
    old_values TEXT NOT NULL,
    new_values TEXT NOT NULL,
    added_examples TEXT NOT NULL,
    removed_examples TEXT NOT NULL,
    undoes INTEGER  -- the change that it took back
);

-- Each host's pacing, and what the user has decided about it.
CREATE TABLE hosts (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    site TEXT NOT NULL,
    mode TEXT NOT NULL DEFAULT 'open',
    delay REAL NOT NULL DEFAULT 0,
    crawl_delay REAL NOT NULL DEFAULT 0,
    not_before REAL NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    trouble TEXT NOT NULL DEFAULT '',
    cause TEXT NOT NULL DEFAULT ''  -- the code of what `trouble` says in words
);
CREATE INDEX hosts_by_site ON hosts (site);

CREATE TABLE robots (
    origin TEXT PRIMARY KEY,
    host_id INTEGER NOT NULL,
    fetched_at REAL NOT NULL,
    status INTEGER NOT NULL,
    body BLOB NOT NULL,
    tdmrep BLOB  -- NULL until it has been asked for
);
CREATE INDEX robots_by_host ON robots (host_id);

-- Requests to a site on the last day that it was asked. Days count from the epoch, in UTC.
CREATE TABLE site_days (site TEXT PRIMARY KEY, day INTEGER NOT NULL, requests INTEGER NOT NULL) WITHOUT ROWID;

-- Ids are never used twice, since models and evidence refer to them.
CREATE TABLE urls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL UNIQUE,
    host_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    rule TEXT NOT NULL DEFAULT '',
    detail TEXT NOT NULL DEFAULT '',
    depth INTEGER NOT NULL,
    parent_id INTEGER,
    seed_id INTEGER,  -- NULL for a seed itself
    pinned INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    redirect_id INTEGER  -- the end of its chain of redirects
);
CREATE INDEX urls_by_state ON urls (state, host_id);
CREATE INDEX urls_by_redirect ON urls (redirect_id) WHERE redirect_id IS NOT NULL;
CREATE INDEX urls_held ON urls (rule, detail) WHERE state = 'held';
CREATE INDEX urls_seeds ON urls (id) WHERE depth = 0;
CREATE INDEX urls_pinned ON urls (id) WHERE pinned;

-- How many URLs there are of each sort, up to the one in `last_tallied_url`. A crawl adds the later ones in bulk,
-- since a trigger for each new URL would double its cost. Sums over the view are exact at any moment.
CREATE TABLE url_tallies (
    state TEXT NOT NULL,
    host_id INTEGER NOT NULL,
    rule TEXT NOT NULL,
    kind TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (state, host_id, rule, kind)
) WITHOUT ROWID;
CREATE TABLE last_tallied_url (id INTEGER PRIMARY KEY);
CREATE VIEW untallied_urls AS
SELECT state, host_id, rule, kind, 1 AS count FROM urls NOT INDEXED
WHERE id > (SELECT coalesce(max(id), 0) FROM last_tallied_url);
CREATE VIEW url_counts AS SELECT * FROM url_tallies WHERE count UNION ALL SELECT * FROM untallied_urls;
CREATE TRIGGER tally_url AFTER UPDATE OF state, host_id, rule, kind ON urls
WHEN old.id <= (SELECT max(id) FROM last_tallied_url) BEGIN
    INSERT INTO url_tallies
    VALUES (old.state, old.host_id, old.rule, old.kind, -1), (new.state, new.host_id, new.rule, new.kind, 1)
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;

-- The rows of the user's tables of seeds, with the other columns as JSON.
CREATE TABLE seed_rows (
    id INTEGER PRIMARY KEY,
    url_id INTEGER,  -- NULL where the row has no web address
    cells TEXT NOT NULL
);
CREATE INDEX seed_rows_by_url ON seed_rows (url_id, cells);

-- The pages that a site, or a survey's folder, may have beyond the settings' budget.
CREATE TABLE extra_budgets (site TEXT PRIMARY KEY, pages INTEGER NOT NULL) WITHOUT ROWID;

-- In a large project, each queued URL's last priority, as 16-bit floats by id in blocks of 32,768.
CREATE TABLE saved_priorities (block INTEGER PRIMARY KEY, priorities BLOB NOT NULL);

-- A link to a URL that redirects is kept as a link to where it leads.
CREATE TABLE links (
    source_id INTEGER NOT NULL,
    target_id INTEGER NOT NULL,
    anchor TEXT NOT NULL,
    PRIMARY KEY (source_id, target_id)
) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target_id);

-- How each URL's fetch ended, in order. The outcome is page, index, redirect or the cause of a failure.
CREATE TABLE visits (
    id INTEGER PRIMARY KEY,
    url_id INTEGER NOT NULL,
    run_id INTEGER NOT NULL,
    at REAL NOT NULL,
    outcome TEXT NOT NULL,
    status INTEGER,
    counted INTEGER NOT NULL  -- 0 for redirect hops and sitemaps
);
CREATE INDEX visits_by_url ON visits (url_id);
CREATE INDEX visits_unusual ON visits (counted) WHERE outcome != 'page' OR NOT counted;

-- A response as it was received, with its body in zstd. A body that equals an earlier one of its URL is left out.
-- Where a body was dropped to make room, there are no bytes at all.
CREATE TABLE captures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url_id INTEGER NOT NULL,
    fetched_at REAL NOT NULL,
    elapsed REAL NOT NULL,
    address TEXT NOT NULL,
    protocol TEXT NOT NULL,
    status INTEGER NOT NULL,
    reason TEXT NOT NULL,
    size INTEGER NOT NULL,
    sha256 BLOB NOT NULL,
    headers TEXT NOT NULL,
    request_headers TEXT NOT NULL,
    body BLOB NOT NULL,
    rendered BLOB  -- the document that a browser made of it, in zstd
);
CREATE INDEX captures_by_url ON captures (url_id);

-- In zstd. A capture's newest row holds. The main text is NULL until it has been made, and then never changes.
CREATE TABLE texts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    capture_id INTEGER NOT NULL,
    main_text BLOB,
    comments BLOB,
    fast BLOB NOT NULL
);
CREATE INDEX texts_by_capture ON texts (capture_id);

-- What was read from a capture. Pages, their history, snapshots and audits all refer to these rows.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    capture_id INTEGER NOT NULL,
    fetched_at REAL NOT NULL,
    title TEXT NOT NULL,
    media_type TEXT NOT NULL,
    language TEXT NOT NULL,
    published TEXT NOT NULL,
    licence TEXT NOT NULL,
    opt_outs TEXT NOT NULL,
    characters INTEGER NOT NULL,
    headline TEXT NOT NULL DEFAULT '',
    author TEXT NOT NULL DEFAULT '',
    rendered INTEGER NOT NULL DEFAULT 0  -- whether it was read from the capture's rendered document
);

-- Each page's score and all else that is judged of it. Keep it narrow: a retrain writes every row, and counts read all.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,  -- its URL's
    visit_id INTEGER NOT NULL,
    version_id INTEGER NOT NULL,
    site TEXT NOT NULL,
    flag TEXT NOT NULL,
    excluded TEXT NOT NULL,
    score REAL NOT NULL,
    model_version INTEGER NOT NULL,
    label INTEGER,
    duplicate_of INTEGER,
    canonical_id INTEGER,
    gone_at REAL,
    unsure INTEGER NOT NULL DEFAULT 0,  -- the user could not decide; it then has no label
    rule_id INTEGER  -- the first rule that covers it; `excluded` is then 'rule', unless it has another reason
);
CREATE INDEX pages_by_rule ON pages (rule_id) WHERE rule_id IS NOT NULL;
CREATE INDEX pages_by_visit ON pages (visit_id);
CREATE INDEX pages_by_site ON pages (site);
CREATE INDEX pages_by_original ON pages (duplicate_of) WHERE duplicate_of IS NOT NULL;
CREATE INDEX pages_by_canonical ON pages (canonical_id) WHERE canonical_id IS NOT NULL;

-- The page that should stand for each group of duplicates. The order of fetching has no say in it.
CREATE VIEW best_copies AS
SELECT g.id AS original_id, (
    SELECT p.id FROM pages p CROSS JOIN urls u ON u.id = p.id CROSS JOIN versions v ON v.id = p.version_id
    WHERE p.id = g.id OR p.duplicate_of = g.id
    ORDER BY
        (SELECT relevant FROM labels WHERE page_id = p.id AND NOT undone ORDER BY id DESC LIMIT 1) IS NOT 1,
        p.excluded != '',
        p.flag != '',
        p.canonical_id NOT NULL,
        NOT EXISTS (
            SELECT 1 FROM pages n
            WHERE n.canonical_id = p.id AND coalesce(n.duplicate_of, n.id) = coalesce(p.duplicate_of, p.id)
        ),
        instr(u.url, '?') > 0,
        (u.url LIKE '%print%') + (u.url LIKE '%raw%') + (u.url LIKE '%plain%') + (u.url LIKE '%diff%'),
        length(u.url) - (u.url GLOB 'https:*'),
        instr(u.url, '/' || v.language || '/') = 0 OR v.language = '',
        u.url NOT GLOB 'https:*',
        u.url
    LIMIT 1
) AS best_id FROM pages g;
CREATE TRIGGER new_best_copy AFTER UPDATE OF excluded ON pages
WHEN (new.excluded = '') != (old.excluded = '') BEGIN
    UPDATE pages SET duplicate_of = nullif(
        (SELECT best_id FROM best_copies WHERE original_id = coalesce(new.duplicate_of, new.id)), id
    ) WHERE id = coalesce(new.duplicate_of, new.id) OR duplicate_of = coalesce(new.duplicate_of, new.id);
END;

-- The one definition of `relevant`, and of `worth`, which the link model learns from: what it gained the user to fetch
-- the page. `fixed_worth` is what an original is worth whatever its score, or NULL where the score decides.
CREATE VIEW judged AS
SELECT
    *,
    coalesce(
        label, excluded = '' AND score >= (SELECT CAST(value AS REAL) FROM state WHERE name = 'cutoff'), 0
    ) AS relevant,
    iif(duplicate_of IS NULL, coalesce(fixed_worth, score), 0) AS worth
FROM (
    SELECT *, coalesce(
        label, iif(excluded IN ('', 'listing', 'noindex', 'opt-out') AND rule_id IS NULL, NULL, 0)
    ) AS fixed_worth FROM pages
);

-- With `bands`, the index of duplicates.
CREATE TABLE fingerprints (
    id INTEGER PRIMARY KEY,  -- its URL's
    exact BLOB,
    sketch BLOB,
    phrases BLOB NOT NULL,
    stale INTEGER,  -- whether it only repeated its site's text; NULL where that cannot be told
    twin_id INTEGER,  -- the earlier page that it was found to duplicate
    -- Noted for an excluded page or a copy: whether it had promising new links, and the least id that a new one had.
    leads_on INTEGER NOT NULL DEFAULT 0,
    first_new_id INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE bands (band INTEGER NOT NULL, page_id INTEGER NOT NULL, PRIMARY KEY (band, page_id)) WITHOUT ROWID;

-- What the models read of a page and its links. Made again from `link_texts` and the text when `space` changes.
CREATE TABLE evidence (
    id INTEGER PRIMARY KEY,  -- its URL's
    space TEXT NOT NULL,
    page BLOB,
    links BLOB NOT NULL,
    targets BLOB NOT NULL,
    link_texts BLOB NOT NULL
);
CREATE INDEX evidence_by_space ON evidence (space);

-- A log: a page's newest row that is not undone holds. `relevant` is NULL where a label was taken off, or is unsure.
CREATE TABLE labels (
    id INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL,
    page_id INTEGER NOT NULL,
    capture_id INTEGER NOT NULL,
    relevant INTEGER,
    coder TEXT NOT NULL,
    at REAL NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    unsure INTEGER NOT NULL DEFAULT 0,
    reason TEXT NOT NULL DEFAULT '',  -- why it is irrelevant, in the user's words
    foreseen INTEGER  -- whether the page already stood on that side; NULL if it had a label
);
CREATE INDEX labels_by_page ON labels (page_id);
CREATE VIEW current_labels AS
SELECT * FROM labels
WHERE id IN (SELECT max(id) FROM labels WHERE NOT undone GROUP BY page_id) AND relevant IS NOT NULL;

-- Verdicts on queued URLs, in a log like that of `labels`. They steer the crawl, and label no page.
CREATE TABLE link_labels (
    id INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    relevant INTEGER,
    coder TEXT NOT NULL,
    at REAL NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);

-- The user's rules that leave pages out of the corpus. One that is undone stays, for the snapshots that name it.
CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    made_at REAL NOT NULL,
    words TEXT NOT NULL,  -- which pages it takes, for people to read
    standing TEXT,  -- the filter that later pages are put through, as JSON; NULL if it takes none
    with_copies INTEGER NOT NULL,  -- whether a page's duplicates go with it
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE rule_pages (page_id INTEGER NOT NULL, rule_id INTEGER NOT NULL, PRIMARY KEY (page_id, rule_id)) WITHOUT ROWID;

CREATE TABLE tags (page_id INTEGER NOT NULL, name TEXT NOT NULL COLLATE NOCASE, PRIMARY KEY (page_id, name)) WITHOUT ROWID;
CREATE INDEX tags_by_name ON tags (name);
CREATE TABLE tag_names (name TEXT PRIMARY KEY COLLATE NOCASE, key TEXT UNIQUE) WITHOUT ROWID;
CREATE TABLE notes (page_id INTEGER PRIMARY KEY, note TEXT NOT NULL);
-- All that the user has written on each page. It holds for the page's duplicates too.
CREATE VIEW codings AS
SELECT page_id, 'tag' AS kind, name AS value FROM tags
UNION ALL SELECT page_id, 'note', note FROM notes
UNION ALL SELECT page_id, 'reason', reason FROM labels l
WHERE reason != '' AND id = (SELECT max(id) FROM labels WHERE page_id = l.page_id AND NOT undone)
    AND (SELECT label FROM pages WHERE id = (SELECT coalesce(duplicate_of, id) FROM pages WHERE id = l.page_id)) = 0;

-- A theme is defined by its pages alone. Its terms are JSON, and the first ones are its name.
CREATE TABLE themes (id INTEGER PRIMARY KEY AUTOINCREMENT, terms TEXT NOT NULL);
CREATE TABLE page_themes (
    page_id INTEGER PRIMARY KEY,
    theme_id INTEGER NOT NULL,
    fit REAL,  -- how typical it is; NULL where it joined a theme that was left out
    founder INTEGER NOT NULL DEFAULT 0  -- whether it was there when the theme was found
);
CREATE INDEX page_themes_by_theme ON page_themes (theme_id);

-- One row: the counts of the corpus's commonest words and phrases, and which texts they are of, as JSON.
CREATE TABLE word_counts (counts TEXT NOT NULL);

-- Each version of the page model, with its arrays and its cut-off.
CREATE TABLE models (
    version INTEGER PRIMARY KEY,
    trained_at REAL NOT NULL,
    training_revision INTEGER NOT NULL,  -- of the labels, examples and terms that it learnt from
    pages INTEGER NOT NULL,
    labels INTEGER NOT NULL,
    space TEXT NOT NULL,
    embedding_model TEXT,
    cutoff REAL NOT NULL,
    arrays BLOB NOT NULL  -- .npz without pickles
);

-- Each labelling, change of topic or undoing, by the training revision that it raised.
CREATE TABLE teaching_steps (revision INTEGER PRIMARY KEY, kind TEXT NOT NULL, labels INTEGER NOT NULL);
-- The pages that a step, and the retraining after it, moved into the corpus (1) or out of it (-1).
CREATE TABLE moves (
    revision INTEGER NOT NULL,
    page_id INTEGER NOT NULL,
    change INTEGER NOT NULL,
    PRIMARY KEY (revision, page_id)
) WITHOUT ROWID;

-- Traps and troubled sites, with the user's decision.
CREATE TABLE warnings (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    pattern TEXT NOT NULL UNIQUE,
    site TEXT NOT NULL,
    evidence TEXT NOT NULL,
    action TEXT NOT NULL,
    samples TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'open',
    raised_at REAL NOT NULL
);

-- How each revisit ended.
CREATE TABLE checks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url_id INTEGER NOT NULL,
    at REAL NOT NULL,
    finding TEXT NOT NULL,
    capture_id INTEGER,
    was_in_corpus INTEGER NOT NULL
);
CREATE INDEX checks_by_url ON checks (url_id);

-- What revisits have shown of how often a URL changes: a log-likelihood for each rate, as 32-bit floats.
CREATE TABLE rates (id INTEGER PRIMARY KEY, checked_at REAL NOT NULL, evidence BLOB NOT NULL, gone INTEGER NOT NULL);
CREATE TABLE sitemap_dates (id INTEGER PRIMARY KEY, modified_at REAL NOT NULL);

-- How a page was judged when a new version took this one's place.
CREATE TABLE old_versions (
    version_id INTEGER PRIMARY KEY,
    page_id INTEGER NOT NULL,
    replaced_at REAL NOT NULL,
    flag TEXT NOT NULL,
    excluded TEXT NOT NULL,
    score REAL NOT NULL,
    model_version INTEGER NOT NULL,
    duplicate_of INTEGER,
    relevant INTEGER NOT NULL
);
CREATE INDEX old_versions_by_page ON old_versions (page_id);

-- What is watched besides the corpus.
CREATE TABLE subscriptions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    target TEXT NOT NULL,
    UNIQUE (kind, target)
);
-- Each time that Seekers looked for pages that were due.
CREATE TABLE watches (id INTEGER PRIMARY KEY, at REAL NOT NULL);

-- Every page as it stood at one moment. Of the tables that only grow, it notes the last id and copies nothing.
CREATE TABLE snapshots (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    taken_at REAL NOT NULL,
    model_version INTEGER NOT NULL,
    cutoff REAL NOT NULL,
    last_visit INTEGER NOT NULL,
    last_capture INTEGER NOT NULL,
    last_text INTEGER NOT NULL,
    last_check INTEGER NOT NULL,
    last_run INTEGER NOT NULL,
    last_watch INTEGER NOT NULL,
    membership TEXT NOT NULL,  -- as for an audit
    circumstances TEXT NOT NULL,  -- topic, settings and counts as JSON, for the datasheet
    erased INTEGER NOT NULL DEFAULT 0,  -- pages of its corpus that were erased since
    rules TEXT NOT NULL DEFAULT '[]'  -- the ids of those in force, as JSON
);
CREATE TABLE snapshot_pages (
    snapshot_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    visit_id INTEGER NOT NULL,
    version_id INTEGER NOT NULL,
    site TEXT NOT NULL,
    flag TEXT NOT NULL,
    excluded TEXT NOT NULL,
    score REAL NOT NULL,
    model_version INTEGER NOT NULL,
    label INTEGER,
    duplicate_of INTEGER,
    relevant INTEGER NOT NULL,
    gone_at REAL,
    rule_id INTEGER,
    unsure INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (snapshot_id, id)
) WITHOUT ROWID;
CREATE UNIQUE INDEX snapshot_pages_by_visit ON snapshot_pages (snapshot_id, visit_id);
CREATE TABLE snapshot_codings (
    snapshot_id INTEGER NOT NULL,
    page_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (snapshot_id, page_id, kind, value)
) WITHOUT ROWID;

-- Only a later redirect or refresh changes what leads to a snapshot's pages, so it notes those and copies no links.
CREATE TABLE late_links (
    snapshot_id INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    target_id INTEGER NOT NULL,
    PRIMARY KEY (snapshot_id, source_id, target_id)
) WITHOUT ROWID;
CREATE TRIGGER late_link AFTER UPDATE OF target_id ON links BEGIN
    INSERT OR IGNORE INTO late_links SELECT s.id, new.source_id, p.id
    FROM snapshots s CROSS JOIN snapshot_pages p ON p.snapshot_id = s.id AND p.id = new.target_id;
END;
CREATE TABLE late_redirects (
    snapshot_id INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    PRIMARY KEY (snapshot_id, url_id)
) WITHOUT ROWID;
CREATE TRIGGER late_redirect AFTER UPDATE OF redirect_id ON urls BEGIN
    INSERT OR IGNORE INTO late_redirects SELECT s.id, new.id
    FROM snapshots s CROSS JOIN snapshot_pages p ON p.snapshot_id = s.id AND p.id = new.redirect_id;
END;

-- An audit's verdicts are kept apart from `labels`, so that no model learns from them.
CREATE TABLE audits (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    drawn_at REAL NOT NULL,
    model_version INTEGER NOT NULL,
    cutoff REAL NOT NULL,
    membership TEXT NOT NULL,  -- a hash of which pages were in the corpus, and which were out
    strata TEXT NOT NULL,  -- how many pages each had, as JSON
    last_text INTEGER NOT NULL  -- as for a snapshot
);
CREATE TABLE audit_items (
    audit INTEGER NOT NULL,
    place INTEGER NOT NULL,
    page_id INTEGER NOT NULL,
    version_id INTEGER NOT NULL,  -- the one that every coder reads
    stratum TEXT NOT NULL,
    PRIMARY KEY (audit, place)
) WITHOUT ROWID;
CREATE INDEX audit_items_by_page ON audit_items (page_id);
-- A log: a coder's newest row for an item holds.
CREATE TABLE audit_codes (
    id INTEGER PRIMARY KEY,
    audit INTEGER NOT NULL,
    place INTEGER NOT NULL,
    coder TEXT,  -- NULL where it settles a disagreement
    relevant INTEGER NOT NULL,
    at REAL NOT NULL
);

-- Pages that the user knows to be relevant, and holds back. The crawl never reads this.
CREATE TABLE known_pages (url TEXT PRIMARY KEY) WITHOUT ROWID;

-- What must never be fetched again, as the SHA-256 of a host's name or of an address without its scheme.
CREATE TABLE erased (digest BLOB PRIMARY KEY, url_id INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX erased_by_url ON erased (url_id);

-- Each export that was finished. `choice` says in words which pages it holds.
CREATE TABLE exports (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    format TEXT NOT NULL,
    at REAL NOT NULL,
    choice TEXT NOT NULL,
    pages INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    membership TEXT NOT NULL DEFAULT ''  -- of the corpus that it was taken from, as for an audit
);

-- Filled when someone searches, and by a crawl that has time. It holds words and their places, and no copy of the text.
CREATE VIRTUAL TABLE search_index USING fts5 (
    title, anchors, body, content = '', tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M*'"
);
-- Each different value of `codings`, apart from the pages, so that tagging many has none of them indexed again.
CREATE VIRTUAL TABLE search_codings USING fts5 (
    words, value UNINDEXED, tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M*'"
);
-- A page's current row in the index. Its earlier rows stay there, unreachable, until the index is made anew.
CREATE TABLE search_entries (
    page_id INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL UNIQUE,
    anchors INTEGER NOT NULL,  -- their CRC-32
    has_main_text INTEGER NOT NULL,
    stale INTEGER NOT NULL DEFAULT 0,
    boost REAL NOT NULL DEFAULT 1  -- from its PageRank
);
CREATE INDEX search_entries_stale ON search_entries (page_id) WHERE stale;
CREATE TRIGGER search_new_text AFTER UPDATE OF main_text ON texts BEGIN
    UPDATE search_entries SET stale = 1 WHERE page_id = (SELECT url_id FROM captures WHERE id = new.capture_id);
END;
CREATE TRIGGER search_new_version AFTER UPDATE OF version_id ON pages BEGIN
    UPDATE search_entries SET stale = 1 WHERE page_id = new.id;
END;
