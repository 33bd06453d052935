-- nextval() logs 32 values ahead, so a draw may rest on another session's record that is not yet flushed. One
-- PostgreSQL flushes that with the commit that stores the value. Here that commit can be another server's.

-- Returns false if only a commit here will do, since a standby must have the records too.
CREATE OR REPLACE FUNCTION howdah.flush_draws() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF current_setting('synchronous_standby_names') <> '' THEN
        RETURN false;
    END IF;
    IF pg_current_wal_insert_lsn() > pg_current_wal_flush_lsn() THEN
        PERFORM pg_logical_emit_message(false, 'howdah', '', flush => true);
    END IF;
    RETURN true;
END $$;

-- Gives the commit something to flush, if the session has drawn a value.
CREATE OR REPLACE FUNCTION howdah.flush_draws_at_commit() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF current_setting('synchronous_standby_names') <> '' OR pg_current_wal_insert_lsn() > pg_current_wal_flush_lsn() THEN
        BEGIN
            PERFORM lastval();
        EXCEPTION
            WHEN object_not_in_prerequisite_state THEN RETURN;
            -- An identity has drawn it.
            WHEN insufficient_privilege THEN NULL;
        END;
        PERFORM pg_logical_emit_message(true, 'howdah', '');
    END IF;
END $$;
