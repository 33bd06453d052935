-- What statements have cost. Only the coordinators know, so a statement that names one of these views gets the function of
-- the same name instead, with the rows as its argument. The views are on every server so that users' views can name them.

CREATE OR REPLACE FUNCTION howdah.refuse_usage() RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RAISE feature_not_supported USING MESSAGE = 'statistics of statements and tenants cannot be read here',
        HINT = 'Read the view in a statement of its own, outside any function or DO block.';
END $$;

CREATE OR REPLACE VIEW howdah.stat_statements AS
SELECT NULL::text AS id, NULL::text AS statement, NULL::text AS role,
    NULL::bigint AS calls, NULL::bigint AS errors, NULL::float8 AS total_ms, NULL::float8 AS mean_ms, NULL::float8 AS max_ms,
    NULL::bigint AS rows, NULL::bigint AS bytes_moved, NULL::jsonb AS plans, NULL::timestamptz AS since
WHERE howdah.refuse_usage();

CREATE OR REPLACE VIEW howdah.stat_tenants AS
SELECT NULL::integer AS colocation_group, NULL::text AS key, NULL::text AS worker, NULL::text[] AS tables,
    NULL::bigint AS calls, NULL::bigint AS errors, NULL::float8 AS total_ms, NULL::float8 AS mean_ms, NULL::float8 AS max_ms,
    NULL::bigint AS rows, NULL::bigint AS bytes_moved, NULL::jsonb AS plans, NULL::timestamptz AS since
WHERE howdah.refuse_usage();

GRANT SELECT ON howdah.stat_statements, howdah.stat_tenants TO PUBLIC;

-- An item of the API, with the views' names for its members.
CREATE OR REPLACE FUNCTION howdah.usage_columns(item jsonb) RETURNS jsonb LANGUAGE sql STABLE
RETURN item || jsonb_build_object(
    'colocation_group', item -> 'group', 'total_ms', item -> 'totalMs', 'mean_ms', item -> 'meanMs', 'max_ms', item -> 'maxMs',
    'bytes_moved', item -> 'bytesMoved');

CREATE OR REPLACE FUNCTION howdah.stat_statements(items jsonb) RETURNS SETOF howdah.stat_statements LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT shown.* FROM jsonb_array_elements(items) item, jsonb_populate_record(NULL::howdah.stat_statements, howdah.usage_columns(item)) shown;
END;

CREATE OR REPLACE FUNCTION howdah.stat_tenants(items jsonb) RETURNS SETOF howdah.stat_tenants LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT shown.* FROM jsonb_array_elements(items) item, jsonb_populate_record(NULL::howdah.stat_tenants, howdah.usage_columns(item)) shown;
END;
