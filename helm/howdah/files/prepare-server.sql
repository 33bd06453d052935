-- Prepares a PostgreSQL server to be Howdah's catalog or one of its workers.
-- Run it in an empty database named howdah, and then give both roles a password. After an upgrade, run it again: it adds
-- only what is missing.
--
-- Run it as a superuser, or as the database's owner with CREATEDB, CREATEROLE and BYPASSRLS, to whom a superuser has said:
--     GRANT SET ON PARAMETER session_replication_role TO that_owner WITH GRANT OPTION;
--
-- It is one statement, so that in any client it does all or nothing.
DO $$
DECLARE
    -- Sessions share roles, so with these a function could read or end another token's statements.
    prying CONSTANT regproc[] := '{pg_stat_get_activity, pg_stat_get_backend_activity, pg_cancel_backend, pg_terminate_backend}';
BEGIN
    IF current_database() <> 'howdah' THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('this is the database "%s", not "howdah"', current_database()),
            HINT = 'Create an empty database named howdah, and run this script in it.';
    END IF;

    -- Users' SQL runs as this role, which owns their objects and nothing else.
    IF to_regrole('howdah_user') IS NULL THEN
        CREATE ROLE howdah_user LOGIN;
    END IF;

    -- This role owns Howdah's metadata and creates users' roles. It moves rows past row-level security, with triggers off.
    IF to_regrole('howdah_system') IS NULL THEN
        CREATE ROLE howdah_system LOGIN;
    END IF;
    IF NOT (SELECT rolbypassrls FROM pg_roles WHERE rolname = 'howdah_system') THEN
        ALTER ROLE howdah_system BYPASSRLS;
    END IF;
    IF NOT (SELECT rolcreaterole FROM pg_roles WHERE rolname = 'howdah_system') THEN
        ALTER ROLE howdah_system CREATEROLE;
    END IF;
    IF NOT (pg_has_role('howdah_system', 'howdah_user', 'USAGE') AND pg_has_role('howdah_system', 'howdah_user', 'SET')) THEN
        GRANT howdah_user TO howdah_system WITH INHERIT TRUE, SET TRUE;
    END IF;

    IF NOT has_parameter_privilege('howdah_system', 'session_replication_role', 'SET') THEN
        BEGIN
            GRANT SET ON PARAMETER session_replication_role TO howdah_system;
            -- PostgreSQL only warns one who has the privilege and may not pass it on.
            IF NOT has_parameter_privilege('howdah_system', 'session_replication_role', 'SET') THEN
                RAISE insufficient_privilege;
            END IF;
        EXCEPTION WHEN insufficient_privilege THEN
            RAISE insufficient_privilege USING
                MESSAGE = 'only a superuser can let howdah_system set session_replication_role',
                DETAIL = 'Howdah needs that to copy rows between servers without firing triggers. Nothing was changed.',
                HINT = format('Have a superuser run this first: GRANT SET ON PARAMETER session_replication_role TO %I WITH GRANT OPTION',
                    current_user);
        END;
    END IF;

    -- Only a member can give a role the database, and still connect to it afterwards. A superuser counts as one.
    IF NOT (pg_has_role('howdah_system', 'USAGE') AND pg_has_role('howdah_system', 'SET')) THEN
        GRANT howdah_system TO CURRENT_USER WITH INHERIT TRUE, SET TRUE;
    END IF;

    IF (SELECT datdba FROM pg_database WHERE datname = 'howdah') <> to_regrole('howdah_system') THEN
        BEGIN
            ALTER DATABASE howdah OWNER TO howdah_system;
        EXCEPTION WHEN insufficient_privilege THEN
            RAISE insufficient_privilege USING
                MESSAGE = format('%I cannot give the database to howdah_system', current_user),
                DETAIL = 'Nothing was changed.',
                HINT = 'Run this script as a role that owns the database and has CREATEDB.';
        END;
    END IF;

    -- Once Howdah has run here, these are its users' to change.
    IF to_regnamespace('howdah') IS NULL THEN
        REVOKE ALL ON DATABASE howdah FROM PUBLIC;
        ALTER SCHEMA public OWNER TO howdah_user;
    END IF;
    IF NOT (SELECT bool_and(has_database_privilege('howdah_user', 'howdah', privilege))
            FROM unnest('{CONNECT, CREATE, TEMPORARY}'::text[]) privilege) THEN
        GRANT CONNECT, CREATE, TEMPORARY ON DATABASE howdah TO howdah_user;
    END IF;

    IF EXISTS (SELECT FROM unnest(prying) f
               WHERE has_function_privilege('public', f, 'EXECUTE') OR NOT has_function_privilege('howdah_system', f, 'EXECUTE')) THEN
        IF (SELECT bool_and(pg_has_role(proowner, 'USAGE')) FROM pg_proc WHERE oid = ANY (prying)) THEN
            EXECUTE format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', array_to_string(prying, ', '));
            EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO howdah_system, pg_read_all_stats, pg_signal_backend',
                array_to_string(prying, ', '));
        ELSE
            RAISE WARNING 'only a superuser can keep % from users', array_to_string(prying, ', ') USING
                DETAIL = 'The server is ready, but a function or a DO block can read and end the statements of other sessions of its role.',
                HINT = 'To prevent that, have a superuser run this script too.';
        END IF;
    END IF;
END
$$;
