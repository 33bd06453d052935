-- What takes the place of PostgreSQL's catalogs and functions where they would show Howdah's machinery. See StandIns.

-- These four are IMMUTABLE, so that PostgreSQL estimates with their values, and tests each row against a hash table.
CREATE OR REPLACE FUNCTION howdah.own_schemas() RETURNS oid[] LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    RETURN ARRAY(SELECT oid FROM pg_catalog.pg_namespace WHERE nspname IN ('howdah', 'howdah_scratch', 'howdah_keys', 'howdah_views'));
END $$;

CREATE OR REPLACE FUNCTION howdah.own_role() RETURNS oid LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    RETURN (SELECT nspowner FROM pg_catalog.pg_namespace WHERE nspname = 'howdah');
END $$;

CREATE OR REPLACE FUNCTION howdah.own_relations() RETURNS oid[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tables oid[] := ARRAY(
        SELECT objid FROM pg_depend
        WHERE refclassid = 'pg_namespace'::regclass AND refobjid = ANY (howdah.own_schemas()) AND classid = 'pg_class'::regclass);
BEGIN
    tables := tables || ARRAY(SELECT reltoastrelid FROM pg_class WHERE oid = ANY (tables) AND reltoastrelid <> 0);
    RETURN tables || ARRAY(SELECT indexrelid FROM pg_index WHERE indrelid = ANY (tables));
END $$;

CREATE OR REPLACE FUNCTION howdah.own_aggregates() RETURNS oid[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN ARRAY(SELECT oid FROM pg_aggregate JOIN pg_proc ON oid = aggfnoid WHERE aggfnoid >= 16384 AND pronamespace = 'howdah'::regnamespace);
END $$;

-- Whether it is a guard, one of Howdah's functions or one of its schemas. This and the next two run for each row, and a
-- higher cost would have PostgreSQL compile short queries.
CREATE OR REPLACE FUNCTION howdah.is_own_object(catalog oid, object oid) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 1 AS $$
BEGIN
    IF catalog = 'pg_catalog.pg_trigger'::pg_catalog.regclass THEN
        RETURN EXISTS (SELECT FROM pg_catalog.pg_trigger WHERE oid = object AND tgname ^@ 'howdah_');
    ELSIF catalog = 'pg_catalog.pg_policy'::pg_catalog.regclass THEN
        RETURN EXISTS (SELECT FROM pg_catalog.pg_policy WHERE oid = object AND polname ^@ 'howdah_');
    ELSIF catalog = 'pg_catalog.pg_proc'::pg_catalog.regclass THEN
        RETURN EXISTS (SELECT FROM pg_catalog.pg_proc WHERE oid = object AND pronamespace = ANY (howdah.own_schemas()));
    END IF;
    RETURN catalog = 'pg_catalog.pg_namespace'::pg_catalog.regclass AND object = ANY (howdah.own_schemas());
END $$;

-- For a table whose flag is set: whether its user has set it too, or only a seal.
CREATE OR REPLACE FUNCTION howdah.has_row_security(of_table oid, if_forced boolean) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE COST 1 AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_catalog.pg_policy WHERE polrelid = of_table AND polname = 'howdah_seal') THEN
        RETURN true;
    ELSIF EXISTS (SELECT FROM howdah.stale_restrictions) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'the row security of distributed tables is unknown until the upgrade has ended',
            HINT = 'Try again when all workers run.';
    END IF;
    RETURN EXISTS (SELECT FROM howdah.row_security WHERE relation = of_table AND CASE WHEN if_forced THEN forced ELSE enabled END);
END $$;

CREATE OR REPLACE FUNCTION howdah.has_triggers(of_table oid) RETURNS boolean LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE COST 1 AS $$
BEGIN
    RETURN EXISTS (SELECT FROM pg_catalog.pg_trigger WHERE tgrelid = of_table AND NOT tgname ^@ 'howdah_');
END $$;

-- For a materialized view whose rows are in a table of Howdah's.
CREATE OR REPLACE FUNCTION howdah.is_populated(of_view oid) RETURNS boolean LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE COST 1 AS $$
BEGIN
    RETURN EXISTS (SELECT FROM howdah.placed_view WHERE view = of_view AND populated);
END $$;

-- Whether a table's policies apply to a role. The system role, which alone bypasses them, asks for none.
CREATE OR REPLACE FUNCTION howdah.is_filtered(of_table oid, role name) RETURNS boolean LANGUAGE sql STABLE STRICT
RETURN EXISTS (
    SELECT FROM pg_class WHERE oid = of_table AND relrowsecurity AND howdah.has_row_security(oid, false)
      AND (relforcerowsecurity AND howdah.has_row_security(oid, true) OR NOT pg_has_role(role, relowner, 'USAGE')));

CREATE OR REPLACE FUNCTION howdah.row_security_active(of_table oid) RETURNS boolean LANGUAGE sql STABLE STRICT
RETURN pg_catalog.row_security_active(of_table) AND howdah.is_filtered(of_table, current_user);

CREATE OR REPLACE FUNCTION howdah.row_security_active(of_table text) RETURNS boolean LANGUAGE sql STABLE STRICT
RETURN howdah.row_security_active(of_table::regclass::oid);

-- Definitions

-- Undoes ServerColumn.
CREATE OR REPLACE FUNCTION howdah.as_written(definition text) RETURNS text LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN regexp_replace(definition,
    '"?howdah"?[.]"?gp_foreign_server"?[(]((?:(?:\w+|(?:"[^"]*")+)[.])?)"?tableoid"?[)]', '\1gp_foreign_server', 'g');

-- The query of this materialized view, or of each, without the branch that MaterializedViews has added. PostgreSQL prints
-- a subquery in another way than a view's own query, so each becomes a view for a moment. The session's search path
-- stays, since it decides how names are printed. As in howdah.measure, it waits long only for a view that is named.
CREATE OR REPLACE FUNCTION howdah.definitions(only_view oid) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    item record;
    printed jsonb;
    result jsonb := '{}';
    usual_timeout text := pg_catalog.current_setting('lock_timeout');
    patience text := CASE WHEN only_view IS NULL THEN '250ms' ELSE usual_timeout END;
BEGIN
    FOR item IN
        SELECT ev_class AS view FROM pg_catalog.pg_depend JOIN pg_catalog.pg_rewrite r ON (r.tableoid, r.oid) = (classid, objid)
        WHERE refclassid = 'pg_catalog.pg_proc'::pg_catalog.regclass AND refobjid = 'howdah.fed_rows'::pg_catalog.regproc
          AND ev_class = coalesce(only_view, ev_class)
    LOOP
        printed := NULL;
        BEGIN
            PERFORM pg_catalog.set_config('lock_timeout', patience, true);
            EXECUTE pg_catalog.format('CREATE TEMPORARY VIEW howdah_definition (%s) AS %s',
                (SELECT pg_catalog.string_agg(pg_catalog.quote_ident(attname), ', ' ORDER BY attnum)
                 FROM pg_catalog.pg_attribute WHERE attrelid = item.view AND attnum > 0),
                pg_catalog.substring(pg_catalog.pg_get_viewdef(item.view), '^(?:(?:"[^"]*"|[^"(])*[(]){2}(.*)[)] "?howdah_query'));
            printed := pg_catalog.jsonb_build_array(
                pg_catalog.pg_get_viewdef('pg_temp.howdah_definition', false), pg_catalog.pg_get_viewdef('pg_temp.howdah_definition', true));
            RAISE USING ERRCODE = 'HD005';
        EXCEPTION
            WHEN SQLSTATE 'HD005' THEN NULL;
            WHEN lock_not_available OR syntax_error_or_access_rule_violation THEN
                IF only_view IS NOT NULL AND SQLSTATE = '55P03' THEN
                    RAISE;
                END IF;
                printed := pg_catalog.to_jsonb(SQLERRM);
                patience := '1ms';
        END;
        result := result || pg_catalog.jsonb_build_object(item.view, printed);
    END LOOP;
    RETURN result;
END $$;

-- The view's entry in `definitions`, or else what PostgreSQL has printed.
CREATE OR REPLACE FUNCTION howdah.definition(definitions jsonb, view oid, pretty boolean, printed text) RETURNS text
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
    entry jsonb := definitions -> view::text;
BEGIN
    IF pg_catalog.jsonb_typeof(entry) = 'string' THEN
        RAISE object_not_in_prerequisite_state USING HINT = 'Try again, or leave that view out.',
            MESSAGE = pg_catalog.format('the definition of %s is unknown: %s', view::pg_catalog.regclass, entry #>> '{}');
    END IF;
    RETURN howdah.as_written(coalesce(entry ->> pretty::integer, printed));
END $$;

CREATE OR REPLACE FUNCTION howdah.pg_get_viewdef(definitions jsonb, view oid, pretty boolean DEFAULT false) RETURNS text LANGUAGE sql STABLE
RETURN howdah.definition(definitions, view, pretty, pg_catalog.pg_get_viewdef(view, pretty));

CREATE OR REPLACE FUNCTION howdah.pg_get_viewdef(definitions jsonb, view text, pretty boolean DEFAULT false) RETURNS text LANGUAGE sql STABLE
RETURN howdah.pg_get_viewdef(definitions, view::regclass::oid, pretty);

CREATE OR REPLACE FUNCTION howdah.pg_get_viewdef(definitions jsonb, view oid, wrap integer) RETURNS text LANGUAGE sql STABLE
RETURN howdah.definition(definitions, view, true, pg_catalog.pg_get_viewdef(view, wrap));

CREATE OR REPLACE FUNCTION howdah.pg_get_ruledef(definitions jsonb, rule oid, pretty boolean DEFAULT false) RETURNS text LANGUAGE sql STABLE STRICT
RETURN (
    SELECT CASE ev_type
        WHEN '1' THEN replace(whole, pg_catalog.pg_get_viewdef(ev_class, pretty), howdah.pg_get_viewdef(definitions, ev_class, pretty))
        ELSE whole END
    FROM pg_rewrite, pg_catalog.pg_get_ruledef(rule, pretty) whole WHERE oid = rule);

-- Roles

CREATE OR REPLACE FUNCTION howdah.role_settings(of_role oid) RETURNS text[] LANGUAGE sql STABLE
RETURN (SELECT array_agg(key || '=' || value) FROM howdah.login, jsonb_each_text(settings) WHERE role = of_role);
