-- What the catalog needs to place tables and to keep the copies of reference tables equal.

CREATE UNIQUE INDEX one_default_group ON howdah.colocation_group (key_type, cardinality(owners)) WHERE is_default;

-- Each table that is not local, partitions included.
CREATE VIEW howdah.placed_table AS
SELECT c.oid AS relation, p.relation::oid AS root, p.kind, p.colocation_group, key.attname AS key_name, own.attnum AS key_column
FROM pg_class c
JOIN howdah.placement p ON p.relation::oid = CASE WHEN c.relispartition THEN pg_partition_root(c.oid)::oid ELSE c.oid END
LEFT JOIN pg_attribute key ON key.attrelid = p.relation AND key.attnum = p.key_column AND NOT key.attisdropped
LEFT JOIN pg_attribute own ON own.attrelid = c.oid AND own.attname = key.attname
WHERE c.relkind IN ('r', 'p');

-- Functions that touch only rows with the key of the row that they were called for.
CREATE TABLE howdah.shard_local (
    function regprocedure PRIMARY KEY,
    -- Of the body that was declared. A new body needs a new declaration.
    digest text NOT NULL
);

CREATE FUNCTION howdah.body_digest(function regprocedure) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT md5(concat(prosrc, prosqlbody)) FROM pg_proc WHERE oid = function);

GRANT SELECT ON howdah.placed_table, howdah.shard_local TO ${user_role};

-- Changes to reference tables that the workers still lack. The transaction that adds a row here also deletes it.
CREATE UNLOGGED TABLE howdah.reference_change (
    transaction xid8 NOT NULL,
    relation regclass NOT NULL,
    old_tuple tid,
    new_tuple tid,
    old_row text,
    new_row text
) WITH (autovacuum_vacuum_threshold = 1000, autovacuum_vacuum_scale_factor = 0);
CREATE INDEX ON howdah.reference_change (transaction, relation, old_tuple);
GRANT SELECT, INSERT, DELETE ON howdah.reference_change TO ${user_role};

-- The settings make text that reads back as the same value, whatever the writer has set.
CREATE FUNCTION howdah.capture_change() RETURNS trigger LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET extra_float_digits = 3 SET IntervalStyle = postgres SET DateStyle = ISO AS $$
BEGIN
    IF TG_OP = 'INSERT' THEN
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
CREATE FUNCTION howdah.request(function text, target oid, VARIADIC arguments text[] DEFAULT '{}') RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    requests text := current_setting('howdah.requests', true);
BEGIN
    IF coalesce(requests, '') = '' THEN
        RAISE feature_not_supported USING
            MESSAGE = format('%s() can only be called by a SELECT of its own', function),
            HINT = 'Call it outside any function, view or DO block.';
    ELSIF target IS NULL OR array_position(arguments, NULL) IS NOT NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = format('an argument of %s() is NULL', function);
    END IF;
    PERFORM set_config('howdah.requests', (requests::jsonb || jsonb_build_array(ARRAY[function, target::text] || arguments))::text, true);
END $$;

CREATE FUNCTION howdah.create_distributed_table(
    table_name regclass, distribution_column text, colocate_with text DEFAULT 'default', shard_count integer DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM howdah.request('create_distributed_table', table_name, distribution_column, colocate_with, pg_catalog.concat(shard_count));
END $$;

CREATE FUNCTION howdah.create_reference_table(table_name regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM howdah.request('create_reference_table', table_name);
END $$;

CREATE FUNCTION howdah.undistribute_table(table_name regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM howdah.request('undistribute_table', table_name);
END $$;

CREATE FUNCTION howdah.declare_shard_local(function_name regprocedure) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM howdah.request('declare_shard_local', function_name);
END $$;

-- The placing functions' text arguments, as they come from a column or a parameter.
CREATE FUNCTION howdah.declare_shard_local(function_name text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM howdah.declare_shard_local(function_name::regprocedure);
END $$;
