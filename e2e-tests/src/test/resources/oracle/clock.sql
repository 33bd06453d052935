-- A transaction has one time, also in triggers and defaults that run on workers.
CREATE TABLE docs (id int PRIMARY KEY, changed timestamptz, day date, rounded timestamp, sent timestamptz) DISTRIBUTED BY (id);
CREATE TABLE history (id int, at timestamptz DEFAULT CURRENT_TIMESTAMP) DISTRIBUTED BY (id);
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ DECLARE now timestamptz := pg_catalog.now(); BEGIN NEW.changed := now; NEW.day :=
  Current_Date; NEW.rounded := localtimestamp(4); NEW.sent := statement_timestamp(); INSERT INTO history (id) VALUES (NEW.id); RETURN NEW; END $$;
howdah: SELECT declare_shard_local('touch()');
CREATE TRIGGER touch BEFORE INSERT OR UPDATE ON docs FOR EACH ROW EXECUTE FUNCTION touch();
INSERT INTO docs SELECT g FROM generate_series(1, 20) g;
SELECT count(DISTINCT changed), count(DISTINCT sent), (SELECT count(DISTINCT at) FROM history) FROM docs;
TRUNCATE history;
BEGIN;
SELECT pg_sleep(0.01);
UPDATE docs SET day = NULL WHERE id = 1;
UPDATE docs SET day = NULL WHERE id > 1;
SELECT bool_and(changed = now()), bool_and(day = current_date), bool_and(rounded = localtimestamp(4)), count(DISTINCT sent) FROM docs;
SELECT count(*), bool_and(at = now()) FROM history;
COMMIT;
-- The workers' copies still count as the same schema.
DO $$ BEGIN CREATE TABLE later (at date DEFAULT current_date); CREATE FUNCTION today() RETURNS date STABLE RETURN now()::date; END $$;
DO $$ BEGIN ALTER TABLE history ADD COLUMN note text; END $$;
SELECT column_default::text FROM information_schema.columns WHERE table_schema = current_schema AND column_name = 'at' ORDER BY 1;

-- So it has in checks: of a table, a partition, a domain and a reference table's copies.
CREATE TABLE due (id int PRIMARY KEY, at timestamptz CHECK (at = now()), day date CHECK (day = current_date)) DISTRIBUTED BY (id);
CREATE TABLE dues (id int, at timestamptz CHECK (at >= CURRENT_TIMESTAMP)) PARTITION BY RANGE (id);
howdah: SELECT create_distributed_table('dues', 'id');
CREATE TABLE low PARTITION OF dues (CHECK (at <= now())) FOR VALUES FROM (0) TO (100);
CREATE TABLE terms (id int, at timestamptz CHECK (at = now())) DISTRIBUTED REPLICATED;
INSERT INTO due VALUES (100, now(), current_date);
BEGIN;
SELECT pg_sleep(0.01);
INSERT INTO due SELECT g, now(), current_date FROM generate_series(1, 20) g;
INSERT INTO dues SELECT id, at FROM due WHERE id < 100;
INSERT INTO terms VALUES (1, now());
INSERT INTO dues VALUES (1, now() + interval '1 ms');
ROLLBACK;
DO $$ BEGIN ALTER TABLE dues ADD CHECK (at < localtimestamp(3) + interval '1 day'); END $$;
CREATE DOMAIN present AS timestamptz CHECK (VALUE = now());
CREATE TABLE visits (id int, at present) DISTRIBUTED BY (id);
INSERT INTO visits SELECT g, now() FROM generate_series(1, 20) g;
DROP DOMAIN present CASCADE;

-- And in policies, also where a function asks.
CREATE TABLE offers (id int PRIMARY KEY, ends timestamptz) DISTRIBUTED BY (id);
INSERT INTO offers SELECT g, 'infinity' FROM generate_series(1, 20) g;
ALTER TABLE offers ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
DO $$ BEGIN CREATE POLICY open ON offers USING (ends >= now()) WITH CHECK (ends >= current_timestamp); END $$;
SELECT count(*) FROM offers WHERE id = 1;
SELECT count(*) FROM offers WHERE id = 1;
BEGIN;
SELECT pg_sleep(0.01);
INSERT INTO offers SELECT g, now() FROM generate_series(21, 40) g;
SELECT count(*) FROM offers;
ROLLBACK;
CREATE FUNCTION is_open(ends timestamptz) RETURNS boolean STABLE RETURN ends >= now();
ALTER POLICY open ON offers USING (is_open(ends)) WITH CHECK (true);
BEGIN;
SELECT pg_sleep(0.01);
UPDATE offers SET ends = now() WHERE id = 1;
SELECT count(*) FROM offers;
COMMIT;
SELECT count(*) FROM offers;

-- At midnight, two workers would disagree.
CREATE TABLE aged (k int, born date) DISTRIBUTED BY (k);
-- refuse: 0A000
ALTER TABLE aged ALTER born TYPE int USING current_date - born;
