-- What lets Howdah act as the system role.

-- Lets a coordinator change Howdah's metadata inside a user's transaction. Users cannot read the key.
CREATE OR REPLACE FUNCTION howdah.as_system(key uuid, statement text, arguments text[]) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    affected bigint;
BEGIN
    IF NOT EXISTS (SELECT FROM howdah.identity i WHERE i.key = as_system.key) THEN
        RAISE insufficient_privilege USING MESSAGE = 'permission denied for function as_system';
    END IF;
    EXECUTE statement USING arguments[1], arguments[2], arguments[3], arguments[4], arguments[5], arguments[6];
    GET DIAGNOSTICS affected = ROW_COUNT;
    RETURN affected;
END $$;
