-- The view stage's state: what `current` last said of each URL, as the JSON of a Shown.
CREATE TABLE IF NOT EXISTS shown (url TEXT PRIMARY KEY, state TEXT NOT NULL) WITHOUT ROWID;
