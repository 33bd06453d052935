-- AFTER triggers that need the cluster are fired by the coordinator, when the statement's writes are done.
CREATE TABLE teams (team int PRIMARY KEY, name text) DISTRIBUTED BY (team);
CREATE TABLE people (team int REFERENCES teams ON DELETE CASCADE, id int, name text, joined timestamptz DEFAULT now(),
    shout text GENERATED ALWAYS AS (upper(name)) STORED, PRIMARY KEY (team, id)) DISTRIBUTED BY (team);
CREATE TABLE history (n serial, what text);
CREATE TABLE totals (what text PRIMARY KEY, n int) DISTRIBUTED REPLICATED;
CREATE FUNCTION told() RETURNS text[] LANGUAGE sql AS $$ WITH gone AS (DELETE FROM history RETURNING *) SELECT array_agg(what ORDER BY n) FROM gone $$;
CREATE FUNCTION told_sorted() RETURNS text[] LANGUAGE sql AS $$ SELECT array_agg(what ORDER BY what) FROM unnest(told()) what $$;
CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO history (what) VALUES (concat_ws(' ', TG_NAME, TG_WHEN, TG_LEVEL, TG_OP, TG_TABLE_NAME, TG_NARGS, TG_ARGV[0], TG_ARGV[1],
        TG_RELID = TG_TABLE_NAME::text::regclass, to_jsonb(OLD) - 'joined', to_jsonb(NEW) - 'joined', (SELECT count(*) FROM people)));
    INSERT INTO totals VALUES (TG_OP, 1) ON CONFLICT (what) DO UPDATE SET n = totals.n + 1;
    RETURN NULL; END $$;
INSERT INTO teams SELECT g, 't' || g FROM generate_series(1, 12) g;
CREATE TRIGGER tell AFTER INSERT OR UPDATE OR DELETE ON people FOR EACH ROW EXECUTE FUNCTION tell('a b', 'é,"');

-- An insert's events come in the order of its rows.
INSERT INTO people VALUES (1, 1, 'ada');
INSERT INTO people (team, id, name) VALUES (7, 1, 'a'), (2, 1, 'b'), (9, 1, NULL), (3, 1, 'd,"e'), (4, 1, ''), (8, 1, 'f');
SELECT told();
INSERT INTO people (team, id) SELECT 13 - g, 2 FROM generate_series(1, 12) g RETURNING team;
SELECT told();
INSERT INTO people (team, id, name) SELECT team, 3, name FROM teams ORDER BY name DESC;
SELECT told();
INSERT INTO people (team, id, name) VALUES (5, 2, 'x'), (6, 9, 'y'), (1, 1, 'z'), (2, 9, 'w') ON CONFLICT (team, id) DO UPDATE SET name = excluded.name;
SELECT told();
INSERT INTO people (team, id) SELECT team, 4 FROM teams;
UPDATE people SET name = 'all' WHERE id = 2;
MERGE INTO people p USING teams t ON (p.team, p.id) = (t.team, 1) WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (t.team, 1);
SELECT told_sorted();
DELETE FROM teams WHERE team IN (3, 4, 5);
SELECT told_sorted();
SELECT * FROM totals;

-- Names decide the order for one row. WHEN and UPDATE OF are the worker's.
CREATE FUNCTION whisper() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN IF NEW.name = 'bad' THEN RAISE check_violation; END IF; RETURN NEW; END $$;
CREATE TRIGGER check_name AFTER UPDATE ON people FOR EACH ROW EXECUTE FUNCTION whisper();
CREATE TRIGGER renamed AFTER UPDATE OF name ON people FOR EACH ROW WHEN (OLD.name IS DISTINCT FROM NEW.name) EXECUTE FUNCTION tell();
UPDATE people SET name = 'new' WHERE team = 1 AND id = 2;
UPDATE people SET name = 'new' WHERE team = 1 AND id = 2;
UPDATE people SET name = 'bad' WHERE id = 2;
BEGIN;
SAVEPOINT before;
UPDATE people SET id = 20 WHERE team = 1 AND id = 2;
ROLLBACK TO before;
UPDATE people SET id = 21 WHERE team = 1 AND id = 2;
COMMIT;
SELECT told();
ALTER TABLE people ADD badge serial;
ALTER TABLE people DROP badge;
ALTER TABLE people DISABLE TRIGGER tell;
UPDATE people SET name = 'quiet' WHERE team = 1 AND id = 21;
ALTER TABLE people ENABLE TRIGGER tell;
DROP TRIGGER renamed ON people;
DELETE FROM people WHERE team = 1 AND id = 21;
SELECT told();

