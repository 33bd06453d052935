-- Foreign servers and their logins.

-- Lets a coordinator read the mappings inside a user's transaction. The role of one for PUBLIC is 0.
CREATE OR REPLACE FUNCTION howdah.user_mappings(key uuid) RETURNS SETOF howdah.user_mapping
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM howdah.require_token(key, 'mappings');
    RETURN QUERY TABLE howdah.user_mapping;
END $$;
