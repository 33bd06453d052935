-- Materialized views whose rows are on the workers.
CREATE ROLE @owner;
CREATE ROLE @app;
GRANT ALL ON SCHEMA ${case} TO PUBLIC;
CREATE TABLE notes (org bigint, id int, body text, PRIMARY KEY (org, id)) DISTRIBUTED BY (org);
INSERT INTO notes SELECT g % 20, g, 'note ' || g % 7 FROM generate_series(1, 400) g;

-- A colocated view moves no row.
-- stats: rowsToCoordinator == 0, rowsShuffled == 0
CREATE MATERIALIZED VIEW per_org (org, n) AS SELECT org, count(*), max(body) AS last FROM notes GROUP BY org ORDER BY 2 DISTRIBUTED BY (org);
CREATE MATERIALIZED VIEW IF NOT EXISTS per_org AS SELECT 1 AS org DISTRIBUTED BY (org);
REFRESH MATERIALIZED VIEW CONCURRENTLY per_org;
CREATE UNIQUE INDEX per_org_key ON per_org (org);
INSERT INTO notes VALUES (3, 9001, 'late'), (77, 1, 'new');
DELETE FROM notes WHERE org = 4;
TABLE per_org;
-- stats: rowsToCoordinator == 0, rowsShuffled == 0
REFRESH MATERIALIZED VIEW CONCURRENTLY per_org;
TABLE per_org;
-- stats: rowsToCoordinator == 0, rowsShuffled == 0
REFRESH MATERIALIZED VIEW per_org;
-- stats: workers == 1, tasks == 1
SELECT max(n) FROM per_org JOIN notes USING (org) WHERE org = 3;
-- stats: rowsShuffled == 0
SELECT sum(n) FROM per_org JOIN notes USING (org);
SELECT p, to_json(p) FROM ONLY per_org p WHERE org < 3;
SELECT count(*) FROM per_org TABLESAMPLE BERNOULLI (0);
BEGIN;
DELETE FROM notes WHERE org > 1;
REFRESH MATERIALIZED VIEW per_org;
TABLE per_org;
ROLLBACK;
SELECT count(*) FROM per_org;

-- It shows as any materialized view, and cannot be written.
SELECT matviewname, hasindexes, ispopulated, definition FROM pg_matviews WHERE schemaname = current_schema;
SELECT pg_get_viewdef('per_org', true), relkind, relispopulated FROM pg_class WHERE oid = 'per_org'::regclass;
SELECT indexname FROM pg_indexes WHERE schemaname IN (current_schema, 'howdah_views');
ANALYZE per_org (org);
SELECT reltuples, pg_table_size(oid) > 0, pg_relation_size('per_org_key') > 8192 FROM pg_class WHERE oid = 'per_org'::regclass;
VACUUM per_org, notes;
REINDEX TABLE per_org;
INSERT INTO per_org VALUES (1, 1, '');
INSERT INTO per_org SELECT * FROM per_org;
UPDATE per_org SET n = 0 WHERE org = 1;
DELETE FROM per_org USING notes WHERE per_org.org = notes.org;
TRUNCATE per_org;
SELECT * FROM per_org FOR UPDATE;
SELECT * FROM (SELECT * FROM per_org) s WHERE org = 1 FOR SHARE;
SELECT id FROM notes WHERE org IN (SELECT org FROM per_org WHERE n > 20) FOR UPDATE;
CREATE MATERIALIZED VIEW keyless AS SELECT 1 AS one WITH NO DATA;
-- refuse: 42703
SELECT create_distributed_table('keyless', 'two');

-- WITH NO DATA.
CREATE VIEW busy AS SELECT org FROM per_org WHERE n > 20;
CREATE FUNCTION count_of(o bigint) RETURNS bigint LANGUAGE sql STABLE AS 'SELECT n FROM per_org WHERE org = o';
SELECT org, count_of(org), count_of(5) FROM busy;
REFRESH MATERIALIZED VIEW CONCURRENTLY per_org WITH NO DATA;
REFRESH MATERIALIZED VIEW per_org WITH NO DATA;
TABLE per_org;
TABLE busy;
SELECT count_of(5);
SELECT n FROM per_org JOIN notes USING (org) WHERE org = 3;
SELECT ispopulated FROM pg_matviews WHERE schemaname = current_schema AND matviewname = 'per_org';
REFRESH MATERIALIZED VIEW CONCURRENTLY per_org;
DO $$ BEGIN REFRESH MATERIALIZED VIEW per_org; END $$;
TABLE busy;

