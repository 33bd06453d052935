-- include: segments.fixture

-- Servers and user mappings.
-- refuse: 42710
CREATE SERVER ${case}_east FOREIGN DATA WRAPPER postgres_fdw;
howdah: CREATE SERVER IF NOT EXISTS ${case}_east FOREIGN DATA WRAPPER postgres_fdw;
-- refuse: 42704
CREATE SERVER ${case}_other FOREIGN DATA WRAPPER file_fdw;
-- refuse: HV00D
ALTER SERVER ${case}_east OPTIONS (ADD "socketFactory" 'x');
-- refuse: 22023
ALTER SERVER ${case}_east OPTIONS (SET host '127.0.0.1/postgres?socketFactory=x');
-- refuse: 22023
ALTER SERVER ${case}_east OPTIONS (SET port '0');
-- refuse: 42710
ALTER SERVER ${case}_east OPTIONS (port '1');
-- refuse: 42704
ALTER SERVER ${case}_east OPTIONS (DROP sslmode);
-- refuse: 42710
CREATE USER MAPPING FOR CURRENT_USER SERVER ${case}_east;
-- refuse: 42704
CREATE USER MAPPING FOR nobody SERVER ${case}_east;
-- refuse: 2BP01
DROP SERVER ${case}_west;
-- refuse: 42501
SELECT * FROM howdah.user_mapping;
-- refuse: 42501
SELECT * FROM howdah.user_mappings(gen_random_uuid());
howdah: DROP USER MAPPING FOR CURRENT_USER SERVER ${case}_west;
-- refuse: 42704
SELECT count(*) FROM sales;
howdah: CREATE USER MAPPING FOR PUBLIC SERVER ${case}_west OPTIONS (user 'nobody');
-- refuse: 08001
SELECT count(*) FROM sales;
howdah: CREATE USER MAPPING FOR CURRENT_USER SERVER ${case}_west OPTIONS (${login});
SELECT count(*) FROM sales;

-- The options that tune postgres_fdw.
howdah: ALTER SERVER ${case}_east OPTIONS (fetch_size '1000', use_remote_estimate 'true', fdw_startup_cost '100', fdw_tuple_cost '0.2',
  extensions 'cube, seg', batch_size '10', async_capable 'on', parallel_commit 'off', parallel_abort 'off', updatable 'false',
  truncatable 'false', analyze_sampling 'auto', keep_connections 'off', application_name 'reports');
howdah: ALTER FOREIGN TABLE sales OPTIONS (fetch_size '50', use_remote_estimate 'false');
SELECT count(*) FROM sales;
-- refuse: 22023
ALTER SERVER ${case}_east OPTIONS (SET fetch_size '0');
-- refuse: 22023
ALTER SERVER ${case}_east OPTIONS (SET fdw_tuple_cost '-1');
-- refuse: 42601
ALTER SERVER ${case}_east OPTIONS (SET async_capable 'maybe');
-- refuse: HV00D
ALTER FOREIGN TABLE sales OPTIONS (fdw_tuple_cost '1');

-- IMPORT FOREIGN SCHEMA.
east: CREATE SCHEMA "Their Own";
east: CREATE TABLE "Their Own".parts (id int NOT NULL DEFAULT 1, "a b" varchar(5) COLLATE "POSIX", gone int, tags numeric(4,1)[]) PARTITION BY LIST (id);
east: CREATE TABLE "Their Own".part_1 PARTITION OF "Their Own".parts DEFAULT;
east: ALTER TABLE "Their Own".parts DROP gone;
east: INSERT INTO "Their Own".parts VALUES (1, 'x', '{1.5}');
east: CREATE VIEW "Their Own".seen AS SELECT id FROM "Their Own".parts;
east: CREATE TABLE "Their Own".bare ();
east: CREATE TYPE "Their Own".size AS ENUM ('small');
east: CREATE TABLE "Their Own".sized (size "Their Own".size);
-- refuse: 42704 3F000
IMPORT FOREIGN SCHEMA "Their Own" FROM SERVER ${case}_east INTO ${case};
-- refuse: 42P01
TABLE bare;
howdah: IMPORT FOREIGN SCHEMA "Their Own" EXCEPT (sized) FROM SERVER ${case}_east INTO ${case};
-- returns: [["id", "integer", "t", "-"], ["a b", "character varying(5)", "f", "\"POSIX\""], ["tags", "numeric(4,1)[]", "f", "-"]]
howdah: SELECT attname, format_type(atttypid, atttypmod), attnotnull, attcollation::regcollation FROM pg_attribute
  WHERE attrelid = 'parts'::regclass AND attnum > 0 ORDER BY attnum;
