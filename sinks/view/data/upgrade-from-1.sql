-- Only its record tells whether a page that stands under the day of its fetch has that date itself.
ALTER TABLE view ADD COLUMN is_dated INTEGER NOT NULL DEFAULT 1;
UPDATE view SET is_dated = json_extract(format_1_record(position), '$.published') NOT NULL
    WHERE day = date(fetched_at / 1000000, 'unixepoch');

INSERT INTO view_sites SELECT site, count(*), sum(mentions), sum(reviews) FROM view GROUP BY site;
INSERT INTO view_days SELECT day, is_dated, count(*) FROM view GROUP BY day, is_dated;
INSERT INTO view_entities SELECT iri, min(label), count(*), sum(count) FROM view_mentions GROUP BY iri;
