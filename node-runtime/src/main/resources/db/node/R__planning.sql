-- What the planner puts into statements.

-- Marks a use of a USING alias while PostgreSQL rewrites a statement.
CREATE OR REPLACE FUNCTION howdah.is_alias(alias text) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN false;

-- Raises the error that a subquery's stages met, now that its value turns out to be needed.
CREATE OR REPLACE FUNCTION howdah.rethrow(error text[]) RETURNS boolean LANGUAGE plpgsql PARALLEL SAFE AS $$
BEGIN
    RAISE USING ERRCODE = error[1], MESSAGE = error[2], DETAIL = error[3], HINT = error[4];
END $$;

-- Stands for TABLESAMPLE where its size differs from one outer row to the next.
CREATE OR REPLACE FUNCTION howdah.is_sampled(size real, repeatable boolean, seed double precision, place tid)
RETURNS boolean LANGUAGE plpgsql PARALLEL RESTRICTED SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF size IS NULL THEN
        RAISE invalid_tablesample_argument USING MESSAGE = 'TABLESAMPLE parameter cannot be null';
    ELSIF repeatable AND seed IS NULL THEN
        RAISE invalid_tablesample_repeat USING MESSAGE = 'TABLESAMPLE REPEATABLE parameter cannot be null';
    ELSIF size NOT BETWEEN 0 AND 100 THEN
        RAISE invalid_tablesample_argument USING MESSAGE = 'sample percentage must be between 0 and 100';
    END IF;
    RETURN 100 * CASE WHEN repeatable THEN (hashtidextended(place, hashfloat8(seed)) & 4294967295) / 4294967296.0 ELSE random() END < size;
END $$;
