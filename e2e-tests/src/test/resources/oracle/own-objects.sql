-- Users' code cannot take Howdah's policies, triggers or tables out of use.
CREATE TABLE meters (meter int, level int) DISTRIBUTED BY (meter);
CREATE TABLE units (unit int PRIMARY KEY, name text) DISTRIBUTED REPLICATED;
CREATE TABLE notes (note text);
INSERT INTO meters SELECT g, 1 FROM generate_series(1, 20) g;
INSERT INTO units VALUES (1, 'mm');
CREATE FUNCTION run(command text) RETURNS void LANGUAGE plpgsql AS $$ BEGIN EXECUTE command; END $$;
CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NULL; END $$;

-- PostgreSQL itself calls an operator's function, so the catalog runs it alone.
CREATE OPERATOR ### (RIGHTARG = text, FUNCTION = run);
-- Howdah steps through the function of an operator only if that has no namesake.
CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = int4pl);
-- refuse: 42939
SELECT ### 'DO $$ DECLARE p name; BEGIN FOR p IN SELECT polname FROM pg_policy WHERE polrelid = ''meters''::regclass LOOP EXECUTE format(''DROP POLICY %I ON meters'', p); END LOOP; END $$';
-- refuse: 42939
SELECT ### 'DROP TRIGGER howdah_capture ON units';
-- refuse: 0A000
SELECT ### 'ALTER TABLE meters NO FORCE ROW LEVEL SECURITY';
-- refuse: 0A000
SELECT ### 'ALTER TABLE units DISABLE TRIGGER USER';
-- refuse: 0A000
SELECT ### 'ALTER TABLE meters DISABLE ROW LEVEL SECURITY; UPDATE meters SET level = 2';
-- refuse: 0A000
SELECT ### 'CREATE TABLE unseen (k int)';

-- A stepped routine sees none of Howdah's policies.
DO $$ DECLARE p name; BEGIN FOR p IN SELECT polname FROM pg_policy WHERE polrelid = 'meters'::regclass LOOP EXECUTE format('DROP POLICY %I ON meters', p); END LOOP; END $$;
-- refuse: 42939
DO $$ BEGIN DROP POLICY howdah_seal_base ON meters; UPDATE meters SET level = 2; CREATE POLICY howdah_seal_base ON meters USING (true); END $$;
-- refuse: 42939
SELECT run('ALTER POLICY howdah_seal ON meters USING (true)');
-- refuse: 42939
SELECT run('DROP TRIGGER howdah_capture ON units');
-- refuse: 42939
SELECT run('ALTER TRIGGER howdah_truncate ON meters RENAME TO mine');
-- refuse: 42939
DO $$ BEGIN CREATE OR REPLACE TRIGGER howdah_capture AFTER INSERT ON units FOR EACH ROW EXECUTE FUNCTION nothing(); END $$;
-- refuse: 42939
DO $$ BEGIN CREATE POLICY howdah_mine ON notes USING (true); END $$;
-- refuse: 42939
SELECT howdah.unseal('meters', false, false);
SELECT run('ALTER TABLE meters NO FORCE ROW LEVEL SECURITY');
SELECT run('ALTER TABLE units DISABLE TRIGGER USER');
DO $$ BEGIN ALTER TABLE meters DISABLE ROW LEVEL SECURITY; UPDATE meters SET level = 2; END $$;
BEGIN;
CREATE TABLE fresh (k int) DISTRIBUTED BY (k);
SELECT run('CREATE TEMP TABLE scratch (k int) ON COMMIT DROP');
-- refuse: 42939
SELECT run('DROP POLICY howdah_seal ON fresh');
ROLLBACK;

-- What is the user's own can be changed, and the guards come back.
DO $$ BEGIN ALTER TABLE meters DISABLE ROW LEVEL SECURITY; ALTER TABLE meters DISABLE TRIGGER USER; ALTER TABLE units DISABLE TRIGGER USER; END $$;
-- refuse: 0A000
SELECT ### 'UPDATE meters SET level = 4';
DO $$ BEGIN UPDATE meters SET level = 2; END $$;
UPDATE units SET name = 'cm';
SELECT name, sum(level) FROM meters, units GROUP BY name;
-- Only the workers have policies on a local table.
DO $$ DECLARE p name; BEGIN CREATE TABLE later (k int); FOR p IN SELECT polname FROM pg_policy WHERE polrelid = 'notes'::regclass LOOP EXECUTE format('DROP POLICY %I ON notes', p); END LOOP; END $$;
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO notes VALUES ('lost'); RETURN NULL; END $$;
howdah: SELECT declare_shard_local('note()');
CREATE TRIGGER note BEFORE UPDATE ON meters FOR EACH ROW EXECUTE FUNCTION note();
-- refuse: 0A000
UPDATE meters SET level = 3;

-- refuse: 42501
WITH u AS (UPDATE units SET name = 'km') DELETE FROM howdah.reference_change;
-- refuse: 42501
DO $$ BEGIN UPDATE units SET name = 'km'; DELETE FROM howdah.reference_change; END $$;
-- returns: [["0"]]
SELECT count(*) FROM pg_class WHERE relnamespace::regnamespace::text LIKE 'howdah%' AND relkind IN ('r', 'v', 'S') AND has_table_privilege(oid, 'INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER, MAINTAIN');
howdah: CREATE TEMP TABLE copies (unit int);
howdah: CREATE TRIGGER twice AFTER INSERT ON copies FOR EACH ROW EXECUTE FUNCTION howdah.capture_change();
-- refuse: 42501
INSERT INTO copies VALUES (2);
-- refuse: 0A000
SELECT ### 'DO $$ BEGIN PERFORM howdah.create_reference_table(''notes''); EXCEPTION WHEN OTHERS THEN NULL; END $$';
