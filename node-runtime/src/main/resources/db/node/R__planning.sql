-- What the planner puts into statements.

-- Marks a use of a USING alias while PostgreSQL rewrites a statement.
CREATE OR REPLACE FUNCTION howdah.is_alias(alias text) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN false;

-- Raises the error that a subquery's stages met, now that its value turns out to be needed.
CREATE OR REPLACE FUNCTION howdah.rethrow(error text[]) RETURNS boolean LANGUAGE plpgsql PARALLEL SAFE AS $$
BEGIN
    RAISE USING ERRCODE = error[1], MESSAGE = error[2], DETAIL = error[3], HINT = error[4];
END $$;

-- Stands for TABLESAMPLE where its size differs from one outer row to the next.
CREATE OR REPLACE FUNCTION howdah.is_sampled(size real, repeatable boolean, seed double precision, place tid)
RETURNS boolean LANGUAGE plpgsql PARALLEL RESTRICTED SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF size IS NULL THEN
        RAISE invalid_tablesample_argument USING MESSAGE = 'TABLESAMPLE parameter cannot be null';
    ELSIF repeatable AND seed IS NULL THEN
        RAISE invalid_tablesample_repeat USING MESSAGE = 'TABLESAMPLE REPEATABLE parameter cannot be null';
    ELSIF size NOT BETWEEN 0 AND 100 THEN
        RAISE invalid_tablesample_argument USING MESSAGE = 'sample percentage must be between 0 and 100';
    END IF;
    RETURN 100 * CASE WHEN repeatable THEN (hashtidextended(place, hashfloat8(seed)) & 4294967295) / 4294967296.0 ELSE random() END < size;
END $$;

-- Stands for a parameter while PostgreSQL rewrites a statement, since a procedure takes at most 100.
CREATE OR REPLACE FUNCTION howdah.parameter(number integer, type anyelement) RETURNS anyelement
LANGUAGE sql STABLE AS 'SELECT $2';

-- Makes a ctid unique among workers. No page has as many as 300 rows.
CREATE OR REPLACE FUNCTION howdah.row_id(place tid, worker integer) RETURNS tid LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ('(' || (place::text::point)[0]::bigint::text || ',' || ((place::text::point)[1]::integer + 300 * (worker - 1))::text || ')')::tid;

-- Stands for WHERE CURRENT OF. For a distributed table, the planner also compares the server.
CREATE OR REPLACE FUNCTION howdah.is_at(own_table oid, own_place tid, server integer, relation bigint, place tid) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN own_place = place AND own_table::bigint = relation;

-- Locks the newest versions of the rows at these places. Returns a row for each that is no longer there: with the
-- place of its newest version, or with NULL if it was deleted, skipped, or already changed by this transaction.
CREATE OR REPLACE FUNCTION howdah.lock_rows(relations bigint[], places tid[], strength text, waiting text, by_parent boolean)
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
            IF by_parent AND pg_catalog.row_security_active(relation::oid) THEN
                RAISE feature_not_supported USING HINT = 'Force row security on the partitioned table alone.',
                    MESSAGE = pg_catalog.format('the forced policies of partition %s may hide a row from its lock', relation::oid::regclass);
            END IF;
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

CREATE OR REPLACE FUNCTION howdah.check_option(holds boolean, view_name text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF holds IS NOT TRUE THEN
        RAISE with_check_option_violation
            USING MESSAGE = pg_catalog.format('new row violates check option for view "%s"', view_name);
    END IF;
    RETURN true;
END $$;

-- A key that was taken from an array. It has no subscript if another array of the batch was longer.
CREATE OR REPLACE FUNCTION howdah.batch_key(key anyelement, subscript integer) RETURNS anyelement LANGUAGE plpgsql AS $$
BEGIN
    IF subscript IS NULL THEN
        RAISE data_exception USING MESSAGE = 'a batch has more results than keys',
            HINT = 'Make the function return one element for each that it is given.';
    END IF;
    RETURN key;
END $$;

-- Stands for the hidden column of the foreign table whose tableoid it is given, so that PostgreSQL can analyse a
-- statement and store a view. The planner replaces each call, so one that runs was for another kind of table.
CREATE OR REPLACE FUNCTION howdah.gp_foreign_server(relation oid) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RAISE undefined_column USING MESSAGE = 'only a foreign table has the column "gp_foreign_server"';
END $$;

-- The value as an assignment converts it to the type of `model`.
CREATE OR REPLACE FUNCTION howdah.assigned(value anyelement, model anycompatible) RETURNS anycompatible
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    model := value;
    RETURN model;
END $$;
