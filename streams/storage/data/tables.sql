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
    value BLOB NOT NULL, -- JSON, compressed with zstd; empty where there is `content`
    content INTEGER,
    UNIQUE (topic, url, fetched_at, model)
);
CREATE INDEX IF NOT EXISTS records_in_order ON records (topic, position);
CREATE INDEX IF NOT EXISTS records_by_time ON records (fetched_at) WHERE topic IN ('annotations', 'dead-letters');

-- The log's other records, each under a key.
CREATE TABLE IF NOT EXISTS events (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    topic TEXT NOT NULL,
    key TEXT NOT NULL,
    model TEXT,
    content INTEGER,
    value BLOB NOT NULL -- as in `records`
);
CREATE INDEX IF NOT EXISTS events_in_order ON events (topic, position);
CREATE INDEX IF NOT EXISTS events_by_key ON events (topic, key);

-- What the records of one URL share. A row is a text, or a record less its model and its `text`, which is such a row.
CREATE TABLE IF NOT EXISTS contents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL,
    digest BLOB NOT NULL,
    text INTEGER,
    value BLOB NOT NULL, -- JSON, compressed with zstd
    UNIQUE (url, digest)
);

-- How many records each topic has, and under `urls` how many URLs have a page.
CREATE TABLE IF NOT EXISTS totals (name TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
CREATE TRIGGER IF NOT EXISTS record_added AFTER INSERT ON records BEGIN
    INSERT INTO totals VALUES (new.topic, 1) ON CONFLICT DO UPDATE SET count = count + 1;
    INSERT INTO totals SELECT 'urls', 1 WHERE new.topic = 'pages'
        AND NOT EXISTS (SELECT 1 FROM records WHERE topic = 'pages' AND url = new.url AND position != new.position)
        ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER IF NOT EXISTS record_removed AFTER DELETE ON records BEGIN
    UPDATE totals SET count = count - 1 WHERE name = old.topic;
    UPDATE totals SET count = count - 1 WHERE name = 'urls' AND old.topic = 'pages'
        AND NOT EXISTS (SELECT 1 FROM records WHERE topic = 'pages' AND url = old.url);
END;

CREATE TABLE IF NOT EXISTS cursors (reader TEXT, topic TEXT, position INTEGER NOT NULL, PRIMARY KEY (reader, topic));

CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
