-- The users' roles, and how a connection that is logged in as one of them does work as another.
-- Other files use it, and run after it by their names.

-- The role of the two tokens.
CREATE OR REPLACE FUNCTION howdah.tokens_role() RETURNS name LANGUAGE sql STABLE PARALLEL SAFE
RETURN pg_get_userbyid('${user_role}'::text::regrole);

-- A role's name, if Howdah can act as it; or else ''.
CREATE OR REPLACE FUNCTION howdah.actor(role oid) RETURNS name LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN pg_has_role(howdah.tokens_role(), role, 'SET') THEN pg_get_userbyid(role) ELSE '' END;

-- Those that were created through Howdah, and so are on every server.
CREATE OR REPLACE VIEW howdah.cluster_role AS
SELECT oid, rolname FROM pg_roles
WHERE oid IN (SELECT member FROM pg_auth_members WHERE roleid = to_regrole('howdah_roles') AND NOT admin_option);
GRANT SELECT ON howdah.cluster_role TO PUBLIC;

-- A token serves one purpose, and does not give the key away.
CREATE OR REPLACE FUNCTION howdah.token(key uuid, purpose text) RETURNS uuid LANGUAGE sql STABLE
RETURN left(encode(sha256(convert_to(key::text || ' ' || purpose, 'UTF8')), 'hex'), 32)::uuid;

CREATE OR REPLACE FUNCTION howdah.require_token(token uuid, purpose text) RETURNS void
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM howdah.identity WHERE token = howdah.token(key, purpose)) THEN
        RAISE insufficient_privilege USING MESSAGE = 'permission denied for a function of Howdah''s own';
    END IF;
END $$;

-- The next two are called by a pair of SECURITY DEFINER functions that each role owns. They keep the session's search path.

-- Runs a statement to its end. Returns its row count, or else NULL and its rows in the cursor `result`. A NULL statement is
-- that of a cursor which is open as `result` and "_source". With `types`, it has parameters. If it then has no `arguments`,
-- the cursor only has its columns, and the setting howdah.parameter_types the rest.
CREATE OR REPLACE FUNCTION howdah.act(token uuid, statement text, types oid[], arguments text, result refcursor) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    source refcursor := result::text || '_source';
    counted bigint := 0;
    runs boolean := types IS NULL OR arguments IS NOT NULL;
BEGIN
    PERFORM howdah.require_token(token, 'role ' || current_user::text);
    IF types IS NOT NULL THEN
        BEGIN
            DEALLOCATE howdah_acting;
        EXCEPTION WHEN invalid_sql_statement_name THEN
            NULL;
        END;
        EXECUTE concat('PREPARE howdah_acting ', '(' || (
            SELECT string_agg(CASE type WHEN 0 THEN 'unknown' ELSE format_type(type, -1) END, ', ') FROM unnest(types) type) || ')',
            ' AS ', statement);
        IF NOT runs THEN
            types := parameter_types FROM pg_prepared_statements WHERE name = 'howdah_acting';
            PERFORM set_config('howdah.parameter_types', types::text, true);
            arguments := (SELECT '(' || string_agg('NULL', ', ') || ')' FROM unnest(types));
        END IF;
        statement := concat('EXECUTE howdah_acting ', arguments);
    END IF;
    -- A cursor over one of these, or over a FETCH, takes all of its rows at its first move, and so while the rights last.
    IF statement ~ '^(INSERT|UPDATE|DELETE|MERGE|EXECUTE) ' THEN
        source := result;
    END IF;
    IF statement IS NOT NULL THEN
        BEGIN
            OPEN source NO SCROLL FOR EXECUTE statement;
        EXCEPTION WHEN invalid_cursor_definition THEN
            IF runs THEN
                EXECUTE statement;
                GET DIAGNOSTICS counted = ROW_COUNT;
            END IF;
            RETURN counted;
        END;
    END IF;
    -- The source must stay open for as long as the result: PostgreSQL crashes if it describes a FETCH from a closed cursor.
    IF source::text <> result::text THEN
        OPEN result NO SCROLL FOR EXECUTE 'FETCH ALL FROM ' || quote_ident(source::text);
    END IF;
    IF runs THEN
        MOVE FORWARD 0 FROM result;
    END IF;
    -- To describe the result, PostgreSQL would analyse the statement again, and as whoever fetches.
    IF types IS NOT NULL THEN
        DEALLOCATE howdah_acting;
        PREPARE howdah_acting AS SELECT;
    END IF;
    RETURN NULL;
