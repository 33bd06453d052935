-- What takes the place of PostgreSQL's views and functions of sessions, which would show the catalog's pooled
-- connections. Each reads a survey, which SessionSurvey describes. It runs after R__introspection.sql, by its name.

CREATE OR REPLACE FUNCTION howdah.pg_stat_activity(survey jsonb) RETURNS SETOF pg_catalog.pg_stat_activity LANGUAGE sql STABLE ROWS 100
BEGIN ATOMIC
    SELECT session.* FROM pg_database d, jsonb_each(survey -> 'sessions') entry, jsonb_populate_record(
        NULL::pg_catalog.pg_stat_activity,
        entry.value || jsonb_build_object(
            'datid', d.oid, 'datname', d.datname, 'usesysid', to_regrole(quote_ident(entry.value ->> 'usename'))::oid)) session
    WHERE d.datname = current_database();
END;

CREATE OR REPLACE FUNCTION howdah.pg_stat_ssl(survey jsonb) RETURNS SETOF pg_catalog.pg_stat_ssl LANGUAGE sql STABLE ROWS 100
BEGIN ATOMIC
    SELECT session.* FROM jsonb_each(survey -> 'sessions') entry, jsonb_populate_record(NULL::pg_catalog.pg_stat_ssl, entry.value) session;
END;

CREATE OR REPLACE FUNCTION howdah.pg_stat_gssapi(survey jsonb) RETURNS SETOF pg_catalog.pg_stat_gssapi LANGUAGE sql STABLE ROWS 100
BEGIN ATOMIC
    SELECT pid, false, NULL::text, false, false FROM howdah.pg_stat_ssl(survey);
END;

-- The catalog's own standbys. Users cannot read the view itself, since it calls pg_stat_get_activity.
CREATE OR REPLACE FUNCTION howdah.pg_stat_replication() RETURNS SETOF pg_catalog.pg_stat_replication
LANGUAGE sql STABLE SECURITY DEFINER ROWS 10 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT * FROM pg_catalog.pg_stat_replication;
END;

-- The catalog's locks under the sessions' process ids, and those on the workers that the catalog has no like of.
-- Howdah's own advisory locks have keys that start with "HOW" or "HW".
CREATE OR REPLACE FUNCTION howdah.pg_locks(survey jsonb) RETURNS SETOF pg_catalog.pg_locks LANGUAGE sql ROWS 100
BEGIN ATOMIC
    WITH here AS (
        SELECT shown.* FROM pg_catalog.pg_locks l, jsonb_populate_record(l, jsonb_strip_nulls(jsonb_build_object(
            'pid', CASE l.pid WHEN pg_backend_pid() THEN survey -> 'own' ELSE survey -> 'onCatalog' -> l.pid::text END))) shown
        WHERE NOT l.granted OR (
            l.relation = ANY (howdah.own_relations())
            OR l.locktype = 'advisory' AND (l.classid::bigint >> 8 = 0x484f57 OR l.objsubid = 1 AND l.classid::bigint >> 16 = 0x4857)) IS NOT TRUE
    )
    SELECT * FROM here
    UNION ALL
    SELECT DISTINCT ON (there.pid, there.relation, there.mode, there.granted) there.*
    FROM jsonb_array_elements(survey -> 'locks') entry, jsonb_populate_record(NULL::pg_catalog.pg_locks, entry || jsonb_build_object(
        'relation', to_regclass(entry ->> 'name')::oid,
        'database', (SELECT oid FROM pg_database WHERE datname = current_database() AND entry ->> 'name' IS NOT NULL))) there
    WHERE NOT EXISTS (
        SELECT FROM here WHERE (here.pid, here.relation, here.mode, here.granted) = (there.pid, there.relation, there.mode, there.granted));
END;

CREATE OR REPLACE FUNCTION howdah.pg_blocking_pids(survey jsonb, pid integer) RETURNS integer[] LANGUAGE sql STABLE STRICT
RETURN ARRAY(SELECT jsonb_array_elements(survey -> 'blockers' -> pid::text)::integer);

CREATE OR REPLACE FUNCTION howdah.pg_isolation_test_session_is_blocked(survey jsonb, pid integer, by_any integer[]) RETURNS boolean
LANGUAGE sql STABLE STRICT RETURN howdah.pg_blocking_pids(survey, pid) && by_any;

-- Asks the coordinator, by a notice, to cancel or terminate a session. Anyone can raise such a notice, so the coordinator
-- checks the right again. Notices of functions whose names print as howdah.… are dropped, hence this search path.
CREATE OR REPLACE FUNCTION howdah.signal_session(survey jsonb, pid integer, terminate boolean) RETURNS boolean
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, howdah, pg_temp AS $$
DECLARE
    session jsonb := survey -> 'sessions' -> pid::text;
BEGIN
    IF session IS NULL THEN
        RAISE WARNING 'PID % is not a PostgreSQL backend process', pid;
        RETURN false;
    ELSIF NOT session ? 'state' THEN
        RAISE insufficient_privilege USING
            MESSAGE = 'permission denied to ' || CASE WHEN terminate THEN 'terminate process' ELSE 'cancel query' END,
            DETAIL = 'Only the admin token may do that to a session of another role or token.';
    ELSIF pid = (survey -> 'own')::integer AND NOT terminate THEN
        RAISE query_canceled USING MESSAGE = 'canceling statement due to user request';
    END IF;
    RAISE INFO USING ERRCODE = 'HS001', MESSAGE = CASE WHEN terminate THEN 'TERMINATE ' ELSE 'CANCEL ' END || pid;
    IF pid = (survey -> 'own')::integer THEN
        RAISE admin_shutdown USING MESSAGE = 'terminating connection due to administrator command';
    END IF;
    RETURN true;
END $$;

CREATE OR REPLACE FUNCTION howdah.pg_cancel_backend(survey jsonb, pid integer) RETURNS boolean LANGUAGE sql STRICT
RETURN howdah.signal_session(survey, pid, false);

-- The statement waits for the session's end, whatever the timeout is.
CREATE OR REPLACE FUNCTION howdah.pg_terminate_backend(survey jsonb, pid integer, timeout bigint DEFAULT 0) RETURNS boolean
LANGUAGE plpgsql STRICT AS $$
BEGIN
    IF timeout < 0 THEN
        RAISE numeric_value_out_of_range USING MESSAGE = '"timeout" must not be negative';
    END IF;
    RETURN howdah.signal_session(survey, pid, true);
END $$;

-- The catalog's snapshot would leave the workers' out. pg_dump asks for one with --jobs.
CREATE OR REPLACE FUNCTION howdah.pg_export_snapshot() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RAISE feature_not_supported USING MESSAGE = 'a snapshot cannot be exported',
        HINT = 'Use one REPEATABLE READ transaction. Run pg_dump without --jobs.';
END $$;
