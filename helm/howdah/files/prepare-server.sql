-- Prepares a PostgreSQL server to be Howdah's catalog or one of its workers.
-- Run it once, as a superuser, in an empty database named howdah. Then give both roles a password.

-- Users' SQL runs as this role, which owns their objects and nothing else.
CREATE ROLE howdah_user LOGIN;

-- This role owns Howdah's metadata. It moves rows past row-level security, with triggers off.
CREATE ROLE howdah_system LOGIN BYPASSRLS IN ROLE howdah_user;
GRANT SET ON PARAMETER session_replication_role TO howdah_system;

ALTER DATABASE howdah OWNER TO howdah_system;
REVOKE ALL ON DATABASE howdah FROM PUBLIC;
GRANT CONNECT, CREATE, TEMPORARY ON DATABASE howdah TO howdah_user;
ALTER SCHEMA public OWNER TO howdah_user;

-- All sessions share howdah_user, so with these a function could read or end another token's statements.
REVOKE EXECUTE ON FUNCTION pg_stat_get_activity, pg_stat_get_backend_activity, pg_cancel_backend, pg_terminate_backend FROM PUBLIC;
GRANT EXECUTE ON FUNCTION pg_stat_get_activity, pg_stat_get_backend_activity, pg_cancel_backend, pg_terminate_backend
    TO howdah_system, pg_read_all_stats, pg_signal_backend;