howdah: ALTER FOREIGN TABLE parts RENAME "a b" TO code;
-- returns: [["1", "x", "{1.5}"]]
howdah: SELECT * FROM parts JOIN seen USING (id) WHERE NOT EXISTS (TABLE bare);
-- refuse: 42P01
TABLE part_1;
howdah: IMPORT FOREIGN SCHEMA "Their Own" LIMIT TO (part_1, missing) FROM SERVER ${case}_east INTO ${case} OPTIONS (import_not_null 'false', import_collate 'off');
-- returns: [["0"]]
howdah: SELECT count(*) FROM pg_attribute WHERE attrelid = 'part_1'::regclass AND attnum > 0 AND (attnotnull OR attcollation > 100);
-- refuse: 42P07
IMPORT FOREIGN SCHEMA public FROM SERVER ${case}_east INTO ${case};
-- refuse: HV00Q
IMPORT FOREIGN SCHEMA nowhere FROM SERVER ${case}_east INTO ${case};
-- refuse: 3F000
IMPORT FOREIGN SCHEMA public FROM SERVER ${case}_east INTO nowhere;
-- refuse: 42704
IMPORT FOREIGN SCHEMA public FROM SERVER nowhere INTO ${case};
-- refuse: HV00D
IMPORT FOREIGN SCHEMA public FROM SERVER ${case}_east INTO ${case} OPTIONS (fetch_size '1');

-- Changes are part of their transaction.
howdah: BEGIN;
howdah: ALTER SERVER ${case}_west RENAME TO ${case}_south;
-- returns: [["100"]]
howdah: SELECT count(*) FROM sales WHERE gp_foreign_server = '${case}_south';
howdah: DROP FOREIGN SEGMENT FROM SERVER ${case}_north FROM sales;
-- returns: [["400"]]
howdah: SELECT count(*) FROM sales;
howdah: ROLLBACK;
SELECT count(*) FROM sales;
howdah: BEGIN READ ONLY;
-- refuse: 25006
DROP FOREIGN SEGMENT FROM SERVER ${case}_north FROM sales;
howdah: ROLLBACK;
-- refuse: 42710
ADD FOREIGN SEGMENT FROM SERVER ${case}_west INTO sales;
-- refuse: 42704
ADD FOREIGN SEGMENT FROM SERVER nowhere INTO sales;
CREATE TABLE plain (shop int) PARTITION BY LIST (shop);
-- refuse: 42809
ADD FOREIGN SEGMENT FROM SERVER ${case}_west INTO plain;
-- refuse: 42809
DROP FOREIGN TABLE plain;
SELECT gp_foreign_server FROM plain;

-- A foreign table is only read, and never answers for its empty shell.
-- refuse: 0A000
INSERT INTO shops VALUES (1, 'new');
-- refuse: 0A000
UPDATE shops SET title = '';
-- refuse: 0A000
DELETE FROM shops;
-- refuse: 0A000
MERGE INTO shops USING plain ON false WHEN NOT MATCHED THEN INSERT DEFAULT VALUES;
-- refuse: 0A000
MERGE INTO shops USING plain ON false WHEN NOT MATCHED THEN DO NOTHING;
-- refuse: 0A000
TRUNCATE shops;
-- refuse: 0A000
SELECT * FROM shops FOR UPDATE;
-- refuse: 0A000
SELECT ctid FROM shops;
-- refuse: 0A000
CREATE INDEX ON shops (shop);
-- refuse: 0A000
CREATE POLICY none ON shops USING (false);
-- refuse: 0A000
ALTER TABLE plain ATTACH PARTITION shops DEFAULT;
-- refuse: 42809
SELECT create_distributed_table('shops', 'shop');
-- refuse: 42809
SELECT undistribute_table('shops');
-- refuse: 42809
DROP TABLE shops;
howdah: ALTER TABLE shops DISABLE ROW LEVEL SECURITY;
howdah: CREATE FUNCTION shop_count() RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT count(*) FROM shops); END $$;
-- returns: [["23"]]
howdah: SELECT shop_count();
-- refuse: 0A000
DO $$ BEGIN INSERT INTO shops VALUES (1, 'new'); END $$;
-- refuse: 0A000
CREATE FOREIGN TABLE keyed (id int PRIMARY KEY) SERVER ${case}_east;
howdah: ANALYZE shops;