-- Any query, on other views too, and unique indexes without the key.
CREATE MATERIALIZED VIEW per_body AS SELECT body, count(*) AS n, min(id) AS first FROM notes GROUP BY 1 WITH NO DATA DISTRIBUTED BY (body);
CREATE MATERIALIZED VIEW top AS SELECT org, n FROM per_org ORDER BY n DESC, org LIMIT 3 DISTRIBUTED REPLICATED;
CREATE MATERIALIZED VIEW strewn AS SELECT id, org FROM notes WHERE id < 30 AND org < 50 DISTRIBUTED RANDOMLY;
-- stats: rowsToCoordinator == 0
REFRESH MATERIALIZED VIEW per_body;
TABLE per_body;
TABLE top;
-- stats: workers == 1, tasks == 1
SELECT count(*) FROM top JOIN notes USING (org) WHERE notes.org = 3;
CREATE UNIQUE INDEX ON per_body (n);
CREATE UNIQUE INDEX CONCURRENTLY by_id ON strewn (id);
CREATE UNIQUE INDEX ON top (org);
INSERT INTO notes VALUES (9, 1, 'again');
REFRESH MATERIALIZED VIEW strewn;
REFRESH MATERIALIZED VIEW CONCURRENTLY strewn;
SELECT count(*) FROM strewn;
DROP INDEX by_id;
REFRESH MATERIALIZED VIEW strewn;
SELECT count(*) FROM strewn;
REFRESH MATERIALIZED VIEW per_org;
REFRESH MATERIALIZED VIEW CONCURRENTLY top;
SELECT count(*), sum(n) FROM top JOIN notes USING (org);
CREATE MATERIALIZED VIEW orgs AS SELECT org FROM notes WHERE id > 9000 DISTRIBUTED BY (org);
CREATE UNIQUE INDEX ON orgs (org);
INSERT INTO notes VALUES (3, 9002, 'later');
REFRESH MATERIALIZED VIEW CONCURRENTLY orgs;

-- The setting for batches does not reach a refresh, and a function in the query finds the old rows.
CREATE FUNCTION rounds() RETURNS bigint LANGUAGE plpgsql STABLE AS 'BEGIN RETURN 0; END';
CREATE MATERIALIZED VIEW counted AS SELECT org, count(*) OVER () AS n FROM per_org DISTRIBUTED BY (org);
CREATE MATERIALIZED VIEW again AS SELECT org, rounds() + 1 AS round FROM top DISTRIBUTED BY (org);
CREATE OR REPLACE FUNCTION rounds() RETURNS bigint LANGUAGE plpgsql STABLE AS 'BEGIN RETURN (SELECT max(round) FROM ${case}.again); END';
howdah: SET howdah.allow_unsafe_insert_select_pushdown = on;
REFRESH MATERIALIZED VIEW counted;
howdah: RESET howdah.allow_unsafe_insert_select_pushdown;
CREATE UNIQUE INDEX ON again (org);
REFRESH MATERIALIZED VIEW CONCURRENTLY again;
SELECT DISTINCT n, round FROM counted, again;

-- Placing a view keeps its rows as they are.
CREATE MATERIALIZED VIEW kept AS SELECT org, id FROM notes WHERE id < 50;
CREATE UNIQUE INDEX ON kept (org, id);
DELETE FROM notes WHERE id < 20;
howdah: SELECT create_distributed_table('kept', 'org', colocate_with => 'per_org');
-- refuse: 42P16
SELECT create_reference_table('kept');
-- stats: workers == 1
SELECT id FROM kept WHERE org = 2;
howdah: SELECT undistribute_table('kept');
-- stats: workers == 0
SELECT count(*), sum(id) FROM kept;
howdah: SELECT create_reference_table('kept');
SELECT count(*), sum(id) FROM kept;
REFRESH MATERIALIZED VIEW CONCURRENTLY kept;
SELECT count(*), sum(id) FROM kept;

-- Readers wait only for a plain refresh, and refreshes take turns.
1: BEGIN;
1: DELETE FROM notes WHERE org = 5;
1: REFRESH MATERIALIZED VIEW CONCURRENTLY per_org;
2: SELECT count(*) FROM per_org;
2&: REFRESH MATERIALIZED VIEW CONCURRENTLY per_org;
1: COMMIT;
2<: ;
1: BEGIN;
1: DELETE FROM notes WHERE org = 6;
1: REFRESH MATERIALIZED VIEW per_org;
2&: SELECT count(*) FROM per_org;
1: COMMIT;
2<: ;
2: BEGIN ISOLATION LEVEL REPEATABLE READ;
2: SELECT 1;
DELETE FROM notes WHERE org = 7;
REFRESH MATERIALIZED VIEW CONCURRENTLY per_org;
2: SELECT count(*) FROM per_org;
-- refuse: 40001
2: REFRESH MATERIALIZED VIEW per_org;
2: ROLLBACK;

