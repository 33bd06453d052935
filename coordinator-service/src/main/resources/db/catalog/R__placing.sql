-- Users cannot write howdah.reference_change, nor name a trigger as Howdah does. The settings make text that reads back
-- as the same value, whatever the writer has set.
CREATE OR REPLACE FUNCTION howdah.capture_change() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET extra_float_digits = 3 SET IntervalStyle = postgres SET DateStyle = ISO AS $$
BEGIN
    IF TG_NAME <> 'howdah_capture' THEN
        RAISE insufficient_privilege USING MESSAGE = 'permission denied for function capture_change';
    ELSIF TG_OP = 'INSERT' THEN
        INSERT INTO howdah.reference_change VALUES (pg_current_xact_id(), TG_RELID, NULL, NEW.ctid, NULL, concat(NEW));
    ELSIF TG_OP = 'UPDATE' THEN
        INSERT INTO howdah.reference_change VALUES (pg_current_xact_id(), TG_RELID, OLD.ctid, NEW.ctid, concat(OLD), concat(NEW));
    ELSE
        INSERT INTO howdah.reference_change VALUES (pg_current_xact_id(), TG_RELID, OLD.ctid, NULL, concat(OLD), NULL);
    END IF;
    RETURN NULL;
END $$;

-- The placing functions only take down what is asked, so that PostgreSQL resolves their arguments. When the statement
-- has ended, the coordinator does the work.
CREATE OR REPLACE FUNCTION howdah.request(function text, target oid, VARIADIC arguments text[] DEFAULT '{}') RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    requests text := current_setting('howdah.requests', true);
BEGIN
    IF coalesce(requests, '') = '' THEN
        PERFORM howdah.refuse(format('%s() can only be called by a SELECT of its own', function),
            'Call it outside any function, view or DO block.');
    ELSIF target IS NULL OR array_position(arguments, NULL) IS NOT NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = format('an argument of %s() is NULL', function);
    END IF;
    PERFORM set_config('howdah.requests', (requests::jsonb || jsonb_build_array(ARRAY[function, target::text] || arguments))::text, true);
END $$;

CREATE OR REPLACE FUNCTION howdah.body_digest(function regprocedure) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT md5(concat(prosrc, prosqlbody)) FROM pg_proc WHERE oid = function);

CREATE OR REPLACE FUNCTION howdah.create_distributed_table(
    table_name regclass, distribution_column text, colocate_with text DEFAULT 'default', shard_count integer DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM howdah.request('create_distributed_table', table_name, distribution_column, colocate_with, pg_catalog.concat(shard_count));
END $$;

CREATE OR REPLACE FUNCTION howdah.create_reference_table(table_name regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM howdah.request('create_reference_table', table_name);
END $$;

CREATE OR REPLACE FUNCTION howdah.undistribute_table(table_name regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM howdah.request('undistribute_table', table_name);
END $$;

CREATE OR REPLACE FUNCTION howdah.declare_shard_local(function_name regprocedure) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM howdah.request('declare_shard_local', function_name);
END $$;
-- The placing functions' text arguments, as they come from a column or a parameter.
CREATE OR REPLACE FUNCTION howdah.declare_shard_local(function_name text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM howdah.declare_shard_local(function_name::regprocedure);
END $$;