-- A table with no added segment reads its own server. Its columns may have other names, and the cluster's own types.
west: CREATE TYPE mood AS ENUM ('sad', 'glad');
west: CREATE COLLATION folded (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
west: CREATE TABLE "Odd Names" ("the id" smallint, mood mood, tags text[], doc jsonb, code varchar(3) COLLATE folded, price numeric(6,3), unread int);
west: INSERT INTO "Odd Names" VALUES (1, 'sad', '{a,"b c"}', '{"k": "x"}', 'ab', 1.234), (2, 'glad', NULL, '{"k": "y\t"}', 'AB', 2);
CREATE TYPE mood AS ENUM ('glad', 'sad');
oracle: CREATE TABLE odd (id bigint, mood mood, tags text[], doc jsonb, code text);
oracle: INSERT INTO odd VALUES (1, 'sad', '{a,"b c"}', '{"k": "x"}', 'ab'), (2, 'glad', NULL, '{"k": "y\t"}', 'AB');
howdah: CREATE FOREIGN TABLE odd (id bigint OPTIONS (column_name 'the id') NOT NULL, mood mood, tags text[], doc jsonb, code text)
  SERVER ${case}_west OPTIONS (schema_name 'public', table_name 'Odd Names');
-- stats: segments == 1
SELECT * FROM odd ORDER BY mood;
SELECT max(mood), count(tags), count(DISTINCT code) FROM odd;
-- stats: rowsFromSegments == 1
SELECT id, tags, doc ->> 'k' FROM odd WHERE code = 'AB' AND tags IS NULL AND doc ? 'k';
SELECT odd FROM odd WHERE mood = 'sad' AND 'b c' = ANY (tags);

-- A segment with other columns fails the query, and no value is cut to fit.
howdah: ALTER FOREIGN TABLE odd ADD COLUMN cost numeric(6,2) OPTIONS (column_name 'price');
-- refuse: 42804
SELECT cost FROM odd;
howdah: ALTER FOREIGN TABLE odd ALTER cost TYPE numeric(9,4), ALTER cost OPTIONS (DROP column_name);
-- refuse: 42703
SELECT count(*) FROM odd;
howdah: ALTER FOREIGN TABLE odd RENAME cost TO price;
-- returns: [["1.2340"], ["2.0000"]]
howdah: SELECT price FROM odd ORDER BY 1;
west: CREATE MATERIALIZED VIEW kept AS SELECT * FROM "Odd Names" WHERE "the id" = 1;
howdah: ALTER FOREIGN TABLE odd OPTIONS (SET table_name 'kept'), DROP COLUMN price;
-- returns: [["1"]]
howdah: SELECT id FROM odd;
howdah: COMMENT ON FOREIGN TABLE odd IS 'from the west';
howdah: DROP FOREIGN TABLE IF EXISTS odd, missing;

-- There is no partial answer.
north: DROP TABLE sales_2026;
-- refuse: 42P01
SELECT count(*) FROM sales;
howdah: DROP SERVER ${case}_north CASCADE;
-- returns: [["400"]]
howdah: SELECT count(*) FROM sales;
howdah: DROP SERVER ${case}_east, ${case}_west CASCADE;
-- refuse: 42P01
SELECT * FROM sales;
