-- The system views of what a session keeps on its coordinator.

-- No plan belongs to one statement, so none is counted.
CREATE OR REPLACE FUNCTION howdah.pg_prepared_statements(own jsonb) RETURNS SETOF pg_catalog.pg_prepared_statements
LANGUAGE sql ROWS 10
BEGIN ATOMIC
    SELECT name, statement, at, parameters::regtype[], nullif(results, '{}')::regtype[], sql, NULL::bigint, NULL::bigint
    FROM jsonb_to_recordset(own) s (name text, statement text, at timestamptz, parameters integer[], results integer[], sql boolean);
END;

-- Those that tasks are read through are left out.
CREATE OR REPLACE FUNCTION howdah.pg_cursors(own jsonb) RETURNS SETOF pg_catalog.pg_cursors LANGUAGE sql ROWS 10
BEGIN ATOMIC
    SELECT * FROM pg_catalog.pg_cursors WHERE name !~ '^(howdah_.*)?$' AND (name !~ '^C_[0-9]+$' OR statement ~ '^DECLARE')
    UNION ALL
    SELECT * FROM jsonb_to_recordset(own)
        c (name text, statement text, holdable boolean, "binary" boolean, scrolls boolean, at timestamptz);
END;
