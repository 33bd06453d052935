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