-- An older snapshot cannot be shown the rows of a plain refresh, or of a view that has moved.
2: BEGIN ISOLATION LEVEL REPEATABLE READ;
2: REFRESH MATERIALIZED VIEW strewn;
2: SELECT count(*) FROM strewn;
1: BEGIN;
1: REFRESH MATERIALIZED VIEW per_org;
2&: SELECT n FROM per_org WHERE org = 3;
1: COMMIT;
-- refuse: 40001
2<: ;
2: ROLLBACK;
2: BEGIN ISOLATION LEVEL REPEATABLE READ;
2: SELECT 1;
howdah: SELECT undistribute_table('kept');
-- refuse: 40001
2: TABLE kept;
2: ROLLBACK;
-- The same with a plan that has been kept.
CREATE MATERIALIZED VIEW planned AS SELECT 1 AS n DISTRIBUTED BY (n);
2: TABLE planned;
2: BEGIN ISOLATION LEVEL REPEATABLE READ;
2: SELECT 1;
howdah: SELECT undistribute_table('planned');
-- refuse: 40001
2: TABLE planned;
2: ROLLBACK;

-- What PostgreSQL runs by itself can neither read nor refresh it.
CREATE TABLE dials (n int);
CREATE MATERIALIZED VIEW readings AS TABLE dials DISTRIBUTED REPLICATED;
CREATE FUNCTION is_read(int) RETURNS boolean LANGUAGE sql STABLE AS 'SELECT $1 IN (TABLE readings)';
CREATE FUNCTION reread() RETURNS int LANGUAGE plpgsql AS 'BEGIN REFRESH MATERIALIZED VIEW readings; RETURN 1; END';
CREATE TABLE checked (a int CHECK (is_read(a)));
CREATE TABLE stamped (a int DEFAULT reread());
INSERT INTO dials VALUES (1);
-- refuse: 0A000
INSERT INTO checked VALUES (1);
-- refuse: 0A000
INSERT INTO stamped DEFAULT VALUES;
SELECT reread();
TABLE readings;
DROP TABLE dials CASCADE;

-- Owners, grants and names.
GRANT SELECT ON notes TO @owner;
ALTER MATERIALIZED VIEW per_org OWNER TO @owner;
@app: SELECT count(*) FROM per_org;
@app: REFRESH MATERIALIZED VIEW per_org;
@owner: GRANT SELECT (org) ON per_org TO @app;
@app: SELECT count(org) FROM per_org;
@app: SELECT sum(n) FROM per_org;
@owner: GRANT SELECT, MAINTAIN ON per_org TO @app;
@owner: ALTER MATERIALIZED VIEW per_org RENAME org TO tenant;
@owner: ALTER MATERIALIZED VIEW per_org RENAME TO per_tenant;
@owner: CREATE INDEX ON per_tenant (lower(last)) WHERE tenant > 0;
@app: REFRESH MATERIALIZED VIEW CONCURRENTLY per_tenant;
@app: REFRESH MATERIALIZED VIEW per_tenant;
-- stats: workers == 1, tasks == 1
@app: SELECT * FROM per_tenant WHERE tenant = 3;
-- refuse: 42501
@app: SELECT undistribute_table('per_tenant');
-- Naming the table with its rows is no way around the view's schema.
howdah: CREATE FUNCTION may_name_rows() RETURNS boolean LANGUAGE sql
    RETURN has_table_privilege('@app', 'howdah_views.rows_' || 'per_tenant'::regclass::oid, 'SELECT');
REVOKE ALL ON SCHEMA ${case} FROM PUBLIC;
-- returns: [["f"]]
howdah: SELECT may_name_rows();
GRANT ALL ON SCHEMA ${case} TO PUBLIC;
-- returns: [["t"]]
howdah: SELECT may_name_rows();
@owner: REVOKE ALL ON per_tenant FROM @app;
@app: SELECT * FROM per_tenant WHERE tenant = 3;
@owner: CREATE MATERIALIZED VIEW own AS SELECT org, id, current_user = '@owner' AS by_owner FROM notes DISTRIBUTED BY (id);
REFRESH MATERIALIZED VIEW own;
@owner: SELECT count(*), bool_and(by_owner) FROM own;
REVOKE SELECT ON notes FROM @owner;
@owner: REFRESH MATERIALIZED VIEW own;

-- Its rows go when it does.
CREATE TYPE mood AS ENUM ('calm', 'cross');
CREATE MATERIALIZED VIEW moods AS SELECT unnest(enum_range(NULL::mood)) AS mood DISTRIBUTED BY (mood);
DROP TYPE mood CASCADE;
DROP TABLE notes;
DROP MATERIALIZED VIEW strewn;
DROP OWNED BY @owner CASCADE;
DROP TABLE notes CASCADE;
SELECT matviewname FROM pg_matviews WHERE schemaname = current_schema;
-- returns: [["0"]]
howdah: SELECT count(*) FROM howdah.placed_view WHERE view NOT IN (SELECT oid FROM pg_class);
