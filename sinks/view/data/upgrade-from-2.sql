-- The upgrade makes these anew from the log.
DROP TABLE IF EXISTS view;
DROP TABLE IF EXISTS view_mentions;
DROP TABLE IF EXISTS view_subjects;
DROP TABLE IF EXISTS view_failures;
DROP TABLE IF EXISTS view_sites;
DROP TABLE IF EXISTS view_days;
DROP TABLE IF EXISTS view_entities;
DROP TABLE IF EXISTS view_about;
DROP TABLE IF EXISTS stale;
