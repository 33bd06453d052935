-- What only the catalog has. Version numbers are shared with the migrations of every server.

INSERT INTO howdah.identity VALUES (gen_random_uuid(), 0, gen_random_uuid());

CREATE TABLE howdah.worker (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    address text NOT NULL,
    state text NOT NULL
);

CREATE TABLE howdah.colocation_group (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- The name of the key's type family.
    key_type text NOT NULL,
    -- The worker that owns each shard.
    owners integer[] NOT NULL,
    -- Whether tables with this key type and shard count join it unless told otherwise.
    is_default boolean NOT NULL
);

-- A table without a row here is local. A partition is placed as its root is.
CREATE TABLE howdah.placement (
    relation regclass PRIMARY KEY,
    kind text NOT NULL CHECK (kind IN ('hashed', 'random', 'reference')),
    colocation_group integer REFERENCES howdah.colocation_group,
    key_column smallint,
    CHECK ((colocation_group IS NULL) = (kind = 'reference') AND (key_column IS NOT NULL) = (kind = 'hashed'))
);

-- What no statement may do to a table, because a worker could not do it right. Each is refused with 0A000.
CREATE TABLE howdah.restriction (
    relation regclass NOT NULL,
    operation text NOT NULL CHECK (operation IN ('SELECT', 'INSERT', 'UPDATE', 'DELETE', 'UPDATE KEY')),
    message text NOT NULL,
    hint text NOT NULL
);
CREATE INDEX ON howdah.restriction (relation);

GRANT SELECT ON howdah.colocation_group, howdah.placement, howdah.restriction TO ${user_role};

-- Only ever locked. ANALYZE would take a lock that conflicts with the readers'.
CREATE TABLE howdah.commit_gate () WITH (autovacuum_enabled = off);

-- The commit of a row here is the decision to commit the transaction that is prepared under its gid.
CREATE TABLE howdah.commit_record (gid text PRIMARY KEY, workers integer[] NOT NULL)
WITH (autovacuum_vacuum_threshold = 1000, autovacuum_vacuum_scale_factor = 0);
