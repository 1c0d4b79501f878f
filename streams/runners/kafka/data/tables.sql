-- The versions that the owner of a partition has to send through the stages, in about the order of their offsets.
CREATE TABLE IF NOT EXISTS backlog (
    model TEXT, url TEXT, fetched_at INTEGER, source INTEGER NOT NULL, sent_at REAL,
    PRIMARY KEY (model, url, fetched_at)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS backlog_in_order ON backlog (sent_at, source);
