-- What DDL needs to keep the servers alike.

-- Leaves the sequences that it has touched on a worker with no value to give, and the materialized views unreadable.
CREATE OR REPLACE FUNCTION howdah.disable_catalog_objects() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    item record;
BEGIN
    FOR item IN
        SELECT c.oid::regclass AS name, c.relkind, s.seqcycle, CASE WHEN s.seqincrement > 0 THEN s.seqmax ELSE s.seqmin END AS last
        FROM pg_class c LEFT JOIN pg_sequence s ON s.seqrelid = c.oid
        WHERE c.oid = ANY (ARRAY(SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND mode <> 'AccessShareLock'))
          AND (c.relkind = 'S' OR (c.relkind = 'm' AND c.relispopulated)) AND pg_has_role(c.relowner, 'USAGE')
    LOOP
        IF item.relkind = 'm' THEN
            EXECUTE format('REFRESH MATERIALIZED VIEW %s WITH NO DATA', item.name);
        ELSIF item.seqcycle OR pg_sequence_last_value(item.name) IS DISTINCT FROM item.last THEN
            EXECUTE format('ALTER SEQUENCE %s NO CYCLE', item.name);
            PERFORM setval(item.name, item.last);
        END IF;
    END LOOP;
END $$;

-- An exhausted sequence cannot be given a narrower range.
CREATE OR REPLACE FUNCTION howdah.rewind_identities(relation regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    name regclass;
BEGIN
    FOR name IN
        SELECT seqrelid FROM pg_depend JOIN pg_sequence ON seqrelid = objid
        WHERE classid = 'pg_class'::regclass AND refclassid = classid AND refobjid = relation AND deptype = 'i'
    LOOP
        EXECUTE format('ALTER SEQUENCE %s RESTART', name);
    END LOOP;
END $$;

-- Whether a visible row with this xmin was written by this transaction, or by one of its subtransactions.
CREATE OR REPLACE FUNCTION howdah.is_own(writer xid) RETURNS boolean LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own bigint := pg_current_xact_id_if_assigned()::text;
    later_by bigint := (writer::text::bigint - own) & 4294967295;
BEGIN
    IF own IS NULL OR later_by >= 2147483648 THEN
        RETURN false;
    END IF;
    BEGIN
        RETURN pg_xact_status((own + later_by)::text::xid8) IS NOT DISTINCT FROM 'in progress';
    EXCEPTION WHEN invalid_parameter_value THEN
        -- A frozen row's xmin can seem to lie in the future.
        RETURN false;
    END;
END $$;

-- A definition as it reads on every server, whichever way it spells those.
CREATE OR REPLACE FUNCTION howdah.without_clock(definition text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN regexp_replace(definition,
    '(howdah[.]|pg_catalog[.])?"?(now|(transaction|statement)_timestamp|current_date|(current_|local)time(stamp)?)"?(\s*[(]\s*[)])?',
    'now', 'gi');

-- The users' permanent objects, in words that are the same on every server. Expressions are spelled out only where
-- this transaction wrote them, since that locks their tables. Only the tables in `indexed` have their indexes listed,
-- since CONCURRENTLY adds one to the servers in turn.
CREATE OR REPLACE FUNCTION howdah.schema_objects(indexed text[]) RETURNS SETOF text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
WITH space AS (
    SELECT oid, nspname FROM pg_namespace WHERE nspname !~ '^(pg_.*|information_schema|howdah|howdah_scratch)$'
), relation AS (
    SELECT c.oid, format('%I.%I', nspname, relname) AS name, relkind, relpersistence, relispartition, reloptions, relacl
    FROM pg_class c JOIN space ON space.oid = relnamespace
    WHERE relkind NOT IN ('i', 'I')
       OR (SELECT indrelid::regclass::text FROM pg_index WHERE indexrelid = c.oid) = ANY (indexed)
)
SELECT concat('schema ', nspname) FROM space
UNION ALL
SELECT concat('relation ', ROW(name, relkind, relpersistence, relispartition, reloptions, relacl)) FROM relation
UNION ALL
SELECT concat('column ', ROW(r.name, attname, format_type(atttypid, atttypmod), attcollation::regcollation, attnotnull,
    attidentity <> '', attgenerated, atthasdef))
FROM relation r JOIN pg_attribute ON attrelid = r.oid WHERE attnum > 0 AND NOT attisdropped AND relkind NOT IN ('i', 'I', 'S')
UNION ALL
SELECT concat('default ', ROW(r.name, CASE WHEN howdah.is_own(d.xmin) THEN howdah.without_clock(pg_get_expr(adbin, adrelid)) END))
FROM relation r JOIN pg_attrdef d ON adrelid = r.oid
UNION ALL
SELECT concat('index ', ROW(r.name, CASE WHEN howdah.is_own(i.xmin) THEN pg_get_indexdef(indexrelid) END))
FROM relation r JOIN pg_index i ON indexrelid = r.oid
UNION ALL
SELECT concat('parent ', ROW(r.name, inhparent::regclass)) FROM relation r JOIN pg_inherits ON inhrelid = r.oid
UNION ALL
SELECT concat('owner ', ROW(r.name, refobjid::regclass))
FROM relation r JOIN pg_depend ON classid = 'pg_class'::regclass AND objid = r.oid AND refclassid = classid WHERE relkind = 'S'
UNION ALL
SELECT concat('constraint ', ROW(conrelid::regclass, contypid::regtype, conname, contype, condeferrable, condeferred,
    confrelid::regclass, confupdtype, confdeltype, convalidated OR contype = 'f',
    ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey) ORDER BY attname),
    CASE WHEN contype = 'c' AND howdah.is_own(k.xmin) THEN pg_get_expr(conbin, conrelid) END))
