-- The row-security flags that users have set on sealed tables. One with neither flag has no row.
CREATE TABLE howdah.row_security (relation oid PRIMARY KEY, enabled boolean NOT NULL, forced boolean NOT NULL);
GRANT SELECT ON howdah.row_security TO ${user_role};

-- Has a coordinator fill it.
INSERT INTO howdah.stale_restrictions SELECT true WHERE EXISTS (SELECT FROM howdah.placement);

-- Starts a coordinator's id, and the process ids of its sessions.
CREATE SEQUENCE howdah.coordinator_number MAXVALUE 255 CYCLE;
