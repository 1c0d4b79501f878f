-- The view stage now fills the view's tables. Where it has never run, it takes up the model that they were under.
INSERT OR IGNORE INTO settings SELECT 'current-switch', json_object('model', json(value), 'reached', NULL)
    FROM settings WHERE name = 'view-model';
DELETE FROM settings WHERE name IN ('view-model', 'stored-model', 'stored-taxonomy');
DELETE FROM cursors WHERE reader IN ('view', 'stores', 'sharing');
