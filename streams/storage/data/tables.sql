-- Times are microseconds since 1970, UTC. Positions are never reused, so a cursor stays valid after `prune`.

-- The log's records about versions of pages.
CREATE TABLE IF NOT EXISTS records (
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
CREATE INDEX IF NOT EXISTS records_in_order ON records (topic, position);

-- The log's other records, each under a key.
CREATE TABLE IF NOT EXISTS events (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    topic TEXT NOT NULL,
    key TEXT NOT NULL,
    value BLOB NOT NULL -- JSON, compressed with zstd
);
CREATE INDEX IF NOT EXISTS events_in_order ON events (topic, position);
CREATE INDEX IF NOT EXISTS events_by_key ON events (topic, key);

CREATE TABLE IF NOT EXISTS cursors (reader TEXT, topic TEXT, position INTEGER NOT NULL, PRIMARY KEY (reader, topic));

CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
