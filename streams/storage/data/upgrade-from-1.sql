-- Format 1 kept the `models` topic among the records: the event's kind as `url`, and its model or part as `model`.
INSERT INTO events (position, topic, key, value)
    SELECT position, topic, iif(url = 'Chunk', 'part:', 'model:') || model, value FROM records WHERE topic = 'models';
DELETE FROM records WHERE topic = 'models';
-- A group's cursor on `models` may stand at an event that has been pruned since.
DELETE FROM sqlite_sequence WHERE name = 'events';
INSERT INTO sqlite_sequence SELECT 'events', seq FROM sqlite_sequence WHERE name = 'records';

-- The stores have no stamp. They are taken for whole if their writer had noted a model.
INSERT INTO settings SELECT 'stores', json_object(
    'stamp', 'format-1',
    'model', json(value),
    'taxonomy', json(coalesce((SELECT value FROM settings WHERE name = 'stored-taxonomy'), '""')),
    'position', coalesce((SELECT position FROM cursors WHERE reader = 'stores'), 0)
) FROM settings WHERE name = 'stored-model';
DELETE FROM settings WHERE name IN ('stored-model', 'stored-taxonomy');
DELETE FROM cursors WHERE reader = 'stores';

INSERT INTO totals SELECT topic, count(*) FROM records GROUP BY topic;
INSERT INTO totals SELECT 'urls', count(DISTINCT url) FROM records WHERE topic = 'pages';

-- Records that hold their own text stay readable. The next writer moves it to `contents`, a batch at a time.
ALTER TABLE records ADD COLUMN content INTEGER;
INSERT INTO cursors VALUES ('sharing', '', 0);
