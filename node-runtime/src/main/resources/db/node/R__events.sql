-- How a worker hands the events of stepped triggers to the coordinator. See EventTriggers.

-- It stands in a WHEN clause, which is evaluated as each row is written, and so can tell the row's place in its statement.
CREATE OR REPLACE FUNCTION howdah.note_event(relation oid, trigger text, operation text, old_row text, new_row text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    callers text;
BEGIN
    GET DIAGNOSTICS callers = PG_CONTEXT;
    IF callers ~ '\n[^\n ]+ function ' OR current_setting('howdah.maintaining', true) = 'on' THEN
        PERFORM howdah.refuse(
            format('code on a worker, or a change of a reference table, cannot fire trigger "%s" of %s, which needs the cluster', trigger, relation::regclass),
            'Write the table in a statement of its own.');
    END IF;
    INSERT INTO howdah.after_event (xid, depth, place, relation, trigger, operation, old_row, new_row)
    VALUES (pg_current_xact_id(), pg_trigger_depth(), coalesce(nullif(current_setting('howdah.row', true), ''), '0')::bigint,
        relation, trigger, operation, old_row, new_row);
    RETURN false;
END $$;

CREATE OR REPLACE FUNCTION howdah.take_events()
RETURNS TABLE (depth integer, place bigint, relation text, trigger text, operation text, old_row text, new_row text)
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
WITH taken AS (DELETE FROM howdah.after_event WHERE xid = pg_current_xact_id_if_assigned() RETURNING *)
SELECT depth, place, relation::regclass::text, trigger, operation, old_row, new_row FROM taken ORDER BY depth, place, n
$$;
