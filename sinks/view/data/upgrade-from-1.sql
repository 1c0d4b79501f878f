INSERT INTO view_sites SELECT site, count(*), sum(mentions), sum(reviews) FROM view GROUP BY site;
INSERT INTO view_days SELECT day, count(*) FROM view GROUP BY day;
INSERT INTO view_entities SELECT iri, min(label), count(*), sum(count) FROM view_mentions GROUP BY iri;
