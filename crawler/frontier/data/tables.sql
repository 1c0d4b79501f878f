-- The frontier, whose times are seconds since 1970.
-- `entry` is the JSON of a Target or a Host; the other columns repeat what is searched.
CREATE TABLE IF NOT EXISTS targets (
    url TEXT PRIMARY KEY,
    site TEXT NOT NULL,
    state TEXT NOT NULL,
    depth INTEGER NOT NULL,
    due REAL NOT NULL,
    fingerprint TEXT,
    skeleton TEXT,
    entry TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS targets_queued ON targets (site, depth) WHERE state = 'queued';
CREATE INDEX IF NOT EXISTS targets_listed ON targets (site)
    WHERE state = 'queued' AND json_extract(entry, '$.link.listed_for') IS NOT NULL;
CREATE INDEX IF NOT EXISTS targets_due ON targets (site, state, due);
CREATE INDEX IF NOT EXISTS targets_by_fingerprint ON targets (site, fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX IF NOT EXISTS targets_by_skeleton ON targets (site, skeleton) WHERE skeleton IS NOT NULL;
CREATE INDEX IF NOT EXISTS targets_by_canonical ON targets (json_extract(entry, '$.canonical'))
    WHERE json_extract(entry, '$.canonical') IS NOT NULL AND fingerprint IS NOT NULL;
CREATE TABLE IF NOT EXISTS hosts (site TEXT PRIMARY KEY, crawl TEXT NOT NULL, spent INTEGER NOT NULL, entry TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS hosts_by_crawl ON hosts (crawl, spent);
