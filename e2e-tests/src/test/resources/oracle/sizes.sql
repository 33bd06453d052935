-- Sizes and statistics are the cluster's. Each server rounds up to whole pages, so sizes are compared loosely.
CREATE TABLE items (id int PRIMARY KEY, pad text, big text) WITH (autovacuum_enabled = off) DISTRIBUTED BY (id);
CREATE TABLE "Odd main" (n int) WITH (autovacuum_enabled = off) DISTRIBUTED RANDOMLY;
CREATE TABLE kinds (kind int PRIMARY KEY) WITH (autovacuum_enabled = off) DISTRIBUTED REPLICATED;
CREATE TABLE notes (n int) WITH (autovacuum_enabled = off);
CREATE TABLE readings (device int, day int, PRIMARY KEY (device, day)) PARTITION BY RANGE (day) DISTRIBUTED BY (device);
CREATE TABLE early PARTITION OF readings FOR VALUES FROM (0) TO (10) WITH (autovacuum_enabled = off);
CREATE TABLE late PARTITION OF readings FOR VALUES FROM (10) TO (100) WITH (autovacuum_enabled = off);
CREATE VIEW mine AS SELECT * FROM pg_class WHERE relnamespace = '${case}'::regnamespace;
SELECT relname, reltuples, relpages, pg_relation_size(oid) FROM mine WHERE relkind IN ('r', 'p');

INSERT INTO items SELECT g, repeat('x', 500) FROM generate_series(1, 20000) g;
INSERT INTO items SELECT -g, '', (SELECT string_agg(md5(g || '.' || i), '') FROM generate_series(1, 1000) i) FROM generate_series(1, 32) g;
INSERT INTO "Odd main" SELECT generate_series(1, 300);
INSERT INTO kinds SELECT generate_series(1, 50);
INSERT INTO notes SELECT generate_series(1, 70);
INSERT INTO readings SELECT d, n FROM generate_series(1, 20) d, generate_series(0, 29) n;
VACUUM ANALYZE items, "Odd main", kinds, notes, readings;

-- pg_class
SELECT relname, reltuples, sign(relpages), relallvisible > 0 FROM mine WHERE relkind <> 'v';
SELECT reltuples::bigint, round(relpages, -2), relpages * 8192 = pg_relation_size(oid) FROM pg_catalog.pg_class WHERE oid = 'items'::regclass;
SELECT relname FROM mine WHERE reltuples > 250 AND relkind = 'r' ORDER BY reltuples DESC;
SELECT relkind, sum(reltuples) FROM mine WHERE relkind IN ('r', 'p') GROUP BY relkind HAVING max(reltuples) > 0;
SELECT c.reltuples, count(*) FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE c.oid = 'items'::regclass GROUP BY c.oid;
SELECT to_jsonb(c) -> 'reltuples', (c).reltuples, c.xmin IS NOT NULL FROM pg_class c WHERE oid = 'items'::regclass;
SELECT c IS NULL, c.reltuples FROM (VALUES (0::oid), ('early'::regclass)) v (o) LEFT JOIN pg_class c ON c.oid = o;
SELECT k FROM pg_class c (a, b, c, d, e, f, g, h, i, j, k) WHERE a = 'late'::regclass;
SELECT (SELECT reltuples FROM pg_class WHERE oid = relid) FROM pg_partition_tree('readings');
SELECT count(*) FROM pg_class a JOIN pg_class b USING (reltuples) WHERE a.oid = 'items'::regclass AND b.oid = 'items_pkey'::regclass AND reltuples > 0;
WITH c AS MATERIALIZED (TABLE pg_class) SELECT reltuples FROM c WHERE oid = 'items'::regclass UNION ALL SELECT 1;
-- stats: workers == 0
SELECT relname FROM mine;

