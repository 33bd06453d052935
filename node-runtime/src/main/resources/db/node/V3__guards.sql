-- What keeps a server from answering for rows that it does not have, and from storing rows that it does not own.
-- All of it runs as the caller, and changes a table only where it is not yet as wanted.

-- Seals

-- IMMUTABLE, so that it is called while a statement is planned, even though the table has no rows.
CREATE FUNCTION howdah.sealed(relation regclass, placement text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    callers text;
BEGIN
    -- PostgreSQL validates a foreign key with a query of this shape. The servers that have the rows validate it too.
    GET DIAGNOSTICS callers = PG_CONTEXT;
    IF callers ~ '^[^\n]*\n[^\n]*SELECT fk\.".* fk (LEFT OUTER )?JOIN .* pk ON ' THEN
        RETURN true;
    ELSIF placement = 'local' THEN
        RAISE feature_not_supported USING
            MESSAGE = pg_catalog.format('code that runs on a worker cannot use local table %s', relation),
            HINT = 'Make it a reference table to read it there, or distribute it to write it there.';
    END IF;
    RAISE feature_not_supported USING
        MESSAGE = pg_catalog.format('a function, trigger or DO block cannot use distributed table %s', relation),
        HINT = 'Send the statement by itself, or put the query in a view.';
END $$;

CREATE FUNCTION howdah.set_row_security(relation regclass, enabled boolean, forced boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_class WHERE oid = relation AND (relrowsecurity, relforcerowsecurity) <> (enabled, forced)) THEN
        EXECUTE format('ALTER TABLE ONLY %s %s ROW LEVEL SECURITY, %s ROW LEVEL SECURITY', relation,
            CASE WHEN enabled THEN 'ENABLE' ELSE 'DISABLE' END, CASE WHEN forced THEN 'FORCE' ELSE 'NO FORCE' END);
    END IF;
END $$;

-- A seal hides the user's own row-security flags. The servers that have the rows keep those.
CREATE FUNCTION howdah.seal(relation regclass, placement text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    has_rows boolean;
BEGIN
    IF NOT EXISTS (SELECT FROM pg_policy WHERE polrelid = relation AND polname = 'howdah_seal') THEN
        PERFORM howdah.set_row_security(relation, false, false);
        EXECUTE format('SELECT EXISTS (SELECT FROM ONLY %s)', relation) INTO has_rows;
        IF has_rows THEN
            RAISE feature_not_supported USING
                MESSAGE = format('the statement would leave rows of %s on the wrong server', relation),
                HINT = 'Send each statement by itself, outside any DO block or function.';
        END IF;
        -- Without a permissive policy, PostgreSQL would hide all rows and never call the restrictive one.
        EXECUTE format('CREATE POLICY howdah_seal_base ON %s USING (true)', relation);
        EXECUTE format('CREATE POLICY howdah_seal ON %s AS RESTRICTIVE USING (howdah.sealed(%L, %L))',
            relation, relation, placement);
    END IF;
    PERFORM howdah.set_row_security(relation, true, true);
END $$;

CREATE FUNCTION howdah.unseal(relation regclass, enabled boolean, forced boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('DROP POLICY howdah_seal ON %s', relation);
    EXECUTE format('DROP POLICY howdah_seal_base ON %s', relation);
    PERFORM howdah.set_row_security(relation, enabled, forced);
END $$;

-- Triggers

-- Lets through only a statement that the coordinator sends to all servers. The arguments are a message and a hint.
CREATE FUNCTION howdah.refuse_write() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF pg_catalog.pg_trigger_depth() = 1 AND pg_catalog.current_setting('howdah.maintaining', true) = 'on' THEN
        RETURN NULL;
    END IF;
    RAISE feature_not_supported USING MESSAGE = pg_catalog.format(TG_ARGV[0], TG_RELID::regclass), HINT = TG_ARGV[1];
END $$;

-- One bit for each shard of a group, set where this worker owns it.
CREATE TABLE howdah.owned_shards (colocation_group integer PRIMARY KEY, shards bit varying NOT NULL);
GRANT SELECT ON howdah.owned_shards TO ${user_role};

CREATE FUNCTION howdah.owns(group_id integer, hash integer) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN EXISTS (
    SELECT FROM howdah.owned_shards
    WHERE colocation_group = group_id AND get_bit(shards, (((hash + 2147483648) * length(shards)) >> 32)::integer) = 1);

-- Rows whose new key belongs to another worker. The statement that adds them here also moves them.
CREATE UNLOGGED TABLE howdah.stray (relation regclass NOT NULL, tuple tid NOT NULL)
WITH (autovacuum_vacuum_threshold = 1000, autovacuum_vacuum_scale_factor = 0);
GRANT SELECT, INSERT, DELETE ON howdah.stray TO ${user_role};

CREATE FUNCTION howdah.catch_stray() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF pg_catalog.current_setting('howdah.rekeying', true) = 'on' THEN
        INSERT INTO howdah.stray VALUES (TG_RELID, NEW.ctid);
        RETURN NULL;
    END IF;
    RAISE feature_not_supported USING
        MESSAGE = pg_catalog.format(
            'a trigger, function or foreign key gave a row of %s a distribution key of another worker', TG_RELID::regclass),
        HINT = 'Set the distribution key in the statement itself.';
END $$;

-- Leaves a table with exactly these triggers of Howdah's own. Each has its definition as its comment.
CREATE FUNCTION howdah.keep_triggers(relation regclass, names text[], definitions text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    item record;
BEGIN
    FOR item IN
        SELECT present.name AS present, wanted.name AS wanted, wanted.definition
        FROM (SELECT tgname::text AS name, tgenabled, obj_description(oid, 'pg_trigger') AS definition
              FROM pg_trigger WHERE tgrelid = relation AND starts_with(tgname, 'howdah_')) present
        FULL JOIN unnest(names, definitions) wanted (name, definition) ON wanted.name = present.name
        WHERE present.definition IS DISTINCT FROM wanted.definition OR present.tgenabled <> 'O'
    LOOP
        IF item.present IS NOT NULL THEN
            EXECUTE format('DROP TRIGGER %I ON %s', item.present, relation);
        END IF;
        IF item.wanted IS NOT NULL THEN
            EXECUTE format('CREATE TRIGGER %I %s', item.wanted, item.definition);
            EXECUTE format('COMMENT ON TRIGGER %I ON %s IS %L', item.wanted, relation, item.definition);
        END IF;
    END LOOP;
END $$;

-- Leaves a worker's table with only these of the user's triggers and foreign keys in force, and with no rules.
-- Its identity columns take any value, since the catalog draws those and has refused the user's own.
CREATE FUNCTION howdah.keep_in_force(relation regclass, triggers text[], foreign_keys text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    action text;
BEGIN
    FOR action IN
        SELECT format('ONLY %s %s TRIGGER %I', relation, CASE WHEN tgname = ANY (triggers) THEN 'ENABLE' ELSE 'DISABLE' END, tgname)
        FROM pg_trigger
        WHERE tgrelid = relation AND NOT tgisinternal AND NOT starts_with(tgname, 'howdah_')
          AND tgenabled <> CASE WHEN tgname = ANY (triggers) THEN 'O' ELSE 'D' END
        UNION ALL
        SELECT format('%s DISABLE RULE %I', relation, rulename) FROM pg_rewrite WHERE ev_class = relation AND ev_enabled <> 'D'
        UNION ALL
        SELECT format('%s ALTER CONSTRAINT %I %s', relation, conname, CASE WHEN conenforced THEN 'NOT ENFORCED' ELSE 'ENFORCED' END)
        FROM pg_constraint
        WHERE conrelid = relation AND contype = 'f' AND conparentid = 0 AND conenforced <> (conname = ANY (foreign_keys))
        UNION ALL
        SELECT format('%s ALTER %I SET GENERATED BY DEFAULT', relation, attname)
        FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
        WHERE attrelid = relation AND attidentity = 'a' AND NOT attisdropped AND NOT relispartition
    LOOP
        EXECUTE 'ALTER TABLE ' || action;
    END LOOP;
END $$;

-- What this transaction has changed

-- The relations that it has locked as DDL does.
CREATE VIEW howdah.locked_relation AS
SELECT relation, mode FROM pg_locks
WHERE pid = pg_backend_pid() AND locktype = 'relation' AND mode NOT IN ('AccessShareLock', 'RowShareLock', 'RowExclusiveLock');
GRANT SELECT ON howdah.locked_relation TO ${user_role};

-- Leaves the sequences that it has touched on a worker with no value to give, and the materialized views unreadable.
CREATE FUNCTION howdah.disable_catalog_objects() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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
CREATE FUNCTION howdah.rewind_identities(relation regclass) RETURNS void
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
CREATE FUNCTION howdah.is_own(writer xid) RETURNS boolean LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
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

-- What stands for now() and its kin in the workers' functions and defaults: the time that the coordinator sent.
CREATE FUNCTION howdah.now() RETURNS timestamptz LANGUAGE sql STABLE PARALLEL SAFE
RETURN coalesce(nullif(current_setting('howdah.now', true), '')::timestamptz, pg_catalog.now());
CREATE FUNCTION howdah.statement_timestamp() RETURNS timestamptz LANGUAGE sql STABLE PARALLEL SAFE
RETURN coalesce(nullif(current_setting('howdah.statement_time', true), '')::timestamptz, pg_catalog.statement_timestamp());
CREATE FUNCTION howdah.transaction_timestamp() RETURNS timestamptz LANGUAGE sql STABLE PARALLEL SAFE RETURN howdah.now();
CREATE FUNCTION howdah."current_date"() RETURNS date LANGUAGE sql STABLE PARALLEL SAFE RETURN howdah.now()::date;
CREATE FUNCTION howdah."current_timestamp"(digits integer DEFAULT 6) RETURNS timestamptz LANGUAGE sql STABLE PARALLEL SAFE
RETURN pg_catalog.timestamptz(howdah.now(), digits);
CREATE FUNCTION howdah."localtimestamp"(digits integer DEFAULT 6) RETURNS timestamp LANGUAGE sql STABLE PARALLEL SAFE
RETURN pg_catalog."timestamp"(howdah.now()::timestamp, digits);
CREATE FUNCTION howdah."current_time"(digits integer DEFAULT 6) RETURNS timetz LANGUAGE sql STABLE PARALLEL SAFE
RETURN pg_catalog.timetz(howdah.now()::timetz, digits);
CREATE FUNCTION howdah."localtime"(digits integer DEFAULT 6) RETURNS time LANGUAGE sql STABLE PARALLEL SAFE
RETURN pg_catalog."time"(howdah.now()::time, digits);

-- A definition as it reads on every server, whichever way it spells those.
CREATE FUNCTION howdah.without_clock(definition text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN regexp_replace(definition,
    '(howdah[.]|pg_catalog[.])?"?(now|(transaction|statement)_timestamp|current_date|(current_|local)time(stamp)?)"?(\s*[(]\s*[)])?',
    'now', 'gi');

-- The users' permanent objects, in words that are the same on every server. Expressions are spelled out only where
-- this transaction wrote them, since that locks their tables. Only the tables in `indexed` have their indexes listed,
-- since CONCURRENTLY adds one to the servers in turn.
CREATE FUNCTION howdah.schema_objects(indexed text[]) RETURNS SETOF text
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

-- Materialized views. Each reads its own query, unless the coordinator has put that query's rows in a temporary table.

-- IMMUTABLE, so that the branch that it rules out is never planned, and meets no seal.
CREATE FUNCTION howdah.is_fed() RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN pg_catalog.to_regclass('pg_temp.howdah_feed') IS NOT NULL;
END $$;

CREATE FUNCTION howdah.fed_rows() RETURNS SETOF record LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY EXECUTE 'TABLE pg_temp.howdah_feed';
END $$;
