-- howdah.default_placement places the tables that have no DISTRIBUTED clause.
CREATE TABLE at_first (k int);
-- refuse: 22023
SET howdah.default_placement = nowhere;
howdah: SET howdah.default_placement = 'Hashed';
CREATE TABLE by_primary (a int, b text, c int, PRIMARY KEY (c, b));
CREATE TABLE by_first (gone int[], doc json, twice int GENERATED ALWAYS AS (k * 2) STORED, k int, other int);
CREATE TABLE by_unique (a int, b int, c int UNIQUE, PRIMARY KEY (b, c));
CREATE TABLE keyless (doc json);
CREATE TABLE from_query AS SELECT g AS k FROM generate_series(1, 100) g;
CREATE TABLE parted (k int, day int) PARTITION BY RANGE (day);
CREATE TABLE part PARTITION OF parted DEFAULT;
CREATE TABLE explicit (k int PRIMARY KEY) DISTRIBUTED REPLICATED;
CREATE TEMP TABLE scratch (k int);
CREATE TABLE pg_temp.scratch_too (k int);
CREATE TABLE IF NOT EXISTS at_first (k int);
CREATE TABLE two_keys (a int PRIMARY KEY, b int UNIQUE);
howdah: SET howdah.default_placement = random;
SELECT 1 AS k INTO strewn;
BEGIN;
howdah: SET LOCAL howdah.default_placement = reference;
CREATE TABLE copied (k int PRIMARY KEY);
COMMIT;
howdah: RESET howdah.default_placement;
CREATE TABLE at_last (k int);
-- stats: workers == 1
SELECT count(*) FROM by_primary WHERE c = 1;
-- stats: workers == 1
SELECT count(*) FROM by_first WHERE k = 1;
-- stats: workers == 1
SELECT count(*) FROM by_unique WHERE c = 1;
-- stats: workers == 1
SELECT count(*) FROM from_query WHERE k = 1;
-- stats: workers == 1
SELECT count(*) FROM part WHERE k = 1;
-- stats: workers >= 2
SELECT count(*) FROM keyless;
-- stats: workers >= 2
SELECT count(*) FROM strewn WHERE k = 1;
-- stats: workers == 0
SELECT count(*) FROM at_first, at_last, scratch, scratch_too, explicit, copied;
-- Only a reference table can be the parent of any column.
CREATE TABLE child (k int, a int REFERENCES copied, b int REFERENCES explicit) DISTRIBUTED BY (k);
SELECT count(*) FROM from_query;

-- set_config() checks nothing, so a wrong value is found when it is needed.
howdah: SELECT set_config('howdah.default_placement', 'nowhere', false);
-- refuse: 22023
CREATE TABLE never (k int);
