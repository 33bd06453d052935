-- The highest of the catalog's beats for this worker that it has been told of.
ALTER TABLE howdah.identity ADD beat bigint NOT NULL DEFAULT 0;

-- A crash empties this table, as it does every unlogged one.
CREATE UNLOGGED TABLE howdah.uncrashed (present boolean PRIMARY KEY);
INSERT INTO howdah.uncrashed VALUES (true);

-- The unlogged tables whose rows on this server went in a crash, while other servers may still have theirs.
CREATE TABLE howdah.emptied (relation regclass PRIMARY KEY);
GRANT SELECT ON howdah.emptied TO ${user_role};
