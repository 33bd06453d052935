-- The transactions that lately took rows from this worker, by giving them other distribution keys.
CREATE UNLOGGED TABLE howdah.departure (xid xid8 NOT NULL, colocation_group integer NOT NULL, at timestamptz NOT NULL);
CREATE INDEX ON howdah.departure (xid);
GRANT SELECT ON howdah.departure TO ${user_role};
