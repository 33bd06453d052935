-- Triggers for statements, on views, and those that are deferred.
-- include: trigger-log.fixture
CREATE TABLE teams (team int PRIMARY KEY, name text) DISTRIBUTED BY (team);
CREATE TABLE people (team int REFERENCES teams ON DELETE CASCADE, id int, name text, PRIMARY KEY (team, id)) DISTRIBUTED BY (team);
CREATE FUNCTION sum_up() RETURNS trigger LANGUAGE plpgsql AS $$ DECLARE was text; BEGIN
    IF TG_OP <> 'INSERT' THEN EXECUTE 'SELECT string_agg(gone::text, $1 ORDER BY gone::text) FROM gone' INTO was USING ';'; END IF;
    INSERT INTO history (what) VALUES (concat_ws(' ', TG_OP, TG_LEVEL, was));
    IF TG_OP <> 'DELETE' THEN
        WITH named AS (SELECT t.name FROM came JOIN teams t USING (team)) INSERT INTO history (what) SELECT string_agg(name, ',' ORDER BY name) FROM named;
    END IF;
    RETURN NULL; END $$;
INSERT INTO teams SELECT g, 't' || g FROM generate_series(1, 12) g;
CREATE TRIGGER a_before BEFORE INSERT OR UPDATE OR DELETE ON people EXECUTE FUNCTION tell();
CREATE TRIGGER b_after AFTER INSERT OR UPDATE OF name OR DELETE ON people EXECUTE FUNCTION tell();
CREATE TRIGGER came AFTER INSERT ON people REFERENCING NEW TABLE came EXECUTE FUNCTION sum_up();
CREATE TRIGGER went AFTER DELETE ON people REFERENCING OLD TABLE gone EXECUTE FUNCTION sum_up();
CREATE TRIGGER changed AFTER UPDATE ON people REFERENCING OLD TABLE gone NEW TABLE came EXECUTE FUNCTION sum_up();
INSERT INTO people SELECT team, g, 'p' FROM teams, generate_series(1, 2) g;
UPDATE people SET id = id + 10 WHERE team < 4;
UPDATE people SET name = 'q' WHERE false;
INSERT INTO people VALUES (5, 1, 'r'), (6, 7, 's') ON CONFLICT (team, id) DO UPDATE SET name = excluded.name;
MERGE INTO people p USING teams t ON (p.team, p.id) = (t.team, 1) WHEN MATCHED AND t.team > 10 THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (t.team, 1);
WITH a AS (INSERT INTO people VALUES (1, 30)) INSERT INTO people VALUES (2, 30);
SELECT told();
INSERT INTO people VALUES (1, 40), (99, 1);

-- All cascades of a statement count as one.
DELETE FROM teams WHERE team IN (7, 8, 9);
DELETE FROM teams WHERE team = 99;
SELECT told();

-- The statement does not see what its BEFORE trigger writes.
CREATE FUNCTION add_one() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO elsewhere SELECT count(*) FROM elsewhere; RETURN NULL; END $$;
CREATE TABLE copies (k int) DISTRIBUTED BY (k);
CREATE TRIGGER add_one BEFORE INSERT OR DELETE ON copies EXECUTE FUNCTION add_one();
INSERT INTO copies SELECT k FROM elsewhere;
INSERT INTO copies SELECT k FROM elsewhere;
INSERT INTO copies SELECT k FROM elsewhere WHERE k = 2;
DELETE FROM copies WHERE k < (SELECT count(*) - 3 FROM elsewhere);
SELECT * FROM copies;

-- TRUNCATE fires each once.
CREATE TRIGGER a_before BEFORE TRUNCATE ON teams EXECUTE FUNCTION tell();
CREATE TRIGGER emptied AFTER TRUNCATE ON people EXECUTE FUNCTION tell();
BEGIN;
TRUNCATE teams CASCADE;
SELECT told();
ROLLBACK;

