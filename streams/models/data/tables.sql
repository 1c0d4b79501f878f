-- The judgments of a workspace of format 1, until they have been put on their topic.
CREATE TABLE IF NOT EXISTS judgments (
    iri TEXT, before TEXT, label TEXT, after TEXT, correct INTEGER NOT NULL,
    PRIMARY KEY (iri, before, label, after)
);
