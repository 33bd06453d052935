-- Code that a table runs gives what one PostgreSQL would, or is refused.
CREATE TABLE teams (team int PRIMARY KEY, name text, members int DEFAULT 0) DISTRIBUTED BY (team);
CREATE TABLE members (team int REFERENCES teams ON DELETE CASCADE, id int, PRIMARY KEY (team, id)) DISTRIBUTED BY (team);
CREATE TABLE audit (team int, what text) DISTRIBUTED BY (team);
CREATE TABLE settings (name text);
INSERT INTO teams SELECT g, 'team ' || g FROM generate_series(1, 20) g;

CREATE FUNCTION bump(t int, n int) RETURNS void LANGUAGE sql AS 'UPDATE teams SET members = members + n WHERE team = t';
CREATE FUNCTION count_members() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  PERFORM bump(coalesce(NEW.team, OLD.team), CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END); RETURN coalesce(NEW, OLD); END $$;
CREATE TRIGGER count_members BEFORE INSERT OR DELETE ON members FOR EACH ROW EXECUTE FUNCTION count_members();
INSERT INTO members VALUES (1, 1);
-- The cascade would fire it.
DELETE FROM teams WHERE team = 20;
howdah: SELECT declare_shard_local('count_members()');
INSERT INTO members SELECT 1 + g % 20, g FROM generate_series(1, 50) g;
DELETE FROM teams WHERE team = 20;
SELECT team, members FROM teams ORDER BY 1;
CREATE OR REPLACE FUNCTION count_members() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  INSERT INTO audit VALUES (NEW.team + 1, 'next'), (NEW.team + 2, 'next'), (NEW.team + 3, 'next'); RETURN NEW; END $$;
INSERT INTO members VALUES (1, 100);
-- A false declaration cannot put a row on the wrong worker.
howdah: SELECT declare_shard_local('count_members()');
-- refuse: 0A000
INSERT INTO members SELECT g, 100 FROM generate_series(1, 19) g;
ALTER TABLE members DISABLE TRIGGER count_members;
INSERT INTO members VALUES (1, 100);

-- A trigger that sets the key is stepped. One that does so unseen meets a guard.
CREATE FUNCTION shift() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.team := NEW.team + 1; RETURN NEW; END $$;
INSERT INTO audit SELECT g, 'first' FROM generate_series(1, 20) g;
CREATE TRIGGER shift BEFORE INSERT OR UPDATE ON audit FOR EACH ROW EXECUTE FUNCTION shift();
INSERT INTO audit SELECT g, 'shifted' FROM generate_series(1, 20) g;
UPDATE audit SET what = 'shifted';
CREATE OR REPLACE FUNCTION shift() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN ROW(NEW.team + 1, NEW.what); END $$;
-- refuse: 0A000
UPDATE audit SET what = 'unseen';
DROP FUNCTION shift CASCADE;
UPDATE audit SET what = 'second';

-- A function is looked at again when what it names is distributed, or is a view over what is.
CREATE VIEW team_names AS SELECT name FROM teams;
CREATE FUNCTION known(n text) RETURNS boolean LANGUAGE sql STABLE RETURN n IN (SELECT name FROM team_names);
-- refuse: 0A000
ALTER TABLE audit ADD CHECK (NOT known(what));
ALTER TABLE audit ADD CONSTRAINT unknown CHECK (NOT known(what)) NOT VALID;
-- refuse: 0A000
INSERT INTO audit VALUES (1, 'team 2');
ALTER TABLE audit DROP CONSTRAINT unknown;
CREATE POLICY by_name ON audit USING (what NOT IN (SELECT name FROM teams));
SELECT count(*) FROM audit;
ALTER TABLE audit ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
-- refuse: 0A000
SELECT count(*) FROM audit;
ALTER TABLE audit DISABLE ROW LEVEL SECURITY;

-- What only the catalog has.
CREATE FUNCTION hook() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM FROM settings; RETURN NEW; END $$;
CREATE TRIGGER hook BEFORE INSERT ON audit FOR EACH ROW EXECUTE FUNCTION hook();
INSERT INTO audit VALUES (1, 'local table');
howdah: SELECT create_reference_table('settings');
INSERT INTO audit VALUES (1, 'reference table');
CREATE OR REPLACE FUNCTION hook() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_notify('audit', NEW.what); RETURN NEW; END $$;
INSERT INTO audit VALUES (1, 'notify');
CREATE SEQUENCE tickets CYCLE;
CREATE OR REPLACE FUNCTION hook() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM nextval('tickets'); RETURN NEW; END $$;
INSERT INTO audit VALUES (1, 'sequence');

CREATE TRIGGER whole AFTER INSERT ON audit EXECUTE FUNCTION hook();
-- refuse: 0A000
CREATE RULE nothing AS ON DELETE TO audit DO INSTEAD NOTHING;
-- refuse: 42939
DROP POLICY howdah_seal ON audit;
CREATE FUNCTION wipe(int) RETURNS void LANGUAGE sql AS 'TRUNCATE audit';
CREATE OPERATOR ### (RIGHTARG = int, FUNCTION = wipe);
-- Howdah steps through the function of an operator only if that has no namesake.
CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = int4pl);
-- refuse: 0A000
SELECT ### 0;
SELECT count(*) FROM audit;
DO $$ BEGIN TRUNCATE audit; END $$;
SELECT count(*) FROM audit;
