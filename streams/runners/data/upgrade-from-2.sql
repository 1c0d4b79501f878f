-- A partition's replay is read from its log.
DROP TABLE IF EXISTS backlog;