END $$;

-- Opens a cursor at its caller's snapshot. PostgreSQL checks privileges and picks policies now, and evaluates expressions
-- as whoever fetches, just as it does for a view.
CREATE OR REPLACE FUNCTION howdah.lend(token uuid, query text, result refcursor) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM howdah.require_token(token, 'role ' || current_user::text);
    IF array_position(current_schemas(true), 'pg_catalog') > 1 + (pg_my_temp_schema() <> 0)::integer THEN
        RAISE feature_not_supported USING MESSAGE = 'another role''s view cannot be read while a schema comes before pg_catalog',
            HINT = 'Leave pg_catalog out of search_path.';
    END IF;
    OPEN result NO SCROLL FOR EXECUTE query;
    RETURN true;
END $$;

-- The name of a role's own function for `act` or `lend`.
CREATE OR REPLACE FUNCTION howdah.deputy(verb text, role name) RETURNS name LANGUAGE sql IMMUTABLE
RETURN verb || '_' || left(encode(sha256(textsend(role)), 'hex'), 32);

-- A role that is given an object needs CREATE on its schema, unless a superuser gives it. This lists those where it lacks that.
CREATE OR REPLACE FUNCTION howdah.closed_schemas(schemas name[], role name) RETURNS text LANGUAGE sql STABLE
RETURN (
    SELECT string_agg(quote_ident(nspname), ', ') FROM pg_namespace n, pg_roles r
    WHERE rolname = role AND nspname = ANY (schemas) AND pg_has_role(nspowner, 'USAGE') AND NOT has_schema_privilege(r.oid, n.oid, 'CREATE'));

-- Runs a statement that gives objects in these schemas to a role.
CREATE OR REPLACE FUNCTION howdah.hand_over(statement text, schemas name[], role name) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    lacking text := howdah.closed_schemas(schemas, role);
BEGIN
    IF lacking IS NOT NULL THEN
        EXECUTE format('GRANT CREATE ON SCHEMA %s TO %I', lacking, role);
    END IF;
    EXECUTE statement;
    IF lacking IS NOT NULL THEN
        EXECUTE format('REVOKE CREATE ON SCHEMA %s FROM %I', lacking, role);
    END IF;
END $$;

-- The rest is for the system role.

-- Answers a query for one text about all of a table's rows. Merely to plan it, PostgreSQL calls the functions in the table's indexes,
-- statistics and partition key. So it runs as the table's owner, and whatever it has changed is then undone.
CREATE OR REPLACE FUNCTION howdah.ask_as_owner(relation regclass, query text) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    owner name;
    hindered boolean;
    window_name name := 'asked_' || pg_backend_pid();
    result refcursor := 'howdah_asked';
    answer text;
BEGIN
    SELECT pg_get_userbyid(relowner), (relrowsecurity AND relforcerowsecurity)
        OR NOT (has_schema_privilege(relowner, relnamespace, 'USAGE') AND has_table_privilege(relowner, oid, 'SELECT'))
    INTO owner, hindered FROM pg_class WHERE oid = relation;
    IF NOT FOUND THEN
        RAISE undefined_table USING MESSAGE = 'the table has been dropped';
    ELSIF hindered THEN
        EXECUTE format('CREATE VIEW howdah.%I AS %s', window_name, query);
        EXECUTE format('GRANT SELECT ON howdah.%I TO %I', window_name, owner);
        query := format('TABLE howdah.%I', window_name);
    END IF;
    EXECUTE format('SELECT howdah.%I(howdah.token(key, $1), $2, NULL, NULL, $3) FROM howdah.identity', howdah.deputy('act', owner))
    USING 'role ' || owner, query, result;
    FETCH result INTO answer;
    RAISE SQLSTATE 'HD006';
EXCEPTION WHEN SQLSTATE 'HD006' THEN
    RETURN answer;
END $$;
REVOKE ALL ON FUNCTION howdah.ask_as_owner FROM PUBLIC;

-- No rollback restores a prepared statement. If users' code has replaced one of a connection's, the system role would run it next.
-- So a caller of ask_as_owner on one of that role's own connections compares them, before and after.
CREATE OR REPLACE FUNCTION howdah.prepared_statements() RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT name || from_sql::text FROM pg_prepared_statements ORDER BY 1);

