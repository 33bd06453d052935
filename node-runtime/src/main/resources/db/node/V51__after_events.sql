-- The rows for which the coordinator has yet to fire a trigger. The statement that adds one also removes it.
CREATE UNLOGGED TABLE howdah.after_event (
    xid xid8 NOT NULL,
    statement integer NOT NULL,
    depth integer NOT NULL,
    place bigint NOT NULL,
    n bigint GENERATED ALWAYS AS IDENTITY,
    relation oid NOT NULL,
    trigger text NOT NULL,
    operation text NOT NULL,
    old_row text,
    new_row text
);
CREATE INDEX ON howdah.after_event (xid, statement);
