-- What it takes to resolve WARC revisit records, in whatever order the archives arrive.
-- A name is a payload digest or a record id.
CREATE TABLE IF NOT EXISTS payloads (name TEXT PRIMARY KEY, url TEXT NOT NULL, fetched_at INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS revisits (
    url TEXT, fetched_at INTEGER, digest TEXT, refers_to TEXT, original_url TEXT, original_at INTEGER,
    PRIMARY KEY (url, fetched_at)
);
