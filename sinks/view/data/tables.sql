-- The current view, which the sinks derive from the log.
CREATE TABLE IF NOT EXISTS view (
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
CREATE TABLE IF NOT EXISTS view_mentions (url TEXT, iri TEXT, label TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (url, iri))
    WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS view_mentions_by_entity ON view_mentions (iri, count);
CREATE TABLE IF NOT EXISTS view_subjects (url TEXT, iri TEXT, label TEXT NOT NULL, score REAL NOT NULL, PRIMARY KEY (url, iri))
    WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS view_subjects_by_entity ON view_subjects (iri, score);
CREATE TABLE IF NOT EXISTS view_failures (url TEXT, annotator TEXT, cause TEXT NOT NULL, PRIMARY KEY (url, annotator));
-- URLs whose place in the view has changed since the RDF store and the index last heard of them.
CREATE TABLE IF NOT EXISTS stale (url TEXT PRIMARY KEY) WITHOUT ROWID;

-- What the miners found when they last ran. `mined` holds each one's rows as a JSON array.
CREATE TABLE IF NOT EXISTS mined (miner TEXT PRIMARY KEY, at INTEGER NOT NULL, model TEXT NOT NULL, rows TEXT NOT NULL);
-- A copy folds into its master only while both are still the versions that were compared.
CREATE TABLE IF NOT EXISTS mirrors (
    url TEXT PRIMARY KEY, fetched_at INTEGER NOT NULL, master TEXT NOT NULL, master_fetched_at INTEGER NOT NULL
) WITHOUT ROWID;
CREATE VIEW IF NOT EXISTS folded AS SELECT mirrors.url, mirrors.master FROM mirrors
    CROSS JOIN view copy ON (copy.url, copy.fetched_at) = (mirrors.url, mirrors.fetched_at)
    CROSS JOIN view original ON (original.url, original.fetched_at) = (mirrors.master, mirrors.master_fetched_at);
-- `rank` is PageRank, which sums to 1; `anchors` is a JSON array of the commonest anchor texts.
CREATE TABLE IF NOT EXISTS ranks (url TEXT PRIMARY KEY, rank REAL NOT NULL, inbound INTEGER NOT NULL, anchors TEXT NOT NULL)
    WITHOUT ROWID;
