-- Tables keep their rows through every change of placement.
CREATE TYPE tier AS ENUM ('free', 'pro', 'max');
CREATE DOMAIN handle AS varchar(20) CHECK (VALUE <> '');
CREATE TABLE "odd ""name""" (gone int, "The Key" handle, id int GENERATED ALWAYS AS IDENTITY, doc json, nums float8[],
  twice int GENERATED ALWAYS AS (id * 2) STORED, thrice int GENERATED ALWAYS AS (id * 3) VIRTUAL, raw bytea, span interval);
ALTER TABLE "odd ""name""" DROP COLUMN gone;
INSERT INTO "odd ""name""" ("The Key", doc, nums, raw, span)
  SELECT nullif(E'a\t"\\,(' || g % 50, E'a\t"\\,(7'), '{"a":  1}', ARRAY[g / 7.0, NULL], '\x00ff', '-1 day 2 hours' FROM generate_series(1, 3000) g;
CREATE VIEW odd_digest AS SELECT count(*), md5(string_agg(concat_ws('|', "The Key", id, doc, nums, twice, thrice, raw, span), '' ORDER BY id)) FROM "odd ""name""";
howdah: SELECT create_distributed_table(distribution_column => 'The Key', table_name => '"odd ""name"""', shard_count => 7);
TABLE odd_digest;
-- stats: workers == 1
SELECT count(*) FROM "odd ""name""" WHERE "The Key" = E'a\t"\\,(8';
howdah: SELECT undistribute_table('"odd ""name"""');
-- stats: workers == 0
TABLE odd_digest;
howdah: SELECT create_reference_table('"odd ""name"""');
TABLE odd_digest;
howdah: SELECT undistribute_table('"odd ""name"""'), create_distributed_table('"odd ""name"""', 'id', colocate_with => 'none');
TABLE odd_digest;

-- Keys of other types, and several tables in one call.
CREATE TABLE by_tier AS SELECT (enum_range(NULL::tier))[1 + g % 3] AS k, g FROM generate_series(1, 30) g;
CREATE TABLE by_day AS SELECT date '2026-01-01' + g AS k, g FROM generate_series(1, 30) g;
CREATE TABLE by_amount AS SELECT (g / 4.0)::numeric(6, 2) AS k, g FROM generate_series(1, 30) g;
howdah: SELECT create_distributed_table(t, 'k') FROM unnest(ARRAY['by_tier', 'by_day', 'by_amount']) t;
SELECT count(*) FROM by_tier WHERE k = 'pro';
SELECT g FROM by_day WHERE k = '2026-01-09';
SELECT g FROM by_amount WHERE k = 2.5;
-- refuse: 0A000
ALTER TYPE tier RENAME VALUE 'pro' TO 'team';
-- refuse: 0A000
ALTER TABLE by_amount ALTER k TYPE numeric(6, 0);
ALTER TABLE by_amount ALTER k TYPE numeric(12, 4);
SELECT g FROM by_amount WHERE k = 2.5;

-- Placing is part of the transaction.
CREATE TABLE notes (id int PRIMARY KEY, tags text[], body json, name text, next int GENERATED ALWAYS AS (id + 1) STORED);
INSERT INTO notes (id) SELECT generate_series(1, 20);
BEGIN;
howdah: SELECT create_distributed_table('notes', 'id');
INSERT INTO notes (id) VALUES (21), (22), (23);
SELECT count(*) FROM notes;
ROLLBACK;
-- stats: workers == 0
SELECT count(*) FROM notes;

-- refuse: 42P01
SELECT create_distributed_table('nothing', 'id');
-- refuse: 42703
SELECT create_distributed_table('notes', 'nothing');
-- refuse: 22004
SELECT create_distributed_table('notes', NULL);
-- refuse: 22023
SELECT create_distributed_table('notes', 'id', shard_count => 0);
-- refuse: 42804
SELECT create_distributed_table('notes', 'id', colocate_with => 'by_day');
-- refuse: 22023
SELECT create_distributed_table('notes', 'id', colocate_with => 'notes');
-- refuse: 0A000
SELECT create_distributed_table('notes', 'tags');
-- refuse: 0A000
SELECT create_distributed_table('notes', 'body');
howdah: SELECT create_distributed_table('notes', 'name'), undistribute_table('notes');
-- refuse: 0A000
SELECT create_distributed_table('notes', 'next');
-- refuse: 42809
SELECT create_reference_table('odd_digest');
-- refuse: 42P16
SELECT create_reference_table('by_day');
-- refuse: 42P16
SELECT undistribute_table('notes');
-- refuse: 0A000
CREATE TEMP TABLE scratch (id int) DISTRIBUTED BY (id);
-- refuse: 0A000
CREATE TABLE two_keys (a int, b int) DISTRIBUTED BY (a, b);
CREATE TABLE heap (id int PRIMARY KEY) DISTRIBUTED RANDOMLY;
-- refuse: 0A000
CREATE TABLE heir () INHERITS (by_day);
-- refuse: 0A000
CREATE TEMP TABLE heir () INHERITS (by_day);
CREATE TABLE IF NOT EXISTS notes (id int) DISTRIBUTED BY (id);
-- stats: workers == 0
SELECT count(*) FROM notes;

-- A snapshot from before the table was distributed must not find it empty.
1: BEGIN ISOLATION LEVEL REPEATABLE READ;
1: SELECT 1;
howdah: SELECT create_distributed_table('notes', 'id');
SELECT count(*) FROM notes;
-- refuse: 0A000 40001
1: SELECT count(*) FROM notes;
1: ROLLBACK;
1: BEGIN ISOLATION LEVEL REPEATABLE READ;
1: SELECT 1;
howdah: SELECT undistribute_table('notes');
SELECT count(*) FROM notes;
-- refuse: 0A000 40001
1: SELECT count(*) FROM notes;
1: ROLLBACK;
-- ...nor may a transaction with such a snapshot move rows, since it would leave the newer ones behind.
BEGIN ISOLATION LEVEL REPEATABLE READ;
-- refuse: 0A000
SELECT create_distributed_table('notes', 'id');
ROLLBACK;

-- Row-level security hides no row from a move, and stays as the user set it.
ALTER TABLE notes ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY few ON notes USING (id < 5);
howdah: SELECT create_distributed_table('notes', 'id');
SELECT count(*) FROM notes;
howdah: SELECT undistribute_table('notes');
SELECT count(*) FROM notes;
howdah: SELECT create_distributed_table('notes', 'id');
ALTER TABLE notes NO FORCE ROW LEVEL SECURITY;
SELECT count(*) FROM notes;
CREATE FUNCTION note_count() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM notes';
SELECT note_count();
howdah: SELECT undistribute_table('notes');
SELECT note_count(), relrowsecurity, relforcerowsecurity FROM pg_class WHERE oid = 'notes'::regclass;

-- A transaction whose snapshot has a table's old key cannot store a row by it.
CREATE TABLE rekeyed (a int, b int) DISTRIBUTED BY (a);
1: BEGIN ISOLATION LEVEL REPEATABLE READ;
1: SELECT 1;
howdah: SELECT undistribute_table('rekeyed');
howdah: SELECT create_distributed_table('rekeyed', 'b');
-- refuse: 40001
1: INSERT INTO rekeyed VALUES (1, 2);
1: ROLLBACK;
