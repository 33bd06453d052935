-- pg_stats describes the cluster's rows. ANALYZE reads all of so small a table, so what does not depend on placement is exact.
CREATE TYPE mood AS ENUM ('sad', 'fine', 'happy');
CREATE TABLE facts (tenant int, id int, kind text, half int, pair int, mood mood, nothing int, tags int[], span int4range, doc json)
  WITH (autovacuum_enabled = off) DISTRIBUTED BY (tenant);
CREATE INDEX doubled ON facts ((id * 2));
CREATE TABLE readings (device int, day int) PARTITION BY RANGE (day) DISTRIBUTED BY (device);
CREATE TABLE early PARTITION OF readings FOR VALUES FROM (0) TO (100) WITH (autovacuum_enabled = off);
CREATE TABLE kinds (kind text) WITH (autovacuum_enabled = off) DISTRIBUTED REPLICATED;
CREATE TABLE notes (n int) WITH (autovacuum_enabled = off);
CREATE VIEW mine AS SELECT tablename, attname, inherited, null_frac, avg_width, n_distinct FROM pg_stats WHERE schemaname = '${case}';
TABLE mine;

INSERT INTO facts SELECT g % 200, g, CASE WHEN g % 10 < 6 THEN 'a "b"' WHEN g % 10 < 9 THEN 'c,d' ELSE 'eeeeee' END, CASE WHEN g % 2 = 0 THEN g END, g / 2,
  (enum_range(NULL::mood))[1 + g % 7 / 3], NULL, ARRAY[g % 3], int4range(g, g + 5), '{}' FROM generate_series(1, 4000) g;
INSERT INTO readings SELECT d, n FROM generate_series(1, 20) d, generate_series(0, 29) n;
INSERT INTO kinds VALUES ('a'), ('a'), ('b');
INSERT INTO notes SELECT generate_series(1, 70);
ANALYZE facts, readings, kinds, notes;

SELECT tablename, attname, inherited, round(null_frac::numeric, 3), avg_width, round(n_distinct::numeric, 2) FROM mine WHERE attname <> 'pair';
SELECT n_distinct BETWEEN -0.65 AND -0.4 FROM mine WHERE attname = 'pair';
SELECT tablename, attname, most_common_vals::text, most_common_freqs::numeric(4, 3)[] FROM pg_stats WHERE schemaname = current_schema AND attname IN ('kind', 'mood');
SELECT cardinality(bounds), bounds[1], round(bounds[26], -2), round(bounds[51], -2), bounds[101], round(correlation)
  FROM pg_stats, LATERAL (SELECT histogram_bounds::text::int[]) h (bounds) WHERE schemaname = current_schema AND attname = 'id';
SELECT most_common_elems::text, range_empty_frac FROM pg_stats WHERE schemaname = current_schema AND attname IN ('tags', 'span');
SELECT * FROM pg_stats WHERE schemaname = current_schema AND tablename IN ('kinds', 'notes');
SELECT count(*) FROM pg_stats WHERE schemaname ~ '^howdah';
CREATE MATERIALIZED VIEW copied AS SELECT tenant, kind FROM facts DISTRIBUTED BY (tenant);
ANALYZE copied;
SELECT attname, n_distinct FROM mine WHERE tablename = 'copied';

-- These bounds are not of the type that the index stores, or no longer pass their domain's check.
CREATE DOMAIN digit AS int;
CREATE TABLE odd (tenant int, word text, digits digit[]) WITH (autovacuum_enabled = off) DISTRIBUTED BY (tenant);
CREATE INDEX hashed ON odd USING hash (lower(word));
CREATE INDEX named ON odd ((word::name));
INSERT INTO odd SELECT g % 20, 'w' || g, ARRAY[g] FROM generate_series(1, 400) g;
ANALYZE odd;
ALTER DOMAIN digit ADD CHECK (VALUE < 10) NOT VALID;
SELECT tablename, attname, histogram_bounds IS NULL FROM pg_stats WHERE schemaname = current_schema AND tablename IN ('odd', 'hashed', 'named');
ALTER TABLE odd ALTER tenant SET (n_distinct = 7);
ANALYZE odd;
SELECT attname, n_distinct FROM mine WHERE tablename = 'odd';
-- Statistics outlive their rows.
TRUNCATE odd;
SELECT attname, n_distinct FROM mine WHERE tablename = 'odd';
INSERT INTO odd SELECT 1, 'same' FROM generate_series(1, 50);
ANALYZE odd;
SELECT attname, null_frac, n_distinct, histogram_bounds FROM pg_stats WHERE schemaname = current_schema AND tablename = 'odd';

-- A role sees only the columns that it may read, and none of a table that is filtered for it.
CREATE ROLE @app;
GRANT SELECT (id) ON facts TO @app;
@app: SELECT tablename, attname FROM pg_stats WHERE schemaname = '${case}';
ALTER TABLE facts ENABLE ROW LEVEL SECURITY;
@app: SELECT tablename, attname FROM pg_stats WHERE schemaname = '${case}';
