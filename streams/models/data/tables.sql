CREATE TABLE IF NOT EXISTS judgments (
    iri TEXT, before TEXT, label TEXT, after TEXT, correct INTEGER NOT NULL,
    PRIMARY KEY (iri, before, label, after)
);
