-- What a quiet write calls in its RETURNING, since Howdah's own triggers are off then. See SteppedWritePlanner.

-- Only the system role can turn triggers off.
CREATE OR REPLACE FUNCTION howdah.require_quiet() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF current_setting('session_replication_role') <> 'replica' THEN
        RAISE insufficient_privilege USING MESSAGE = 'only Howdah may note a changed row';
    END IF;
END $$;

-- In place of howdah.catch_stray.
CREATE OR REPLACE FUNCTION howdah.note_stray(relation oid, place tid) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM howdah.require_quiet();
    INSERT INTO howdah.stray VALUES (relation, place);
    RETURN true;
END $$;

-- In place of howdah.capture_change, on the catalog.
CREATE OR REPLACE FUNCTION howdah.note_change(relation oid, old_place tid, new_place tid, old_row anyelement, new_row anyelement)
RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET extra_float_digits = 3 SET IntervalStyle = postgres SET DateStyle = ISO AS $$
BEGIN
    PERFORM howdah.require_quiet();
    INSERT INTO howdah.reference_change
    VALUES (pg_current_xact_id(), relation, old_place, new_place, nullif(concat(old_row), ''), nullif(concat(new_row), ''));
    RETURN false;
END $$;

-- Whether this transaction's snapshot surely shows what these transactions wrote, all of which have committed. A snapshot
-- does not list subtransactions, so one that follows a listed transaction which has committed since may be a part of that.
CREATE OR REPLACE FUNCTION howdah.are_in_snapshot(writers xid8[]) RETURNS boolean
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
SELECT NOT EXISTS (
    SELECT FROM unnest(writers) writer, pg_current_snapshot() seen
    WHERE NOT pg_visible_in_snapshot(writer, seen)
       OR EXISTS (SELECT FROM pg_snapshot_xip(seen) running WHERE running < writer AND pg_xact_status(running) = 'committed'))
$$;
