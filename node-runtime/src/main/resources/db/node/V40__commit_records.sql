-- The commit of a row here is the decision to commit the transaction that is prepared under its gid. The catalog has
-- had this table from the start.
CREATE TABLE IF NOT EXISTS howdah.commit_record (gid text PRIMARY KEY, workers integer[] NOT NULL)
WITH (autovacuum_vacuum_threshold = 1000, autovacuum_vacuum_scale_factor = 0);

ALTER TABLE howdah.commit_record ADD made_by xid8 NOT NULL DEFAULT pg_current_xact_id();

-- Truncating takes a lock that commits would wait for.
ALTER TABLE howdah.commit_record SET (vacuum_truncate = off);
