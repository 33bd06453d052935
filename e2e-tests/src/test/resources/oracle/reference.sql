-- Every copy of a reference table follows the catalog's. The view reads the copy on each worker.
CREATE TABLE probes (id int) DISTRIBUTED BY (id);
INSERT INTO probes SELECT generate_series(1, 12);
CREATE TABLE regions (code int PRIMARY KEY, name text UNIQUE);
CREATE TABLE countries (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, region int REFERENCES regions ON DELETE CASCADE,
  name text UNIQUE, loud text GENERATED ALWAYS AS (upper(name)) STORED, area float8);
CREATE TABLE log (what text, doc json) DISTRIBUTED REPLICATED;
INSERT INTO regions SELECT g, 'region ' || g FROM generate_series(1, 5) g;
INSERT INTO countries (region, name, area) SELECT 1 + g % 5, 'country ' || g, g / 3.0 FROM generate_series(1, 2000) g;
howdah: SELECT create_reference_table('countries');
CREATE VIEW copies AS SELECT DISTINCT
  (SELECT md5(string_agg(c::text, '' ORDER BY c.id)) FROM countries c WHERE c.id > -p.id) AS countries,
  (SELECT string_agg(l::text, '' ORDER BY l::text) FROM log l WHERE p.id > 0) AS log FROM probes p;
-- stats: rowsShuffled == 0
TABLE copies;

-- A cascade from a local table, and a trigger that writes another reference table. Each runs once.
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO log VALUES (TG_OP, '{}'); RETURN NULL; END $$;
CREATE TRIGGER note AFTER UPDATE OR DELETE ON countries EXECUTE FUNCTION note();
DELETE FROM regions WHERE code = 5;
UPDATE countries SET area = area * 1.1;
UPDATE countries SET area = 0 WHERE false;
TABLE copies;

-- Rows that change several times in one statement, and equal rows in a table without a key.
DO $$ BEGIN
  SET LOCAL extra_float_digits = -3;
  FOR i IN 1..50 LOOP UPDATE countries SET area = area / 1.01 WHERE id = 1; END LOOP;
  INSERT INTO countries (name) VALUES ('brief'), ('lasting');
  UPDATE countries SET name = 'x' WHERE id = 2; UPDATE countries SET name = 'country 2' WHERE id = 3; UPDATE countries SET name = 'country 3' WHERE id = 2;
  DELETE FROM countries WHERE name = 'brief'; RESET extra_float_digits; END $$;
DELETE FROM log WHERE ctid IN (SELECT ctid FROM log WHERE what = 'UPDATE' LIMIT 40);
UPDATE log SET doc = '[1]' WHERE ctid IN (SELECT ctid FROM log WHERE what = 'UPDATE' LIMIT 3);
TABLE copies;
BEGIN;
SAVEPOINT s;
DELETE FROM countries;
ROLLBACK TO s;
DELETE FROM countries WHERE id > 100;
COMMIT;
TABLE copies;

-- A deferred trigger's write reaches the workers too.
CREATE CONSTRAINT TRIGGER late AFTER INSERT ON regions INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note();
INSERT INTO regions VALUES (6, 'late');
TABLE copies;

-- Foreign keys from distributed tables check and cascade.
CREATE TABLE colors (color text PRIMARY KEY, shade int) DISTRIBUTED REPLICATED;
CREATE TABLE cars (id int, color text REFERENCES colors ON UPDATE CASCADE ON DELETE SET NULL) DISTRIBUTED BY (id);
CREATE TABLE boats (id int, color text REFERENCES colors ON UPDATE CASCADE) DISTRIBUTED RANDOMLY;
INSERT INTO colors VALUES ('red', 1), ('blue', 2), ('green', 3);
INSERT INTO cars SELECT g, (ARRAY['red', 'blue', 'green'])[1 + g % 3] FROM generate_series(1, 30) g;
INSERT INTO boats VALUES (1, 'green');
UPDATE colors SET color = upper(color), shade = shade + 1;
DELETE FROM colors WHERE color = 'RED';
DELETE FROM colors WHERE color = 'GREEN';
SELECT color, shade, count(*) FROM cars LEFT JOIN colors USING (color) GROUP BY 1, 2 ORDER BY 1;

CREATE TABLE makes (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY) DISTRIBUTED REPLICATED;
INSERT INTO makes DEFAULT VALUES;
ALTER TABLE cars ADD make int DEFAULT 1 REFERENCES makes ON UPDATE CASCADE;
UPDATE makes SET id = DEFAULT;
SELECT make, count(*) FROM cars JOIN makes m ON m.id = make GROUP BY 1;

-- A write that waited finds the other's row on the workers as well.
1: BEGIN;
1: UPDATE colors SET shade = shade + 1;
2&: UPDATE colors SET shade = shade * 10;
1: COMMIT;
2<: ;
SELECT DISTINCT shade FROM cars JOIN colors USING (color) ORDER BY 1;

-- DDL that computes values leaves the copies equal.
ALTER TABLE countries ADD COLUMN token uuid DEFAULT gen_random_uuid(), ADD COLUMN seen timestamptz DEFAULT now(), ADD COLUMN rank serial;
ALTER TABLE countries ALTER area TYPE numeric USING random();
SELECT count(*) FROM copies;
SELECT count(DISTINCT rank), max(rank), count(DISTINCT seen) FROM countries, probes;
ALTER TABLE countries DROP CONSTRAINT countries_region_fkey;
ALTER TABLE countries ADD CONSTRAINT in_region FOREIGN KEY (region) REFERENCES regions NOT VALID;
ALTER TABLE countries VALIDATE CONSTRAINT in_region;
ALTER TABLE countries DISABLE TRIGGER USER;
DELETE FROM countries WHERE id > 50;
SELECT count(*) FROM countries, probes;
ALTER TABLE countries ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY few ON countries USING (id < 10);
CREATE FUNCTION hidden_write() RETURNS void LANGUAGE sql AS 'DELETE FROM countries WHERE id > 5';
SELECT hidden_write();
ALTER TABLE countries DISABLE ROW LEVEL SECURITY;
SELECT count(*) FROM countries, probes;
DO $$ BEGIN TRUNCATE log; END $$;
TRUNCATE regions, log CASCADE;
SELECT count(*) FROM countries, probes;

-- A worker's copy takes no writes from its triggers.
CREATE TRIGGER note AFTER INSERT ON probes FOR EACH ROW EXECUTE FUNCTION note();
INSERT INTO probes VALUES (13);
SELECT count(*) FROM log, probes;
