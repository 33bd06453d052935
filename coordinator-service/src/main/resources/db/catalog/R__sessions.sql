-- What a session may have on its connection, and how it gets by on another.

-- PostgreSQL does not list custom settings, so one whose name a function computes could not be made again elsewhere.
CREATE OR REPLACE FUNCTION howdah.holds_state(ran_stored_code boolean) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_namespace'::regclass AND refobjid = pg_my_temp_schema())
        OR EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())
        OR EXISTS (SELECT FROM pg_cursors WHERE is_holdable)
        OR ran_stored_code AND EXISTS (
            SELECT FROM pg_proc WHERE oid >= 16384 AND pronamespace <> 'howdah'::regnamespace
              AND (prosrc ~* 'set_config\s*\((?!\s*''[^'']*''\s*,)(?![^;]*,\s*true\s*\))|\mexecute\M[^;]*''\s*set\s+(?!local\M)'
                   OR prosqlbody::text ~ ':funcid 2078 [^{]*[{](?!CONST)'));
END $$;

-- Each sequence that the session has used, and then its value. It fails if one is locked.
CREATE OR REPLACE FUNCTION howdah.current_values() RETURNS bigint[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '10ms' AS $$
DECLARE
    pairs bigint[] := '{}';
    sequence oid;
BEGIN
    FOR sequence IN SELECT seqrelid FROM pg_sequence LOOP
        BEGIN
            pairs := pairs || ARRAY[sequence::bigint, currval(sequence)];
        EXCEPTION
            WHEN lock_not_available THEN RAISE;
            WHEN OTHERS THEN NULL;
        END;
    END LOOP;
    RETURN pairs;
END $$;

CREATE OR REPLACE FUNCTION howdah.last_value() RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '10ms' AS $$
BEGIN
    RETURN lastval();
EXCEPTION WHEN object_not_in_prerequisite_state THEN
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION howdah.lastval(earlier bigint) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN pg_catalog.lastval();
EXCEPTION WHEN object_not_in_prerequisite_state THEN
    RETURN coalesce(earlier, pg_catalog.lastval());
END $$;

CREATE OR REPLACE FUNCTION howdah.currval(sequences oid[], earlier bigint[], sequence regclass) RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
    RETURN pg_catalog.currval(sequence);
EXCEPTION WHEN object_not_in_prerequisite_state THEN
    RETURN coalesce(earlier[pg_catalog.array_position(sequences, sequence::oid)], pg_catalog.currval(sequence));
END $$;
