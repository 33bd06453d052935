-- Foreign servers and their logins.

-- Lets a coordinator read the mappings inside a user's transaction. Users cannot read the key.
CREATE OR REPLACE FUNCTION howdah.user_mappings(key uuid) RETURNS SETOF howdah.user_mapping
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT m.* FROM howdah.user_mapping m WHERE EXISTS (SELECT FROM howdah.identity i WHERE i.key = user_mappings.key);
END;