-- The size functions.
SELECT round(pg_relation_size('items'), -6), round(pg_table_size('items'), -6), pg_indexes_size('items') BETWEEN 400000 AND 900000;
SELECT pg_total_relation_size('items') = pg_table_size('items') + pg_indexes_size('items'), pg_indexes_size('items') = pg_relation_size('items_pkey');
SELECT pg_relation_size('items', 'main') = pg_relation_size('items'), pg_relation_size('"Odd main"', 'main') > 0;
SELECT fork, pg_relation_size('items', fork) > 0 FROM unnest('{main,fsm,vm,init}'::text[]) fork;
SELECT pg_relation_size('items', 'spoon');
SELECT round(pg_relation_size(reltoastrelid), -6), pg_indexes_size(reltoastrelid) > 8192 FROM mine WHERE relname = 'items';
SELECT relname, pg_relation_size(oid) > 0, pg_total_relation_size(oid) > pg_table_size(oid) FROM mine;
SELECT pg_total_relation_size('kinds'), pg_total_relation_size('notes'), pg_table_size(0), pg_table_size(NULL);
SELECT sum(pg_relation_size(relid)) > 0, pg_relation_size('readings') FROM pg_partition_tree('readings');
SELECT table_name FROM information_schema.tables WHERE table_schema = current_schema
  ORDER BY pg_total_relation_size(format('%I.%I', table_schema, table_name)) DESC LIMIT 1;
SELECT size > 1e7 FROM pg_table_size('items') size;
SELECT name, CASE WHEN to_regclass(name) IS NOT NULL THEN pg_table_size(name) > 1e7 END FROM (VALUES ('items'), ('missing')) v (name);
PREPARE size_of (regclass) AS SELECT pg_table_size($1) > 1e7;
EXECUTE size_of('items');
EXECUTE size_of('notes');
CREATE SEQUENCE calls;
SELECT pg_table_size(CASE WHEN nextval('calls') > 0 THEN 'items'::regclass END) > 1e7;
SELECT currval('calls');
SELECT pg_database_size(current_database()) > pg_total_relation_size('items'), pg_tablespace_size('pg_default') > pg_total_relation_size('items');
SELECT pg_database_size(oid) > pg_total_relation_size('items') FROM pg_database WHERE datname = current_database();

-- The statistics views.
SELECT relname, n_live_tup > 0, analyze_count, vacuum_count, last_analyze IS NULL FROM pg_stat_user_tables
  WHERE schemaname = current_schema AND relname <> 'readings';
SELECT count(*) FROM pg_stat_user_indexes JOIN pg_statio_user_indexes USING (indexrelid) WHERE indexrelid = 'items_pkey'::regclass AND idx_scan >= 0 AND idx_blks_hit >= 0;

-- Beside distributed tables, in writes, and in what stores a query.
SELECT count(*), pg_table_size('items') > 1e7 FROM items;
SELECT count(*) FROM items WHERE id > (SELECT reltuples / 2 FROM pg_class WHERE oid = 'items'::regclass);
SELECT id, pg_table_size(tableoid) > 1e7 FROM items WHERE id = 7;
INSERT INTO notes SELECT reltuples FROM mine WHERE relname = 'items' RETURNING n;
UPDATE notes SET n = -1 WHERE n = 1 AND pg_table_size('items') > 1e7 RETURNING n, pg_relation_size('early') > 0;
WITH gone AS (DELETE FROM notes WHERE n = 2 AND pg_table_size('items') > 1e7 RETURNING n) TABLE gone;
INSERT INTO "Odd main" VALUES (sign(pg_relation_size('early'))) RETURNING n;
CREATE TABLE counts AS SELECT relname, reltuples FROM mine WHERE relkind = 'p';
TABLE counts;
CREATE MATERIALIZED VIEW large AS SELECT relname FROM mine WHERE pg_table_size(oid) > 1e7;
TABLE large;

-- A transaction sees its own changes.
BEGIN;
DECLARE estimates CURSOR FOR SELECT reltuples FROM mine WHERE relname = 'items';
FETCH estimates;
CLOSE estimates;
TRUNCATE "Odd main";
CREATE TABLE fresh AS SELECT generate_series(1, 100) AS n DISTRIBUTED BY (n);
ANALYZE fresh;
SELECT pg_relation_size('"Odd main"'), pg_relation_size('fresh') > 0, reltuples FROM mine WHERE relname = 'fresh';
ROLLBACK;
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
SELECT reltuples, pg_relation_size(oid) > 0 FROM mine WHERE relname = 'late';
COMMIT;
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT reltuples, pg_relation_size(oid) > 0 FROM mine WHERE relname = 'late';
COMMIT;

-- A locked table holds up only those who ask for its size.
1: BEGIN;
1: LOCK items;
SELECT pg_relation_size('early') > 0, reltuples FROM mine WHERE relname = 'items';
SELECT pg_relation_size(oid) > 0 FROM mine WHERE relname = 'early';
2&: SELECT pg_relation_size('items') > 0;
1: COMMIT;
2<: ;
