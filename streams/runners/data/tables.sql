-- The view stage's state: what `current` last said of each URL, as the JSON of a Shown.
-- `content` is that of the outcome in the log, where it is known, or -1 once the URL is due for erasing.
CREATE TABLE IF NOT EXISTS shown (url TEXT PRIMARY KEY, state TEXT NOT NULL, content INTEGER) WITHOUT ROWID;
