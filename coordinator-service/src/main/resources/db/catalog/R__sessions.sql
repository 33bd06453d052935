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
EXCEPTION WHEN object_not_in_prerequisite_state OR insufficient_privilege THEN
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

-- Counts this transaction's writes to the system catalogs of the schema, and to those of roles and their settings.
-- The third column changes with a placed table's row-security flags or triggers, which differ between servers.
CREATE OR REPLACE FUNCTION howdah.traces(OUT numeric, OUT numeric, OUT bigint, OUT boolean) RETURNS SETOF record
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    WITH written AS (
        SELECT shared, name, pg_stat_get_xact_tuples_updated(name) AS updates,
            pg_stat_get_xact_tuples_inserted(name) + pg_stat_get_xact_tuples_updated(name)
                + pg_stat_get_xact_tuples_deleted(name) AS writes
        FROM (SELECT false, unnest('{pg_class,pg_attribute,pg_attrdef,pg_constraint,pg_depend,pg_enum,pg_namespace,
                pg_policy,pg_proc,pg_rewrite,pg_trigger,pg_type,pg_extension,pg_ts_config_map,pg_ts_dict}'::regclass[])
              UNION ALL SELECT true, unnest('{pg_authid,pg_auth_members,pg_db_role_setting}'::regclass[])) c (shared, name)
    )
    SELECT sum(writes) FILTER (WHERE NOT shared), sum(writes) FILTER (WHERE shared),
        CASE WHEN sum(updates) FILTER (WHERE name IN ('pg_class'::regclass, 'pg_trigger'::regclass)) > 0 THEN (
            SELECT sum(hashtid(ctid)) FROM (
                SELECT ctid, xmin, oid, false AS guard FROM pg_class
                UNION ALL SELECT ctid, xmin, tgrelid, starts_with(tgname, 'howdah_') FROM pg_trigger) c
            WHERE CASE WHEN guard OR oid IN (SELECT relation FROM howdah.placed_table UNION ALL SELECT view FROM howdah.placed_view)
                THEN howdah.is_own(xmin) END) END,
        pg_current_xact_id_if_assigned() IS NOT NULL
    FROM written;
END $$;