-- Views.
CREATE VIEW roster AS SELECT team, count(*) AS size, 'x'::varchar(3) AS tag FROM people GROUP BY team;
ALTER VIEW roster ALTER tag SET DEFAULT 'new';
CREATE FUNCTION on_roster() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF coalesce(NEW.team, OLD.team) = 2 THEN RETURN NULL; END IF;
    INSERT INTO elsewhere VALUES (coalesce(NEW.size, -1));
    IF TG_OP = 'DELETE' THEN RETURN OLD; END IF;
    NEW.size := NEW.size + 100; RETURN NEW; END $$;
CREATE TRIGGER a_act INSTEAD OF INSERT OR UPDATE OR DELETE ON roster FOR EACH ROW EXECUTE FUNCTION on_roster();
CREATE TRIGGER b_before BEFORE INSERT OR UPDATE ON roster EXECUTE FUNCTION tell();
CREATE TRIGGER c_after AFTER INSERT OR DELETE ON roster EXECUTE FUNCTION tell();
INSERT INTO roster VALUES (1, 5), (2, 6), (3, 7) RETURNING *;
UPDATE roster SET size = size * 2 WHERE team < 5 RETURNING old.size, new.size, roster;
UPDATE roster r SET tag = t.name FROM teams t WHERE t.team = r.team AND t.team BETWEEN 5 AND 6 RETURNING r.*, t.name;
DELETE FROM roster WHERE size > 2 RETURNING *;
SELECT told();
MERGE INTO roster r USING (VALUES (1), (3), (50)) v (team) ON r.team = v.team WHEN MATCHED AND v.team = 1 THEN DELETE
    WHEN MATCHED THEN UPDATE SET size = 0 WHEN NOT MATCHED THEN INSERT VALUES (v.team, 1) RETURNING merge_action(), r.*;
SELECT told();
CREATE VIEW small AS SELECT team, size FROM roster WHERE size < 3 WITH CHECK OPTION;
INSERT INTO small VALUES (1, 1);
DELETE FROM small WHERE team > 10 RETURNING *;
CREATE VIEW names AS SELECT * FROM teams;
CREATE TRIGGER a_act INSTEAD OF DELETE ON names FOR EACH ROW EXECUTE FUNCTION tell();
UPDATE names SET name = 'z' WHERE team = 1;
DELETE FROM names WHERE team = 1;
SELECT told(), count(*) FROM teams;

-- Deferred triggers and foreign keys.
CREATE TABLE entries (book int, amount int, team int) DISTRIBUTED BY (team);
ALTER TABLE entries ADD CONSTRAINT of_team FOREIGN KEY (team) REFERENCES teams DEFERRABLE;
CREATE FUNCTION balanced() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO history (what) VALUES (NEW::text);
    IF (SELECT sum(amount) FROM entries WHERE book = NEW.book) <> 0 THEN RAISE check_violation; END IF; RETURN NULL; END $$;
CREATE CONSTRAINT TRIGGER balanced AFTER INSERT ON entries INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION balanced();
INSERT INTO entries VALUES (1, 5, 1);
BEGIN;
INSERT INTO entries VALUES (1, 5, 1);
SAVEPOINT one;
INSERT INTO entries VALUES (2, 5, 1);
ROLLBACK TO one;
TRUNCATE entries;
ROLLBACK TO one;
INSERT INTO entries VALUES (1, -5, 2);
SAVEPOINT two;
SET CONSTRAINTS balanced IMMEDIATE;
SELECT told();
INSERT INTO entries VALUES (3, 1, 2);
ROLLBACK TO two;
SET CONSTRAINTS of_team DEFERRED;
INSERT INTO entries VALUES (4, 0, 70), (4, 0, 71);
INSERT INTO teams VALUES (70);
DELETE FROM entries WHERE team = 71;
SELECT told();
COMMIT;
SELECT told();
BEGIN;
SET CONSTRAINTS ALL DEFERRED;
INSERT INTO entries VALUES (5, 0, 72);
COMMIT;
INSERT INTO entries VALUES (5, 0, 72);
SELECT * FROM entries;
