-- Whether a role may run a statement. PostgreSQL checks that only once it has planned it, which a seal does not allow.

-- The parts of a stored parse tree that say which privileges it needs. Names in it have their spaces and braces escaped.
CREATE OR REPLACE FUNCTION howdah.needs(tree text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN array_to_string(ARRAY(
    SELECT part[1] FROM regexp_matches(tree, '(\{RTEPERMISSIONINFO [^}]*\}|:(?:funcid|opfuncid|aggfnoid|winfnoid) \d{5,} )', 'g') part), '');

-- `columns` are as in a parse tree, where 7 is the whole row.
CREATE OR REPLACE FUNCTION howdah.may(role name, relation oid, privilege text, columns text) RETURNS boolean LANGUAGE sql STABLE
RETURN has_table_privilege(role, relation, privilege) OR CASE
    WHEN privilege = 'DELETE' OR columns IS NULL THEN false
    WHEN columns = '' THEN has_any_column_privilege(role, relation, privilege)
    ELSE NOT EXISTS (
        SELECT FROM unnest(string_to_array(ltrim(columns), ' ')::integer[]) place JOIN pg_attribute
            ON attrelid = relation AND NOT attisdropped AND (attnum = place - 7 OR place = 7 AND attnum > 0)
        WHERE NOT has_column_privilege(role, relation, attnum, privilege)) END;

CREATE OR REPLACE FUNCTION howdah.is_invokers(options text[]) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN EXISTS (SELECT FROM pg_options_to_table(options) WHERE option_name = 'security_invoker' AND option_value::boolean);

-- The first object that these needs are denied, as PostgreSQL's error names it; or NULL. A view's tables are checked for its owner.
-- `passed` has the bits for the write that goes on to the first table, or the lock that goes on to all. System tables and
-- functions are never used with another role's rights, so PostgreSQL checks those itself.
CREATE OR REPLACE FUNCTION howdah.denied(needs text, role name, passed integer DEFAULT 0, locks boolean DEFAULT false) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    item record;
    denied text;
BEGIN
    FOR item IN
        SELECT c.oid, relname, relkind, relowner, reloptions, part, part[2]::integer AS own,
            CASE WHEN locks OR place = 1 THEN passed ELSE 0 END AS inherited
        FROM regexp_matches(needs, ':relid (\d+) :inh \w+ :requiredPerms (\d+) :checkAsUser \d+ :selectedCols \(b([^)]*)\)'
            ' :insertedCols \(b([^)]*)\) :updatedCols \(b([^)]*)\)', 'g') WITH ORDINALITY need (part, place)
        JOIN pg_class c ON c.oid = part[1]::oid WHERE c.oid >= 16384 ORDER BY place
    LOOP
        IF EXISTS (
            SELECT FROM (VALUES (1, 'INSERT', item.part[4]), (2, 'SELECT', item.part[3]), (4, 'UPDATE', item.part[5]), (8, 'DELETE', NULL))
                need (bit, privilege, columns)
            WHERE item.own & bit > 0 AND NOT howdah.may(role, item.oid, privilege, columns)
               OR item.inherited & bit > 0 AND NOT howdah.may(role, item.oid, privilege, CASE WHEN locks THEN '' END))
        THEN
            RETURN concat(CASE
                WHEN item.relkind = 'v' THEN 'view ' WHEN item.relkind = 'm' THEN 'materialized view ' WHEN item.relkind = 'S' THEN 'sequence '
                WHEN item.oid IN (SELECT relation FROM howdah.foreign_table) THEN 'foreign table ' ELSE 'table ' END, item.relname);
        END IF;
        CONTINUE WHEN item.relkind <> 'v';
        SELECT howdah.denied(howdah.needs(ev_action::text),
            CASE WHEN howdah.is_invokers(item.reloptions) THEN current_user ELSE pg_get_userbyid(item.relowner) END,
            (item.own | item.inherited) & 13 & ~coalesce((
                SELECT bit_or((tgtype & 4) / 4 | (tgtype & 16) / 4 | tgtype & 8) FROM pg_trigger WHERE tgrelid = item.oid AND tgtype & 64 > 0), 0),
            locks OR item.own & 4 > 0 AND item.part[5] = '')
        INTO denied FROM pg_rewrite WHERE ev_class = item.oid AND ev_type = '1';
        IF denied IS NOT NULL THEN
            RETURN denied;
        END IF;
    END LOOP;
    RETURN (
        SELECT CASE prokind WHEN 'a' THEN 'aggregate ' ELSE 'function ' END || proname
        FROM regexp_matches(needs, ':(?:funcid|opfuncid|aggfnoid|winfnoid) (\d+)', 'g') part JOIN pg_proc ON oid = part[1]::oid
        WHERE oid >= 16384 AND NOT has_function_privilege(oid, 'EXECUTE') LIMIT 1);
END $$;

-- The roles whose code an object brings in: that of its functions, its operators and its types' checks. Superusers and the
-- tokens are trusted. A function that may read tables gives '', if it is to count as its caller's own code.
CREATE OR REPLACE FUNCTION howdah.authors(class regclass, object oid, readers_are_callers boolean) RETURNS name[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
WITH RECURSIVE used (class, object) AS (
    SELECT refclassid, refobjid FROM pg_depend WHERE (classid, objid) = ($1, $2) AND refclassid <> 'pg_class'::regclass
    UNION
    SELECT next.* FROM used, LATERAL (
        SELECT refclassid, refobjid FROM pg_depend WHERE (classid, objid) = (class, object) AND class <> 'pg_proc'::regclass
        UNION ALL SELECT 'pg_type'::regclass, atttypid FROM pg_type t JOIN pg_attribute ON attrelid = typrelid
            WHERE (t.tableoid, t.oid) = (class, object) AND atttypid >= 16384
        UNION ALL SELECT tableoid, oid FROM pg_constraint WHERE class = 'pg_type'::regclass AND contypid = object) next
    WHERE class IN ('pg_type'::regclass, 'pg_operator'::regclass, 'pg_constraint'::regclass))
SELECT ARRAY(
    SELECT DISTINCT CASE WHEN readers_are_callers AND provolatile <> 'i' THEN '' ELSE rolname END
    FROM used JOIN pg_proc p ON (p.tableoid, p.oid) = (class, object) JOIN pg_roles r ON r.oid = proowner
    WHERE NOT rolsuper AND pronamespace <> 'howdah'::regnamespace
      AND (rolname <> howdah.tokens_role() OR readers_are_callers AND provolatile <> 'i')
    UNION
    -- Its owner can add a check at any time.
    SELECT rolname FROM used JOIN pg_type t ON (t.tableoid, t.oid) = (class, object) JOIN pg_roles r ON r.oid = typowner
    WHERE typtype = 'd' AND NOT rolsuper AND rolname <> howdah.tokens_role()
    ORDER BY 1)
$$;

-- An identity column needs no privilege on its sequence.
CREATE OR REPLACE FUNCTION howdah.next_identity(sequence bigint, token uuid) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM howdah.require_token(token, 'identity ' || sequence);
    RETURN nextval(sequence::oid);
END $$;

-- Howdah's SQL calls PostgreSQL's functions, operators, types and catalogs by their bare names, and does so as other roles too.
-- So a role may not write an object that could be taken for one. Nothing uses the types in the list, but views: see howdah.lend.
CREATE OR REPLACE FUNCTION howdah.refuse_shadows() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    shadow text := (
        SELECT format('%s "%s"', kind, name) FROM (
            SELECT 'function', proname, proowner, xmin FROM pg_proc p WHERE oid >= 16384
              AND EXISTS (SELECT FROM pg_proc WHERE proname = p.proname AND oid < 16384 OFFSET 0)
            UNION ALL
            SELECT 'operator', oprname, oprowner, xmin FROM pg_operator o WHERE oid >= 16384
              AND EXISTS (SELECT FROM pg_operator WHERE oprname = o.oprname AND oid < 16384 OFFSET 0)
            UNION ALL
            SELECT 'relation or type', own.* FROM pg_type builtin, LATERAL (
                SELECT typname, typowner, xmin FROM pg_type
                WHERE typname = builtin.typname AND oid >= 16384 AND (typnamespace = pg_my_temp_schema()
                    OR typname <> ALL ('{box,circle,line,lseg,money,path,point,polygon,trigger}')) OFFSET 0) own
            WHERE builtin.typnamespace = 'pg_catalog'::regnamespace AND builtin.typname !~ '^_') shadow (kind, name, owner, writer)
        WHERE CASE WHEN NOT (SELECT rolsuper FROM pg_roles WHERE oid = owner) THEN howdah.is_own(writer) END LIMIT 1);
BEGIN
    IF shadow IS NOT NULL THEN
        RAISE feature_not_supported USING MESSAGE = format('a role cannot define %s, since PostgreSQL has one of that name', shadow),
            HINT = 'Give it another name, or define it with the admin token.';
    END IF;
END $$;

-- The reference tables that this transaction has changed, with their roots and how many rows.
CREATE OR REPLACE FUNCTION howdah.changed_references() RETURNS TABLE (changed oid, root oid, changes bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY SELECT relation::oid, coalesce(pg_partition_root(relation), relation)::oid, count(*)
    FROM howdah.reference_change WHERE transaction = pg_current_xact_id_if_assigned() GROUP BY relation;
END $$;