CREATE OR REPLACE FUNCTION howdah.hang_up_unless_prepared(expected text[]) RETURNS boolean LANGUAGE sql
RETURN CASE WHEN expected <> howdah.prepared_statements() THEN pg_terminate_backend(pg_backend_pid()) END;
REVOKE ALL ON FUNCTION howdah.hang_up_unless_prepared FROM PUBLIC;

-- Makes a new role one of the cluster's.
CREATE OR REPLACE FUNCTION howdah.enlist(role name) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF to_regrole('howdah_roles') IS NULL THEN
        CREATE ROLE howdah_roles;
        EXECUTE format('GRANT CONNECT, TEMPORARY ON DATABASE %I TO howdah_roles', current_database());
    END IF;
    IF role IS NOT NULL THEN
        EXECUTE format('GRANT howdah_roles TO %I WITH INHERIT TRUE, SET FALSE', role);
    END IF;
END $$;

-- Its errors do not have the statement, which the server would log.
CREATE OR REPLACE FUNCTION howdah.set_password(role name, verifier text) RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET lock_timeout = '5s' AS $$
BEGIN
    EXECUTE format('ALTER ROLE %I PASSWORD %L', role, verifier);
EXCEPTION WHEN OTHERS THEN
    RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM;
END $$;
REVOKE ALL ON FUNCTION howdah.set_password FROM PUBLIC;

-- So that DROP ROLE and its kin find nothing of Howdah's.
CREATE OR REPLACE FUNCTION howdah.drop_deputies(roles name[]) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    deputy regprocedure;
BEGIN
    FOR deputy IN
        SELECT oid FROM pg_proc WHERE pronamespace = 'howdah'::regnamespace
          AND proname IN (SELECT howdah.deputy(verb, role) FROM unnest(roles) role, unnest('{act,lend}'::text[]) verb)
    LOOP
        EXECUTE format('DROP FUNCTION %s', deputy);
    END LOOP;
END $$;

-- Gives a role its two functions, unless it has them.
CREATE OR REPLACE FUNCTION howdah.give_deputies(role name) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    item record;
BEGIN
    FOR item IN
        SELECT howdah.deputy(verb, role) AS name, definition
        FROM (VALUES
            ('act', '(uuid, text, oid[], text, refcursor) RETURNS bigint LANGUAGE plpgsql SECURITY DEFINER AS $b$BEGIN RETURN howdah.act($1, $2, $3, $4, $5); END$b$'),
            ('lend', '(uuid, text, refcursor) RETURNS boolean LANGUAGE plpgsql STABLE SECURITY DEFINER AS $b$BEGIN RETURN howdah.lend($1, $2, $3); END$b$')
        ) deputy (verb, definition)
        WHERE NOT EXISTS (SELECT FROM pg_proc WHERE pronamespace = 'howdah'::regnamespace AND proname = howdah.deputy(verb, role))
    LOOP
        EXECUTE format('CREATE FUNCTION howdah.%I%s', item.name, item.definition);
        PERFORM howdah.hand_over(format('ALTER FUNCTION howdah.%I OWNER TO %I', item.name, role), '{howdah}', role);
    END LOOP;
END $$;

-- The tokens' role owns tables before any other role exists.
SELECT howdah.give_deputies(howdah.tokens_role());

-- Gives the tokens' role the rights of all others, and each role its two functions.
CREATE OR REPLACE FUNCTION howdah.keep_roles() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    item record;
BEGIN
    FOR item IN
        SELECT rolname FROM howdah.cluster_role r WHERE NOT EXISTS (
            SELECT FROM pg_auth_members WHERE roleid = r.oid AND pg_get_userbyid(member) = howdah.tokens_role()
              AND pg_get_userbyid(grantor) = current_user AND inherit_option AND set_option)
    LOOP
        EXECUTE format('GRANT %I TO %I WITH INHERIT TRUE, SET TRUE', item.rolname, howdah.tokens_role());
    END LOOP;
    PERFORM howdah.give_deputies(rolname) FROM (SELECT rolname FROM howdah.cluster_role UNION ALL SELECT howdah.tokens_role()) r;
END $$;

-- Guards the view over a scratch table. IMMUTABLE, so that it is called once, and by the role that opens the statement.
CREATE OR REPLACE FUNCTION howdah.is_reader(pid integer, role name) RETURNS boolean LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF pid <> pg_backend_pid() OR role NOT IN ('', current_user) THEN
        RAISE insufficient_privilege USING MESSAGE = 'permission denied for the rows of another statement';
    END IF;
    RETURN true;
END $$;
