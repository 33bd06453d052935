GRANT SELECT ON howdah.colocation_group, howdah.placement, howdah.restriction, howdah.placed_table, howdah.shard_local,
    howdah.row_security, howdah.stepped_write, howdah.stale_restrictions, howdah.foreign_server,
    howdah.foreign_table, howdah.foreign_column, howdah.foreign_segment, howdah.foreign_source TO PUBLIC;
GRANT SELECT (id, state) ON howdah.worker TO PUBLIC;

-- A change has whole rows, which its maker may not be allowed to read.
CREATE VIEW howdah.owned_change WITH (security_barrier) AS SELECT * FROM howdah.reference_change
WHERE pg_catalog.pg_has_role((SELECT relowner FROM pg_catalog.pg_class WHERE oid = relation), 'USAGE');
GRANT SELECT ON howdah.owned_change TO PUBLIC;

-- Those of a role's options that the servers must not have: they would let its clients in, or act on Howdah's pooled connections.
CREATE TABLE howdah.login (
    role oid PRIMARY KEY,
    verifier text,
    valid_until timestamptz,
    connection_limit integer NOT NULL DEFAULT -1,
    creates_databases boolean NOT NULL DEFAULT false,
    settings jsonb NOT NULL DEFAULT '{}');
GRANT SELECT (role, valid_until, connection_limit, creates_databases, settings) ON howdah.login TO PUBLIC;

CREATE TABLE howdah.role_token (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    role oid NOT NULL REFERENCES howdah.login ON DELETE CASCADE,
    digest text NOT NULL UNIQUE,
    note text NOT NULL,
    issued_at timestamptz NOT NULL DEFAULT now());

-- An operation may now be refused only to the roles that a table's policies apply to.
ALTER TABLE howdah.restriction DROP CONSTRAINT restriction_operation_check;
