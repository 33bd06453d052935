-- The materialized views whose rows are in a table of Howdah's. PostgreSQL's own view then stays unpopulated.
CREATE TABLE howdah.placed_view (
    view oid PRIMARY KEY,
    storage oid NOT NULL UNIQUE,
    populated boolean NOT NULL,
    -- How often it has been refreshed without CONCURRENTLY.
    rewrites bigint NOT NULL DEFAULT 0
);
GRANT SELECT ON howdah.placed_view TO PUBLIC;
