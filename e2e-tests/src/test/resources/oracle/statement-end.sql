-- Cascades, checks and AFTER triggers belong after all of a statement's writes, and functions see its own rows.
CREATE TABLE teams (team int PRIMARY KEY, points int DEFAULT 0) DISTRIBUTED BY (team);
CREATE TABLE players (team int REFERENCES teams ON DELETE CASCADE, shirt int, PRIMARY KEY (team, shirt)) DISTRIBUTED BY (team);
CREATE TABLE goals (team int, shirt int, FOREIGN KEY (team, shirt) REFERENCES players ON DELETE CASCADE) DISTRIBUTED BY (team);
CREATE TABLE fans (team int REFERENCES teams, name text) DISTRIBUTED BY (team);
WITH t AS (INSERT INTO teams SELECT generate_series(1, 12) RETURNING team),
  p AS (INSERT INTO players SELECT team, 9 FROM t RETURNING *) INSERT INTO goals TABLE p;
-- refuse: 0A000
WITH t AS (DELETE FROM teams WHERE team < 4 RETURNING team) DELETE FROM goals WHERE team IN (TABLE t) RETURNING *;
WITH g AS (DELETE FROM goals WHERE team < 4 RETURNING team) DELETE FROM teams WHERE team IN (TABLE g) RETURNING team;
WITH t AS (UPDATE teams SET points = 1 RETURNING team) UPDATE goals SET shirt = 9 WHERE team IN (TABLE t);
WITH f AS (INSERT INTO fans VALUES (5, 'a'), (6, 'b') RETURNING team) INSERT INTO teams SELECT team + 100 FROM f;
-- refuse: 0A000
WITH f AS (INSERT INTO fans VALUES (50, 'a'), (60, 'b') RETURNING team) INSERT INTO teams SELECT team FROM f;
WITH f AS (INSERT INTO fans VALUES (50, 'a') RETURNING team) UPDATE teams SET points = 2 WHERE team IN (TABLE f);

CREATE FUNCTION score() RETURNS trigger LANGUAGE plpgsql AS
  'BEGIN UPDATE teams SET points = points + 1 WHERE team = NEW.team; RETURN NULL; END';
howdah: SELECT declare_shard_local('score()');
CREATE TRIGGER score AFTER INSERT ON goals FOR EACH ROW EXECUTE FUNCTION score();
-- refuse: 0A000
WITH g AS (INSERT INTO goals VALUES (7, 9), (8, 9) RETURNING team) UPDATE teams SET points = 10 WHERE team IN (TABLE g);
WITH g AS (INSERT INTO goals VALUES (7, 9), (8, 9) RETURNING team) INSERT INTO fans SELECT team, 'new' FROM g;
SELECT * FROM teams;

-- A shard-local trigger would run on the old worker of a row whose key changes.
CREATE TABLE scouts (team int, name text) DISTRIBUTED BY (team);
INSERT INTO scouts SELECT team, 'x' FROM teams;
CREATE TRIGGER score AFTER UPDATE ON scouts FOR EACH ROW EXECUTE FUNCTION score();
-- refuse: 0A000
UPDATE scouts SET team = team + 1;
UPDATE scouts SET team = 7, name = 'y' WHERE team = 7;

-- What a statement has written to a reference table is on the workers for its later writes.
CREATE TABLE kits (kit int PRIMARY KEY, colour text) DISTRIBUTED REPLICATED;
CREATE TABLE shirts (team int, kit int REFERENCES kits, colour text) DISTRIBUTED BY (team);
CREATE FUNCTION dye() RETURNS trigger LANGUAGE plpgsql AS
  'BEGIN NEW.colour := (SELECT colour FROM kits WHERE kit = NEW.kit); RETURN NEW; END';
CREATE TRIGGER dye BEFORE INSERT ON shirts FOR EACH ROW EXECUTE FUNCTION dye();
WITH k AS (INSERT INTO kits VALUES (1, 'red'), (2, 'blue') RETURNING kit)
  INSERT INTO shirts SELECT g, kit FROM k, generate_series(1, 6) g RETURNING *;
WITH k AS (UPDATE kits SET colour = 'green' WHERE kit = 1 RETURNING kit) INSERT INTO shirts SELECT 7, kit FROM k RETURNING *;
WITH k AS (DELETE FROM kits WHERE kit = 2 RETURNING kit) DELETE FROM shirts WHERE kit IN (TABLE k);

-- The changes of code that the catalog runs by itself, as for an operator, reach the workers only in sum.
CREATE FUNCTION renumber(int) RETURNS int LANGUAGE sql AS 'UPDATE kits SET kit = 5; UPDATE kits SET kit = $1; SELECT 0';
CREATE OPERATOR @@@ (RIGHTARG = int, FUNCTION = renumber);
-- refuse: 0A000
SELECT @@@ 1;
SELECT renumber(1);
CREATE FUNCTION drop_kits(int) RETURNS boolean LANGUAGE plpgsql AS
  'BEGIN DELETE FROM kits; RETURN true; EXCEPTION WHEN foreign_key_violation THEN RETURN false; END';
CREATE OPERATOR ### (RIGHTARG = int, FUNCTION = drop_kits);
-- refuse: 0A000
SELECT ### 0;
SELECT drop_kits(0);
DO $$ BEGIN DELETE FROM kits; END $$;
DO $$ BEGIN INSERT INTO kits VALUES (3, 'a'); DELETE FROM kits WHERE kit = 3; INSERT INTO kits VALUES (3, 'b'); END $$;
SELECT DISTINCT k.* FROM kits k, shirts;

