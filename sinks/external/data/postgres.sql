-- Each table has a primary key, without which the server refuses to delete from a table that is published.
-- A URL may be longer than a B-tree's key. So `page_id`, a digest of it, is the key, and `url` has a hash index.
CREATE TABLE IF NOT EXISTS webgloss.pages (
    url text NOT NULL,
    site text NOT NULL,
    fetched_at timestamptz NOT NULL,
    model text,
    title text,
    published text,
    lang text,
    text text NOT NULL,
    rating double precision,
    best_rating double precision,
    rating_count bigint,
    annotators jsonb NOT NULL,
    page_id uuid PRIMARY KEY
);
CREATE INDEX IF NOT EXISTS pages_by_url ON webgloss.pages USING hash (url);
CREATE INDEX IF NOT EXISTS pages_by_time ON webgloss.pages (fetched_at);

CREATE TABLE IF NOT EXISTS webgloss.mentions (
    url text NOT NULL,
    iri text NOT NULL,
    label text NOT NULL,
    score double precision NOT NULL,
    start_offset integer NOT NULL,
    end_offset integer NOT NULL,
    text text NOT NULL,
    context text NOT NULL,
    page_id uuid REFERENCES webgloss.pages ON DELETE CASCADE,
    PRIMARY KEY (page_id, start_offset, end_offset, iri)
);
CREATE INDEX IF NOT EXISTS mentions_by_iri ON webgloss.mentions (iri);

CREATE TABLE IF NOT EXISTS webgloss.subjects (
    url text NOT NULL,
    iri text NOT NULL,
    label text NOT NULL,
    score double precision NOT NULL,
    rank integer NOT NULL,
    page_id uuid REFERENCES webgloss.pages ON DELETE CASCADE,
    PRIMARY KEY (page_id, rank)
);
CREATE INDEX IF NOT EXISTS subjects_by_iri ON webgloss.subjects (iri);

CREATE TABLE IF NOT EXISTS webgloss.reviews (
    url text NOT NULL,
    number integer NOT NULL,
    author text,
    date text,
    summary text,
    body text NOT NULL,
    item text,
    item_type text,
    rating double precision,
    best double precision,
    worst double precision,
    from_markup boolean NOT NULL,
    of_other_item boolean NOT NULL,
    page_id uuid REFERENCES webgloss.pages ON DELETE CASCADE,
    PRIMARY KEY (page_id, number)
);

CREATE TABLE IF NOT EXISTS webgloss.concepts (
    iri text PRIMARY KEY,
    label text NOT NULL,
    description text NOT NULL,
    aliases text[] NOT NULL,
    parents text[] NOT NULL
);

CREATE TABLE IF NOT EXISTS webgloss.ancestors (
    iri text,
    ancestor text,
    steps integer NOT NULL,
    PRIMARY KEY (ancestor, iri)
);
CREATE INDEX IF NOT EXISTS ancestors_by_iri ON webgloss.ancestors (iri);

CREATE TABLE IF NOT EXISTS webgloss.notes (name text PRIMARY KEY, value text NOT NULL);
