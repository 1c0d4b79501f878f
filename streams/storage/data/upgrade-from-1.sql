-- Format 1 kept the `models` topic among the records: the event's kind as `url`, and its model or part as `model`.
INSERT INTO events (position, topic, key, value)
    SELECT position, topic, iif(url = 'Chunk', 'part:', 'model:') || model, value FROM records WHERE topic = 'models';
DELETE FROM records WHERE topic = 'models';
-- A group's cursor on `models` may stand at an event that has been pruned since.
DELETE FROM sqlite_sequence WHERE name = 'events';
INSERT INTO sqlite_sequence SELECT 'events', seq FROM sqlite_sequence WHERE name = 'records';

INSERT INTO totals SELECT topic, count(*) FROM records GROUP BY topic;
INSERT INTO totals SELECT 'urls', count(DISTINCT url) FROM records WHERE topic = 'pages';

ALTER TABLE records ADD COLUMN content INTEGER;
