-- How a worker hands the events of stepped triggers to the coordinator. See EventTriggers.

-- It stands in a WHEN clause, which is evaluated as each row is written, and so can tell the row's place in its statement.
CREATE OR REPLACE FUNCTION howdah.note_event(relation oid, trigger text, operation text, old_row text, new_row text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    callers text;
    taker text := coalesce(current_setting('howdah.taking_events', true), '');
BEGIN
    GET DIAGNOSTICS callers = PG_CONTEXT;
    IF callers ~ '\n[^\n ]+ function ' OR current_setting('howdah.maintaining', true) = 'on' THEN
        PERFORM howdah.refuse(
            format('code on a worker, or a change of a reference table, cannot fire trigger "%s" of %s, which needs the cluster', trigger, relation::regclass),
            'Write the table in a statement of its own.');
    ELSIF taker = '' THEN
        PERFORM howdah.refuse(format('trigger "%s" of %s is newer than this transaction''s snapshot', trigger, relation::regclass),
            'Run the transaction again.');
    END IF;
    INSERT INTO howdah.after_event (xid, statement, depth, place, relation, trigger, operation, old_row, new_row)
    VALUES (pg_current_xact_id(), taker::integer, pg_trigger_depth(),
        coalesce(nullif(current_setting('howdah.row', true), ''), '0')::bigint,
        relation, trigger, operation, old_row, new_row);
    RETURN false;
END $$;

CREATE OR REPLACE FUNCTION howdah.take_events(taker integer)
RETURNS TABLE (depth integer, place bigint, relation text, trigger text, operation text, old_row text, new_row text)
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
SELECT set_config('howdah.taking_events', '', true);
WITH taken AS (DELETE FROM howdah.after_event WHERE (xid, statement) = (pg_current_xact_id_if_assigned(), taker) RETURNING *)
SELECT depth, place, relation::regclass::text, trigger, operation, old_row, new_row FROM taken ORDER BY depth, place, n
$$;
