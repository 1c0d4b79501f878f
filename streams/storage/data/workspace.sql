-- Workspace format 1. Times are microseconds since 1970, UTC, except in the frontier, where they are seconds.

-- The log. Positions are never reused, so a cursor stays valid after `prune`.
CREATE TABLE records (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    topic TEXT NOT NULL,
    url TEXT NOT NULL,
    fetched_at INTEGER NOT NULL,
    model TEXT NOT NULL,
    gone INTEGER NOT NULL,
    reason TEXT,
    value BLOB NOT NULL, -- JSON, compressed with zstd
    UNIQUE (topic, url, fetched_at, model)
);
CREATE INDEX records_in_order ON records (topic, position);
CREATE TABLE cursors (reader TEXT, topic TEXT, position INTEGER NOT NULL, PRIMARY KEY (reader, topic));

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE judgments (
    iri TEXT, before TEXT, label TEXT, after TEXT, correct INTEGER NOT NULL,
    PRIMARY KEY (iri, before, label, after)
);

-- The current view, which the sinks derive from the log.
CREATE TABLE view (
    url TEXT PRIMARY KEY,
    site TEXT NOT NULL,
    fetched_at INTEGER NOT NULL,
    day TEXT NOT NULL, -- the page's own date, or else the day of the fetch
    title TEXT,
    position INTEGER NOT NULL, -- of the record on `annotations`
    mentions INTEGER NOT NULL,
    reviews INTEGER NOT NULL,
    content TEXT NOT NULL -- a digest of the record less its model
) WITHOUT ROWID;
CREATE TABLE view_mentions (url TEXT, iri TEXT, label TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (url, iri))
    WITHOUT ROWID;
CREATE INDEX view_mentions_by_entity ON view_mentions (iri, count);
CREATE TABLE view_failures (url TEXT, annotator TEXT, cause TEXT NOT NULL, PRIMARY KEY (url, annotator));
-- URLs whose place in the view has changed since the RDF store and the index last heard of them.
CREATE TABLE stale (url TEXT PRIMARY KEY) WITHOUT ROWID;

-- What it takes to resolve WARC revisit records, in whatever order the archives arrive.
-- A name is a payload digest or a record id.
CREATE TABLE payloads (name TEXT PRIMARY KEY, url TEXT NOT NULL, fetched_at INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE revisits (
    url TEXT, fetched_at INTEGER, digest TEXT, refers_to TEXT, original_url TEXT, original_at INTEGER,
    PRIMARY KEY (url, fetched_at)
);

-- The frontier. `entry` is the JSON of a Target or a Host; the other columns repeat what is searched.
CREATE TABLE targets (
    url TEXT PRIMARY KEY,
    site TEXT NOT NULL,
    state TEXT NOT NULL,
    depth INTEGER NOT NULL,
    due REAL NOT NULL,
    fingerprint TEXT,
    skeleton TEXT,
    entry TEXT NOT NULL
);
CREATE INDEX targets_queued ON targets (site, depth) WHERE state = 'queued';
CREATE INDEX targets_due ON targets (site, state, due);
CREATE INDEX targets_by_fingerprint ON targets (site, fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX targets_by_skeleton ON targets (site, skeleton) WHERE skeleton IS NOT NULL;
CREATE TABLE hosts (site TEXT PRIMARY KEY, crawl TEXT NOT NULL, spent INTEGER NOT NULL, entry TEXT NOT NULL);
CREATE INDEX hosts_by_crawl ON hosts (crawl, spent);

-- What the miners found when they last ran. `mined` holds each one's rows as a JSON array.
CREATE TABLE mined (miner TEXT PRIMARY KEY, at INTEGER NOT NULL, model TEXT NOT NULL, rows TEXT NOT NULL);
-- A copy folds into its master only while both are still the versions that were compared.
CREATE TABLE mirrors (
    url TEXT PRIMARY KEY, fetched_at INTEGER NOT NULL, master TEXT NOT NULL, master_fetched_at INTEGER NOT NULL
) WITHOUT ROWID;
CREATE VIEW folded AS SELECT mirrors.url, mirrors.master FROM mirrors
    CROSS JOIN view copy ON (copy.url, copy.fetched_at) = (mirrors.url, mirrors.fetched_at)
    CROSS JOIN view original ON (original.url, original.fetched_at) = (mirrors.master, mirrors.master_fetched_at);
-- `rank` is PageRank, which sums to 1; `anchors` is a JSON array of the commonest anchor texts.
CREATE TABLE ranks (url TEXT PRIMARY KEY, rank REAL NOT NULL, inbound INTEGER NOT NULL, anchors TEXT NOT NULL)
    WITHOUT ROWID;
