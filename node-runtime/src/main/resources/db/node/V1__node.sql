-- What every server has: the catalog and each worker.

GRANT USAGE ON SCHEMA howdah TO ${user_role};

CREATE SCHEMA howdah_scratch;
GRANT USAGE ON SCHEMA howdah_scratch TO ${user_role};
ALTER DEFAULT PRIVILEGES IN SCHEMA howdah_scratch GRANT SELECT ON TABLES TO ${user_role};

-- Raised on all servers by each transaction that changes the schema or where rows are. A plan is good for one version.
CREATE TABLE howdah.schema_version (version bigint NOT NULL);
CREATE UNIQUE INDEX schema_version_one_row ON howdah.schema_version ((true));
INSERT INTO howdah.schema_version VALUES (0);
GRANT SELECT ON howdah.schema_version TO ${user_role};

-- The catalog is worker 0. A worker has no row until it has joined a cluster.
CREATE TABLE howdah.identity (cluster uuid NOT NULL, worker integer NOT NULL, key uuid NOT NULL);
CREATE UNIQUE INDEX identity_one_row ON howdah.identity ((true));
GRANT SELECT (cluster, worker) ON howdah.identity TO ${user_role};

-- Lets a coordinator change Howdah's metadata inside a user's transaction. Users cannot read the key.
CREATE FUNCTION howdah.as_system(key uuid, statement text, arguments text[]) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    affected bigint;
BEGIN
    IF NOT EXISTS (SELECT FROM howdah.identity i WHERE i.key = as_system.key) THEN
        RAISE insufficient_privilege USING MESSAGE = 'permission denied for function as_system';
    END IF;
    EXECUTE statement USING arguments[1], arguments[2], arguments[3], arguments[4], arguments[5], arguments[6];
    GET DIAGNOSTICS affected = ROW_COUNT;
    RETURN affected;
END $$;

-- A STABLE function runs at its caller's snapshot, and so does a cursor that it opens. So a cursor over this function
-- opens one further cursor at each step, all at one snapshot, even in READ COMMITTED.
CREATE FUNCTION howdah.open_pinned(step integer) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    request text := pg_catalog.current_setting('howdah.pinned_query');
    name refcursor := pg_catalog.split_part(request, ' ', 1);
BEGIN
    OPEN name NO SCROLL FOR EXECUTE pg_catalog.substr(request, pg_catalog.strpos(request, ' '));
    RETURN true;
END $$;

CREATE FUNCTION howdah.close_cursor(name refcursor) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    CLOSE name;
EXCEPTION WHEN invalid_cursor_name THEN
    NULL;
END $$;

-- Tells the worker that the calling statement has its snapshot. INFO is sent at once, whatever client_min_messages is.
CREATE FUNCTION howdah.signal() RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL RESTRICTED AS $$
BEGIN
    RAISE INFO USING ERRCODE = 'HD001', MESSAGE = 'snapshot taken';
    RETURN true;
END $$;

-- Stands for a parameter while PostgreSQL rewrites a statement, since a procedure takes at most 100.
CREATE FUNCTION howdah.parameter(number integer, type anyelement) RETURNS anyelement
LANGUAGE sql STABLE AS 'SELECT $2';

-- PostgreSQL's own transition states for float statistics, so that workers can send them and the catalog merge them.
CREATE AGGREGATE howdah.moments(double precision) (
    SFUNC = float8_accum, STYPE = double precision[], INITCOND = '{0,0,0}',
    COMBINEFUNC = float8_combine, PARALLEL = SAFE);
CREATE AGGREGATE howdah.merge_moments(double precision[]) (
    SFUNC = float8_combine, STYPE = double precision[], INITCOND = '{0,0,0}');
CREATE AGGREGATE howdah.comoments(double precision, double precision) (
    SFUNC = float8_regr_accum, STYPE = double precision[], INITCOND = '{0,0,0,0,0,0}',
    COMBINEFUNC = float8_regr_combine, PARALLEL = SAFE);
CREATE AGGREGATE howdah.merge_comoments(double precision[]) (
    SFUNC = float8_regr_combine, STYPE = double precision[], INITCOND = '{0,0,0,0,0,0}');
