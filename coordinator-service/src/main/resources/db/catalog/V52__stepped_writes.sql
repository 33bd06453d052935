-- The writes for which a table or a view has a trigger that needs the cluster. A partition goes by its root.
CREATE TABLE howdah.stepped_write (relation regclass NOT NULL, operation text NOT NULL, reason text NOT NULL);
CREATE INDEX ON howdah.stepped_write (relation);
GRANT SELECT ON howdah.stepped_write TO ${user_role};
