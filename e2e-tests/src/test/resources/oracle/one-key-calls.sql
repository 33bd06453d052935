-- A function that keeps to one key runs on that key's worker, as one task.
CREATE TABLE teams (team bigint PRIMARY KEY, credit numeric NOT NULL DEFAULT 100 CHECK (credit >= 0), kind int DEFAULT 1) DISTRIBUTED BY (team);
CREATE TABLE spent (team bigint REFERENCES teams, amount numeric, at timestamptz DEFAULT now()) DISTRIBUTED BY (team);
CREATE TABLE kinds (kind int PRIMARY KEY, fee numeric) DISTRIBUTED REPLICATED;
INSERT INTO teams (team) SELECT generate_series(1, 12);
INSERT INTO kinds VALUES (1, 0.5);
CREATE FUNCTION total(t bigint) RETURNS numeric LANGUAGE sql STABLE AS 'SELECT coalesce(sum(amount), 0) FROM spent WHERE team = t';
CREATE FUNCTION spend(amount numeric, t bigint, OUT rest numeric, OUT outcome text) LANGUAGE plpgsql AS $$
    DECLARE own record; part numeric; BEGIN
    SELECT * INTO STRICT own FROM teams WHERE team = t FOR UPDATE;
    FOREACH part IN ARRAY ARRAY[amount, (SELECT fee FROM kinds WHERE kind = own.kind)] LOOP
        UPDATE teams SET credit = credit - part WHERE team = t RETURNING credit INTO rest;
        INSERT INTO spent (team, amount) VALUES (t, part);
    END LOOP;
    outcome := concat(total(t), ' ', (SELECT bool_and(at <= now()) FROM spent s JOIN teams USING (team) WHERE team = t));
    EXCEPTION WHEN check_violation THEN outcome := SQLSTATE; END $$;
-- stats: workers == 1, tasks == 1
SELECT * FROM spend(10, 3);
-- stats: workers == 1, tasks == 1
SELECT spend(1000, 3), total(3);
SELECT spend(1, 99);
SELECT spend(1, NULL);
-- stats: tasks == 1
SELECT spend(1, team) FROM teams WHERE team = 4;
-- stats: tasks == 1
UPDATE teams SET credit = total(team) WHERE team = 3 RETURNING credit;
-- stats: tasks <= 2, rowsShuffled == 0
SELECT team, total(team) FROM teams WHERE total(team) < 5 ORDER BY team;
BEGIN;
SELECT spend(1, 5);
SELECT count(*) FROM spent WHERE at = now();
ROLLBACK;
BEGIN READ ONLY;
SELECT total(5);
SELECT spend(1, 5);
ROLLBACK;
BEGIN ISOLATION LEVEL SERIALIZABLE;
-- stats: tasks == 1
SELECT spend(2, 6);
COMMIT;

-- Anywhere else it is stepped.
SELECT total(3), total(4), total(6);
SELECT team, total(team + 1) FROM teams;
SELECT g, total(t.team) FROM generate_series(2, 14) g LEFT JOIN teams t ON t.team = g;
SELECT a.team, total(a.team) FROM teams a JOIN teams b ON b.team = a.team + 1;
SELECT spend(1, team) FROM teams ORDER BY team DESC LIMIT 3;
SELECT spend(t => 7, amount => 1);
SELECT count(*) FROM teams WHERE team = total(6) * 2;
SELECT team, total(team) FROM teams;

-- None of these keeps to one key.
CREATE FUNCTION moved_on(t bigint) RETURNS numeric LANGUAGE plpgsql AS $$ BEGIN
    FOR i IN 1..2 LOOP PERFORM FROM teams WHERE team = t; t := t + 1; END LOOP; RETURN (SELECT credit FROM teams WHERE team = t); END $$;
CREATE FUNCTION hidden(t bigint) RETURNS numeric LANGUAGE plpgsql AS $$ BEGIN
    DECLARE t bigint := 4; BEGIN RETURN (SELECT credit FROM teams WHERE team = t); END; END $$;
