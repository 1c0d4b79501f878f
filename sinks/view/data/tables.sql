-- The current view, as the view stage shows it.
CREATE TABLE IF NOT EXISTS view (
    url TEXT PRIMARY KEY,
    site TEXT NOT NULL,
    fetched_at INTEGER NOT NULL,
    day TEXT NOT NULL, -- the page's own date, or else the day of the fetch
    title TEXT,
    position INTEGER NOT NULL, -- of the record on `annotations`
    mentions INTEGER NOT NULL,
    reviews INTEGER NOT NULL,
    content INTEGER NOT NULL, -- the same for records that differ only in their model
    is_dated INTEGER NOT NULL -- whether `day` is the page's own
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS view_mentions (url TEXT, iri TEXT, label TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (url, iri))
    WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS view_mentions_by_entity ON view_mentions (iri, count);
CREATE TABLE IF NOT EXISTS view_subjects (url TEXT, iri TEXT, label TEXT NOT NULL, score REAL NOT NULL, PRIMARY KEY (url, iri))
    WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS view_subjects_by_entity ON view_subjects (iri, score);
CREATE TABLE IF NOT EXISTS view_failures (url TEXT, annotator TEXT, cause TEXT NOT NULL, PRIMARY KEY (url, annotator));

-- Running totals, so that an overview costs the same in a view of any size. A row goes with its last page.
CREATE TABLE IF NOT EXISTS view_sites (
    site TEXT PRIMARY KEY, pages INTEGER NOT NULL, mentions INTEGER NOT NULL, reviews INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS view_days (day TEXT, is_dated INTEGER, pages INTEGER NOT NULL, PRIMARY KEY (day, is_dated))
    WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS view_entities (
    iri TEXT PRIMARY KEY, label TEXT NOT NULL, pages INTEGER NOT NULL, mentions INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS view_about (
    iri TEXT PRIMARY KEY, label TEXT NOT NULL, pages INTEGER NOT NULL, thousandths INTEGER NOT NULL
) WITHOUT ROWID;
-- A record that `retry` has mended moves in the log before the view stage comes to it.
CREATE TRIGGER IF NOT EXISTS record_moved AFTER UPDATE OF position ON records BEGIN
    UPDATE view SET position = new.position WHERE url = new.url AND position = old.position;
END;
CREATE TRIGGER IF NOT EXISTS page_added AFTER INSERT ON view BEGIN
    INSERT INTO view_sites VALUES (new.site, 1, new.mentions, new.reviews) ON CONFLICT DO UPDATE
        SET pages = pages + 1, mentions = mentions + new.mentions, reviews = reviews + new.reviews;
    INSERT INTO view_days VALUES (new.day, new.is_dated, 1) ON CONFLICT DO UPDATE SET pages = pages + 1;
END;
CREATE TRIGGER IF NOT EXISTS page_removed AFTER DELETE ON view BEGIN
    UPDATE view_sites SET pages = pages - 1, mentions = mentions - old.mentions, reviews = reviews - old.reviews
        WHERE site = old.site;
    DELETE FROM view_sites WHERE site = old.site AND NOT pages;
    UPDATE view_days SET pages = pages - 1 WHERE day = old.day AND is_dated = old.is_dated;
    DELETE FROM view_days WHERE day = old.day AND NOT pages;
END;
CREATE TRIGGER IF NOT EXISTS mention_added AFTER INSERT ON view_mentions BEGIN
    INSERT INTO view_entities VALUES (new.iri, new.label, 1, new.count) ON CONFLICT DO UPDATE
        SET label = new.label, pages = pages + 1, mentions = mentions + new.count;
END;
CREATE TRIGGER IF NOT EXISTS mention_removed AFTER DELETE ON view_mentions BEGIN
    UPDATE view_entities SET pages = pages - 1, mentions = mentions - old.count WHERE iri = old.iri;
    DELETE FROM view_entities WHERE iri = old.iri AND NOT pages;
END;
CREATE TRIGGER IF NOT EXISTS subject_added AFTER INSERT ON view_subjects BEGIN
    INSERT INTO view_about VALUES (new.iri, new.label, 1, round(1000 * new.score)) ON CONFLICT DO UPDATE
        SET label = new.label, pages = pages + 1, thousandths = thousandths + excluded.thousandths;
END;
CREATE TRIGGER IF NOT EXISTS subject_removed AFTER DELETE ON view_subjects BEGIN
    UPDATE view_about SET pages = pages - 1, thousandths = thousandths - round(1000 * old.score) WHERE iri = old.iri;
    DELETE FROM view_about WHERE iri = old.iri AND NOT pages;
END;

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
