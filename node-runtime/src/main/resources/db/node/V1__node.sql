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

-- The variance, or its root, from exact sums. It rounds as PostgreSQL's own aggregates do.
CREATE FUNCTION howdah.spread(n numeric, total numeric, squares numeric, population boolean, root boolean)
RETURNS numeric LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog AS $$
DECLARE
    divisor numeric := n * CASE WHEN population THEN n ELSE n - 1 END;
    excess numeric := n * squares - total * total;
    variance numeric;
BEGIN
    IF divisor = 0 THEN
        RETURN NULL;
    ELSIF excess <= 0 THEN
        RETURN 0;
    END IF;
    variance := excess / divisor;
    IF root AND variance <> 'NaN' THEN
        RETURN round(sqrt(round(variance, scale(variance) + 30)), scale(variance));
    END IF;
    RETURN variance;
END $$;

-- Makes a ctid unique among workers. No page has as many as 300 rows.
CREATE FUNCTION howdah.row_id(place tid, worker integer) RETURNS tid LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ('(' || (place::text::point)[0]::bigint::text || ',' || ((place::text::point)[1]::integer + 300 * (worker - 1))::text || ')')::tid;

-- Locks the newest versions of the rows at these places. Returns a row for each that is no longer there: with the
-- place of its newest version, or with NULL if it was deleted, skipped, or already changed by this transaction.
CREATE FUNCTION howdah.lock_rows(relations bigint[], places tid[], strength text, waiting text)
RETURNS TABLE (relation bigint, place tid, newest tid) LANGUAGE plpgsql STRICT AS $$
DECLARE
    wanted tid[];
    locking text;
    tried tid;
    locked tid;
    maker bigint;
    own bigint;
BEGIN
    FOR relation, wanted IN
        SELECT r, pg_catalog.array_agg(DISTINCT p)
        FROM ROWS FROM (pg_catalog.unnest(relations), pg_catalog.unnest(places)) given(r, p) GROUP BY r ORDER BY r
    LOOP
        locking := pg_catalog.format('SELECT ctid, xmin::text::bigint FROM ONLY %s WHERE ctid = ANY ($1) FOR %s %s',
            relation::oid::regclass, strength, waiting);
        FOR place IN EXECUTE 'SELECT pg_catalog.unnest($1) EXCEPT SELECT ctid FROM (' || locking || ') held' USING wanted LOOP
            newest := place;
            LOOP
                tried := newest;
                newest := pg_catalog.currtid2(relation::oid::regclass::text, tried);
                IF newest = tried THEN
                    newest := NULL;
                    EXIT;
                END IF;
                EXECUTE locking INTO locked, maker USING ARRAY[newest];
                CONTINUE WHEN locked IS NULL;
                -- A visible version whose maker is still running is this transaction's own. xmin lacks the epoch.
                own := pg_catalog.pg_current_xact_id()::text::bigint;
                maker := own + ((maker - own + 2147483648) & 4294967295) - 2147483648;
                newest := CASE WHEN pg_catalog.pg_xact_status(maker::text::xid8) <> 'in progress' THEN locked END;
                EXIT;
            END LOOP;
            RETURN NEXT;
        END LOOP;
    END LOOP;
END $$;

CREATE FUNCTION howdah.check_option(holds boolean, view_name text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF holds IS NOT TRUE THEN
        RAISE with_check_option_violation
            USING MESSAGE = pg_catalog.format('new row violates check option for view "%s"', view_name);
    END IF;
    RETURN true;
END $$;

-- A key that was taken from an array. It has no subscript if another array of the batch was longer.
CREATE FUNCTION howdah.batch_key(key anyelement, subscript integer) RETURNS anyelement LANGUAGE plpgsql AS $$
BEGIN
    IF subscript IS NULL THEN
        RAISE data_exception USING MESSAGE = 'a batch has more results than keys',
            HINT = 'Make the function return one element for each that it is given.';
    END IF;
    RETURN key;
END $$;