-- A trigger follows its function's body, and has the transaction's time.
CREATE TABLE marks (k int PRIMARY KEY, at timestamptz DEFAULT now()) DISTRIBUTED BY (k);
CREATE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NULL; END $$;
CREATE TRIGGER mark AFTER INSERT OR UPDATE ON marks FOR EACH ROW EXECUTE FUNCTION mark();
INSERT INTO marks VALUES (100);
CREATE OR REPLACE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO history (what) VALUES (concat(NEW.k, NEW.at = now())); IF NEW.k < 5 THEN INSERT INTO marks VALUES (NEW.k + 2); END IF; RETURN NEW; END $$;
INSERT INTO marks VALUES (1), (2);
SELECT told();
UPDATE marks SET k = k + 10 WHERE k < 100;
SELECT told_sorted(), count(*) FROM marks;
CREATE OR REPLACE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'native %', NEW.k; END $$;
INSERT INTO marks VALUES (101);

-- Each partition fires its own.
CREATE TABLE days (k int, day int) PARTITION BY LIST (day) DISTRIBUTED BY (k);
CREATE TABLE day_1 PARTITION OF days FOR VALUES IN (1);
CREATE TRIGGER tell AFTER INSERT OR UPDATE OR DELETE ON days FOR EACH ROW EXECUTE FUNCTION tell();
CREATE TABLE day_2 PARTITION OF days FOR VALUES IN (2);
INSERT INTO days VALUES (1, 1), (2, 2), (3, 1);
INSERT INTO day_2 VALUES (4, 2);
UPDATE days SET day = 2 WHERE k = 1;
SELECT told();

-- A statement fires only its own events.
CREATE FUNCTION also(k int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN INSERT INTO days VALUES (k, 1); RETURN k; END $$;
INSERT INTO people (team, id) VALUES (1, 50) RETURNING also(team);
-- The trigger that the function fires would see the later rows.
-- refuse: 0A000
INSERT INTO people (team, id) VALUES (2, 50), (6, 50) RETURNING also(team);
SELECT told();

-- Only the operations that need the cluster leave the worker.
CREATE TABLE late (k int, name text) DISTRIBUTED BY (k);
CREATE TRIGGER check_name AFTER INSERT ON late FOR EACH ROW EXECUTE FUNCTION whisper();
CREATE TRIGGER tell AFTER DELETE ON late FOR EACH ROW EXECUTE FUNCTION tell();
BEGIN ISOLATION LEVEL SERIALIZABLE;
INSERT INTO late VALUES (1, 'fine');
COMMIT;
INSERT INTO late VALUES (2, 'bad');
DELETE FROM late;
SELECT told();

-- A snapshot from before the trigger cannot lose its events.
2: BEGIN ISOLATION LEVEL REPEATABLE READ;
2: SELECT count(*) FROM history;
CREATE TRIGGER told_late AFTER INSERT ON late FOR EACH ROW EXECUTE FUNCTION tell();
-- refuse: 0A000
2: INSERT INTO late VALUES (3, 'unseen');
2: ROLLBACK;

-- What could not fire them as PostgreSQL does.
CREATE FUNCTION leave(t int) RETURNS void LANGUAGE sql AS 'DELETE FROM people WHERE team = t';
howdah: SELECT declare_shard_local('leave(int)');
-- refuse: 0A000
SELECT leave(team) FROM teams;
WITH d AS (DELETE FROM days) DELETE FROM people;
CREATE TABLE kinds (kind int PRIMARY KEY) DISTRIBUTED REPLICATED;
INSERT INTO kinds VALUES (1), (2);
ALTER TABLE days ADD FOREIGN KEY (day) REFERENCES kinds ON DELETE CASCADE;
DELETE FROM kinds;
CREATE TRIGGER tell AFTER DELETE ON teams FOR EACH ROW EXECUTE FUNCTION tell();
DELETE FROM teams;
SELECT told_sorted();
CREATE FUNCTION still() RETURNS trigger LANGUAGE plpgsql STABLE AS $$ BEGIN PERFORM FROM late; RETURN NULL; END $$;
CREATE TRIGGER still AFTER INSERT ON late FOR EACH ROW EXECUTE FUNCTION still();
-- refuse: 0A000
INSERT INTO late VALUES (4);
DROP TRIGGER still ON late;
ALTER TABLE late ADD twice int GENERATED ALWAYS AS (k * 2) VIRTUAL;
INSERT INTO late VALUES (4);
CREATE TABLE trunk (k int PRIMARY KEY) DISTRIBUTED BY (k);
CREATE TABLE twig (k int REFERENCES trunk ON DELETE CASCADE) DISTRIBUTED BY (k);
CREATE TABLE branch (k int PRIMARY KEY REFERENCES trunk ON DELETE CASCADE) DISTRIBUTED BY (k);
CREATE TABLE leaf (k int REFERENCES branch ON DELETE CASCADE) DISTRIBUTED BY (k);
CREATE FUNCTION count_leaves() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM FROM leaf; RETURN NULL; END $$;
CREATE TRIGGER count_leaves AFTER DELETE ON twig FOR EACH ROW EXECUTE FUNCTION count_leaves();
DELETE FROM trunk;
