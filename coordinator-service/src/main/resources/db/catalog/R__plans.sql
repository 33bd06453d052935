-- What planning asks of the catalog.

-- Canonical SQL comes from a procedure that is made here, and never committed.
GRANT CREATE ON SCHEMA howdah_scratch TO PUBLIC;

-- Two stamps tell whether PostgreSQL would still bind a statement's names as it did. Each is a digest of the versions of
-- system catalogs' rows, so it changes with any DDL on them, and does not come back. No shared plan uses a temporary object.

-- The relations and types that a statement with these identifiers can name, on this search path or with their schema.
CREATE OR REPLACE FUNCTION howdah.relations_stamp(path name[], names name[]) RETURNS text LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    schemas oid[] := ARRAY(SELECT oid FROM pg_namespace WHERE nspname = ANY (path || names) AND nspname NOT LIKE 'pg\_temp\_%');
    relations oid[] := ARRAY(SELECT oid FROM pg_class WHERE relname = ANY (names) AND relnamespace = ANY (schemas));
BEGIN
    RETURN (SELECT encode(sha256(convert_to(coalesce(string_agg(stamp, ' ' ORDER BY stamp COLLATE "C"), ''), 'UTF8')), 'base64') FROM (
        SELECT concat('r', oid, ':', xmin) FROM pg_class WHERE oid = ANY (relations)
        UNION ALL
        SELECT concat('a', attrelid, ':', attnum, ':', xmin) FROM pg_attribute WHERE attrelid = ANY (relations) AND attnum > 0
        UNION ALL
        -- GROUP BY relies on a primary key, and ON CONFLICT may name a constraint.
        SELECT concat('c', oid, ':', xmin) FROM pg_constraint WHERE conrelid = ANY (relations)
        UNION ALL
        SELECT concat('t', oid, ':', xmin) FROM pg_type WHERE typname = ANY (names) AND typnamespace = ANY (schemas)
    ) stamps (stamp));
END $$;

-- Whatever else a name, an operator or a literal can lead to. Of a table, that is only its row type, if something uses it.
CREATE OR REPLACE FUNCTION howdah.definitions_stamp() RETURNS text LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    schemas oid[] := ARRAY(SELECT oid FROM pg_namespace WHERE nspname !~ '^pg_(toast_)?temp_');
BEGIN
    RETURN (
        WITH type AS MATERIALIZED (
            SELECT t.oid, t.xmin, c.oid AS relation
            FROM pg_type t
            LEFT JOIN pg_type element ON element.oid = t.typelem
            LEFT JOIN pg_class c ON c.oid = coalesce(nullif(t.typrelid, 0), element.typrelid)
            WHERE t.oid >= 16384 AND t.typnamespace = ANY (schemas) AND (c.oid IS NULL OR c.relkind = 'c' OR EXISTS (
                SELECT FROM pg_depend WHERE refclassid = 'pg_type'::regclass AND refobjid = t.oid AND deptype = 'n')))
        SELECT encode(sha256(convert_to(string_agg(stamp, ' ' ORDER BY stamp COLLATE "C"), 'UTF8')), 'base64') FROM (
            SELECT concat('n', oid, ':', xmin) FROM pg_namespace WHERE oid = ANY (schemas)
            UNION ALL
            SELECT concat('f', oid, ':', xmin) FROM pg_proc WHERE oid >= 16384 AND pronamespace = ANY (schemas)
            UNION ALL
            SELECT concat('o', oid, ':', xmin) FROM pg_operator WHERE oid >= 16384
            UNION ALL
            SELECT concat('k', oid, ':', xmin) FROM pg_cast WHERE oid >= 16384
            UNION ALL
            SELECT concat('e', oid, ':', xmin) FROM pg_enum
            UNION ALL
            SELECT concat('l', oid, ':', xmin) FROM pg_collation WHERE oid >= 16384
            UNION ALL
            SELECT concat('p', oid, ':', xmin) FROM pg_opclass WHERE oid >= 16384
            UNION ALL
            SELECT concat('m', oid, ':', xmin) FROM pg_amop WHERE oid >= 16384
            UNION ALL
            SELECT concat('t', oid, ':', xmin) FROM type
            UNION ALL
            SELECT concat('a', attrelid, ':', attnum, ':', xmin) FROM pg_attribute
            WHERE attrelid = ANY (ARRAY(SELECT relation FROM type)) AND attnum > 0
        ) stamps (stamp));
END $$;

-- Called with a NULL second argument, this is planned as a constant that has the first one's type and collation.
CREATE OR REPLACE FUNCTION howdah.null_like(value anyelement, nothing integer) RETURNS anyelement
LANGUAGE sql IMMUTABLE STRICT AS 'SELECT $1';
