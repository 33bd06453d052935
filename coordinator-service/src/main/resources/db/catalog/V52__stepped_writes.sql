-- The writes after which the coordinator fires triggers: the table's own, or else those that a cascade reaches.
CREATE TABLE howdah.stepped_write (relation regclass NOT NULL, operation text NOT NULL, own boolean NOT NULL);
CREATE INDEX ON howdah.stepped_write (relation);
GRANT SELECT ON howdah.stepped_write TO ${user_role};