-- Its rows' locks and the checks of foreign keys conflict, on every worker.
1: BEGIN;
1: SELECT kit FROM kits WHERE kit = 3 FOR UPDATE;
2: INSERT INTO shirts SELECT g, 1 FROM generate_series(1, 6) g;
2&: INSERT INTO shirts VALUES (2, 3);
1: COMMIT;
2<: ;
1: BEGIN;
1: INSERT INTO shirts VALUES (4, 3);
2: SELECT kit FROM kits FOR NO KEY UPDATE NOWAIT;
2: SELECT k.kit FROM teams, kits k WHERE team = 5 FOR UPDATE OF k NOWAIT;
2&: SELECT kit FROM (TABLE kits) k WHERE kit = 3 FOR UPDATE;
1: INSERT INTO shirts SELECT g, 3 FROM generate_series(1, 6) g;
1: COMMIT;
2<: ;
1: BEGIN;
1: INSERT INTO shirts VALUES (1, 1);
2&: UPDATE kits SET kit = 9 WHERE kit = 1;
1: INSERT INTO shirts SELECT g, 1 FROM generate_series(1, 6) g;
1: COMMIT;
2<: ;

CREATE TABLE benches (team int DEFAULT 5 REFERENCES teams ON DELETE SET DEFAULT) DISTRIBUTED BY (team);
INSERT INTO benches SELECT team FROM teams WHERE team > 8;
-- refuse: 0A000
DELETE FROM teams WHERE team > 8;

CREATE TABLE queue (place int, team int);
CREATE FUNCTION last_place() RETURNS int LANGUAGE sql AS 'SELECT count(*)::int FROM queue';
-- refuse: 0A000
INSERT INTO queue SELECT last_place(), team FROM teams;
INSERT INTO queue VALUES (last_place(), (SELECT max(team) FROM teams));
ALTER FUNCTION last_place STABLE;
INSERT INTO queue SELECT last_place(), team FROM teams RETURNING *;
CREATE TABLE tickets (team int, number serial) DISTRIBUTED BY (team);
INSERT INTO tickets VALUES (1) RETURNING number, currval('tickets_number_seq');
INSERT INTO tickets VALUES (1), (2), (3) RETURNING number, lastval();
INSERT INTO tickets SELECT team FROM teams ORDER BY team RETURNING team, number - currval('tickets_number_seq');
-- refuse: 0A000
INSERT INTO tickets VALUES (1), (2) RETURNING number, nextval('tickets_number_seq');

-- A rollback frees those who wait for the rows that it gives up.
1: BEGIN;
1: SAVEPOINT s;
1: UPDATE teams SET points = 0;
1: UPDATE teams SET points = 1 WHERE points = 0;
2&: UPDATE teams SET points = 7 WHERE team = 6;
1: ROLLBACK TO s;
2<: ;
1: UPDATE teams SET points = points + 1;
1: SELECT 1 / 0;
1: ROLLBACK TO s;
1: COMMIT;
SELECT * FROM teams;

-- A function may write a reference table for the distributed write that calls it.
CREATE TABLE brands (brand serial PRIMARY KEY, name text) DISTRIBUTED REPLICATED;
CREATE TABLE boots (team int, brand int REFERENCES brands, name text) DISTRIBUTED BY (team);
CREATE FUNCTION brand_for(text) RETURNS int LANGUAGE sql AS 'INSERT INTO brands (name) VALUES ($1) RETURNING brand';
CREATE FUNCTION label() RETURNS trigger LANGUAGE plpgsql AS
  'BEGIN NEW.name := (SELECT name FROM brands WHERE brand = NEW.brand); RETURN NEW; END';
CREATE TRIGGER label BEFORE INSERT ON boots FOR EACH ROW EXECUTE FUNCTION label();
INSERT INTO boots VALUES (1, brand_for('a')), (2, brand_for('b')) RETURNING *;
SELECT (SELECT brand_for('never')) FROM teams WHERE points < 0;
SELECT count(*) FROM teams WHERE team > 0 OR (SELECT brand_for('never')) = 1;
-- refuse: 0A000
WITH b AS (SELECT brand_for('never') AS brand) SELECT CASE WHEN team < 0 THEN (TABLE b) END FROM teams;
TABLE brands;
ALTER FUNCTION label STABLE;
-- refuse: 0A000
WITH b AS (UPDATE brands SET name = 'new' RETURNING brand) INSERT INTO boots SELECT 3, brand FROM b;

ALTER FUNCTION last_place VOLATILE;
-- refuse: 0A000
WITH p AS (SELECT last_place(), team FROM teams) INSERT INTO queue TABLE p;
-- refuse: 0A000
WITH p AS (INSERT INTO players VALUES (4, 1), (5, 1) RETURNING team) DELETE FROM teams WHERE team IN (TABLE p);
CREATE FUNCTION last_ticket() RETURNS bigint LANGUAGE sql AS 'SELECT lastval()';
-- refuse: 0A000
INSERT INTO tickets VALUES (1), (2) RETURNING number = last_ticket();

1: BEGIN;
1: SELECT kit FROM kits WHERE kit = 3 FOR SHARE;
1: SAVEPOINT s;
1: SELECT kit FROM kits WHERE kit = 3 FOR UPDATE;
2&: INSERT INTO shirts VALUES (2, 3);
1: COMMIT;
2<: ;