CREATE FUNCTION either(a bigint, b bigint) RETURNS numeric LANGUAGE sql AS 'SELECT total(a) + total(b)';
CREATE FUNCTION shadowed(team bigint) RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM teams t WHERE t.team = team';
CREATE FUNCTION rekey(t bigint) RETURNS bigint LANGUAGE sql AS 'UPDATE teams SET team = team + 50 WHERE team = t RETURNING team';
SELECT moved_on(1);
SELECT moved_on(2);
SELECT hidden(1);
SELECT hidden(3);
SELECT either(3, 4);
SELECT either(3, 6);
SELECT shadowed(1);
SELECT rekey(1);
SELECT rekey(2);
SELECT g FROM generate_series(51, 52) g WHERE EXISTS (SELECT FROM teams WHERE team = g);

-- The proof follows the function and its tables.
CREATE OR REPLACE FUNCTION total(t bigint) RETURNS numeric LANGUAGE sql STABLE AS 'SELECT sum(amount) FROM spent WHERE team >= t';
SELECT * FROM spend(1, 3);
CREATE FUNCTION own_path(t bigint) RETURNS numeric LANGUAGE sql SET search_path = ${case} AS 'SELECT credit FROM teams WHERE team = t';
-- stats: tasks == 1
SELECT own_path(4);
CREATE TEMP TABLE teams AS SELECT 4::bigint AS team, 7 AS credit;
SELECT own_path(4);
DROP TABLE pg_temp.teams;

-- So does a procedure.
CREATE PROCEDURE top_up(t bigint, INOUT amount numeric, OUT note text) LANGUAGE plpgsql AS $$ BEGIN
    UPDATE teams SET credit = credit + amount WHERE team = t RETURNING credit INTO STRICT amount; note := 'done'; END $$;
CREATE PROCEDURE clear(t int) LANGUAGE sql AS 'DELETE FROM spent WHERE team = t';
-- stats: workers == 1, tasks == 1
CALL top_up(8, 2.5, NULL);
CALL top_up(amount => total(12), t => 9, note => NULL);
CALL top_up(99, 1, NULL);
CALL clear(3);
DO $$ DECLARE n numeric := 1; note text; BEGIN FOR t IN 3..6 LOOP CALL top_up(t, n, note); END LOOP; CALL clear(4); END $$;
SELECT team, credit, total(team) FROM teams;

-- And a trigger that keeps to the key of its row.
CREATE TABLE tallies (team bigint PRIMARY KEY, n int) DISTRIBUTED BY (team);
CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF TG_OP <> 'INSERT' THEN UPDATE tallies SET n = n - 1 WHERE team = OLD.team; END IF;
    IF TG_OP = 'DELETE' THEN RETURN OLD; END IF;
    INSERT INTO tallies VALUES (NEW.team, 1) ON CONFLICT (team) DO UPDATE SET n = tallies.n + 1;
    NEW.amount := (SELECT n FROM tallies WHERE team = NEW.team); RETURN NEW; END $$;
CREATE TRIGGER tally BEFORE INSERT OR UPDATE OR DELETE ON spent FOR EACH ROW EXECUTE FUNCTION tally();
-- stats: tasks == 2, rowsToCoordinator == 0
INSERT INTO spent SELECT team, g FROM teams, generate_series(1, 3) g;
-- stats: tasks == 1
DELETE FROM spent WHERE team = 8 AND amount = 1;
-- stats: tasks == 1
CALL clear(9);
UPDATE spent SET team = team + 1 WHERE team BETWEEN 7 AND 10 AND amount = 2;
SELECT g, (SELECT n FROM tallies WHERE team = g) FROM generate_series(1, 12) g;
SELECT count(*) FROM tallies;

-- A worker has its own clock and its own time-outs.
CREATE FUNCTION assigns_now(t bigint) RETURNS boolean LANGUAGE plpgsql AS $$ DECLARE x timestamptz; BEGIN
    PERFORM FROM teams WHERE team = t; x := 'now'; RETURN x = now(); END $$;
CREATE FUNCTION returns_time(t bigint, given text) RETURNS timestamptz LANGUAGE plpgsql AS $$ BEGIN
    PERFORM FROM teams WHERE team = t; RETURN given; END $$;
CREATE FUNCTION patience(t bigint) RETURNS text LANGUAGE sql AS $$ SELECT current_setting('statement_timeout') FROM teams WHERE team = t $$;
BEGIN;
SET LOCAL statement_timeout = '77s';
SELECT assigns_now(5);
SELECT returns_time(5, 'now') = now();
SELECT patience(5);
COMMIT;
