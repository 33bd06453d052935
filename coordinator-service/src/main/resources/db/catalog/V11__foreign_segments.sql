-- Foreign servers, their logins, and the tables that are read from them. Options are JSON objects of strings.

ALTER TABLE howdah.placement
    DROP CONSTRAINT placement_kind_check,
    DROP CONSTRAINT placement_check,
    ADD CHECK (kind IN ('hashed', 'random', 'reference', 'foreign')),
    ADD CHECK ((colocation_group IS NULL) = (kind IN ('reference', 'foreign')) AND (key_column IS NOT NULL) = (kind = 'hashed'));

CREATE TABLE howdah.foreign_server (
    name text PRIMARY KEY,
    options jsonb NOT NULL
);

-- Its password option is encrypted, with a key that is not in any database.
CREATE TABLE howdah.user_mapping (
    server text NOT NULL REFERENCES howdah.foreign_server ON UPDATE CASCADE ON DELETE CASCADE,
    -- For PUBLIC, or else for the one role that users' SQL runs as.
    is_public boolean NOT NULL,
    options jsonb NOT NULL,
    PRIMARY KEY (server, is_public)
);

CREATE TABLE howdah.foreign_table (
    relation regclass PRIMARY KEY REFERENCES howdah.placement ON DELETE CASCADE,
    server text NOT NULL REFERENCES howdah.foreign_server ON UPDATE CASCADE,
    options jsonb NOT NULL,
    -- The names that it was created under. Anyone may rename a schema, and that must not change what is read.
    schema_name text NOT NULL,
    table_name text NOT NULL
);

-- The columns as the admin last declared them. One that got onto the shell in another way is not read.
CREATE TABLE howdah.foreign_column (
    relation regclass NOT NULL REFERENCES howdah.foreign_table ON DELETE CASCADE,
    number smallint NOT NULL,
    name text NOT NULL,
    options jsonb NOT NULL,
    PRIMARY KEY (relation, number)
);

CREATE TABLE howdah.foreign_segment (
    relation regclass NOT NULL REFERENCES howdah.foreign_table ON DELETE CASCADE,
    server text NOT NULL REFERENCES howdah.foreign_server ON UPDATE CASCADE ON DELETE CASCADE,
    options jsonb NOT NULL,
    PRIMARY KEY (relation, server)
);

-- What each foreign table reads: its segments or, while it has none, its own server.
CREATE VIEW howdah.foreign_source AS
SELECT t.relation, coalesce(s.server, t.server) AS server,
    coalesce(s.options ->> 'schema_name', t.options ->> 'schema_name', t.schema_name) AS schema_name,
    coalesce(s.options ->> 'table_name', t.options ->> 'table_name', t.table_name) AS table_name,
    s.server IS NOT NULL AS added
FROM howdah.foreign_table t LEFT JOIN howdah.foreign_segment s ON s.relation = t.relation;

GRANT SELECT ON howdah.foreign_server, howdah.foreign_table, howdah.foreign_column, howdah.foreign_segment,
    howdah.foreign_source TO ${user_role};

-- Lets a coordinator read the mappings inside a user's transaction. Users cannot read the key.
CREATE FUNCTION howdah.user_mappings(key uuid) RETURNS SETOF howdah.user_mapping
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT m.* FROM howdah.user_mapping m WHERE EXISTS (SELECT FROM howdah.identity i WHERE i.key = user_mappings.key);
END;