FROM pg_constraint k JOIN space ON space.oid = connamespace
UNION ALL
SELECT concat('rule ', ROW(r.name, rulename, CASE WHEN ev_type = '1' AND howdah.is_own(w.xmin) THEN pg_get_ruledef(w.oid) END))
FROM relation r JOIN pg_rewrite w ON ev_class = r.oid
UNION ALL
SELECT concat('trigger ', ROW(r.name, tgname, tgfoid::regproc, tgtype, tgargs))
FROM relation r JOIN pg_trigger ON tgrelid = r.oid WHERE NOT tgisinternal AND NOT starts_with(tgname, 'howdah_')
UNION ALL
SELECT concat('policy ', ROW(r.name, polname, polcmd, polpermissive,
    CASE WHEN howdah.is_own(p.xmin) THEN concat(pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid)) END))
FROM relation r JOIN pg_policy p ON polrelid = r.oid WHERE NOT starts_with(polname, 'howdah_')
UNION ALL
SELECT concat('type ', ROW(nspname, typname, typtype, typbasetype::regtype, typdefault IS NULL,
    ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder)))
FROM pg_type t JOIN space ON space.oid = typnamespace WHERE typrelid = 0 AND typelem = 0
UNION ALL
SELECT concat('function ', ROW(p.oid::regprocedure, prorettype::regtype, md5(howdah.without_clock(prosrc)), provolatile, proisstrict, prosecdef,
    proparallel, proconfig, CASE WHEN prosqlbody IS NOT NULL AND howdah.is_own(p.xmin) THEN howdah.without_clock(pg_get_function_sqlbody(p.oid)) END))
FROM pg_proc p JOIN space ON space.oid = pronamespace
UNION ALL SELECT concat('extension ', ROW(extname, extversion)) FROM pg_extension
UNION ALL SELECT concat('operator ', o.oid::regoperator) FROM pg_operator o JOIN space ON space.oid = oprnamespace
UNION ALL SELECT concat('collation ', ROW(nspname, collname)) FROM pg_collation JOIN space ON space.oid = collnamespace
UNION ALL SELECT concat('statistics ', ROW(nspname, stxname)) FROM pg_statistic_ext JOIN space ON space.oid = stxnamespace
UNION ALL SELECT concat('dictionary ', ROW(nspname, dictname, dictinitoption)) FROM pg_ts_dict JOIN space ON space.oid = dictnamespace
UNION ALL
SELECT concat('text search ', ROW(nspname, cfgname, maptokentype, mapseqno, mapdict::regdictionary))
FROM pg_ts_config c JOIN space ON space.oid = cfgnamespace LEFT JOIN pg_ts_config_map ON mapcfg = c.oid
UNION ALL
SELECT concat('cast ', ROW(castsource::regtype, casttarget::regtype, castfunc::regproc, castcontext))
FROM pg_cast WHERE EXISTS (SELECT FROM pg_type t JOIN space ON space.oid = typnamespace WHERE t.oid IN (castsource, casttarget))
$$;

-- IMMUTABLE, so that the branch that it rules out is never planned, and meets no seal.
CREATE OR REPLACE FUNCTION howdah.is_fed() RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN pg_catalog.to_regclass('pg_temp.howdah_feed') IS NOT NULL;
END $$;

CREATE OR REPLACE FUNCTION howdah.fed_rows() RETURNS SETOF record LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY EXECUTE 'TABLE pg_temp.howdah_feed';
END $$;
