-- What a write that goes row by row has to keep track of.
-- include: trigger-log.fixture
CREATE TABLE t (k int PRIMARY KEY, v int) DISTRIBUTED BY (k);
INSERT INTO t SELECT g, 0 FROM generate_series(1, 6) g;

-- An upsert meets a row that it has moved.
INSERT INTO t VALUES (1, 5), (40, 6) ON CONFLICT (k) DO UPDATE SET k = 40;
INSERT INTO t VALUES (2, 5), (40, 6) ON CONFLICT (k) DO UPDATE SET k = 40;
INSERT INTO t VALUES (3, 5), (40, 6) ON CONFLICT (k) DO UPDATE SET k = 40;

-- A row that a trigger skips can still be changed.
CREATE FUNCTION positive() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    PERFORM FROM elsewhere; IF NEW.v = 77 THEN NEW.k := 77; END IF; RETURN CASE WHEN NEW.v >= 0 THEN NEW END; END $$;
CREATE TRIGGER positive BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION positive();
UPDATE t SET v = d FROM (VALUES (1, -1), (1, 5), (1, -2)) s (i, d) WHERE k = i;
MERGE INTO t USING (VALUES (2, -1), (2, 5)) s (i, d) ON k = i WHEN MATCHED THEN UPDATE SET v = d;
CREATE SEQUENCE draws;
UPDATE t SET v = sign(nextval('draws')) FROM generate_series(1, 3) WHERE k = 3;
UPDATE t SET v = 77 WHERE k = 6;
SELECT *, currval('draws') FROM t;

-- An update of other columns does not wait for a foreign key's check.
CREATE TABLE c (k int REFERENCES t DEFERRABLE) DISTRIBUTED BY (k);
1: BEGIN;
1: INSERT INTO c VALUES (1);
2: UPDATE t SET v = 9 WHERE k = 1;
1: ROLLBACK;

-- A trigger changes a row that is yet to come.
CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN UPDATE t SET v = v + 1 WHERE k <> OLD.k; RETURN NULL; END $$;
CREATE TRIGGER meddle BEFORE DELETE ON t FOR EACH ROW EXECUTE FUNCTION meddle();
DELETE FROM t;
DELETE FROM t WHERE k = 1;

-- Deferred events.
CREATE CONSTRAINT TRIGGER late AFTER INSERT ON c DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION tell();
BEGIN;
INSERT INTO c VALUES (1);
TRUNCATE t CASCADE;
ROLLBACK;
BEGIN;
INSERT INTO c VALUES (1);
CREATE TEMP TABLE c (k int);
TRUNCATE c;
DROP TABLE c;
DROP TRIGGER late ON c;
COMMIT;
SELECT told();

-- An assignment refuses the string that a cast would cut.
CREATE DOMAIN short AS varchar(3);
CREATE TYPE pair AS (n int, s varchar(3));
CREATE TABLE cut (k int, a short[], p pair) DISTRIBUTED BY (k);
INSERT INTO cut (k, a) VALUES (1, ARRAY['abcdef']);
INSERT INTO cut (k, p) VALUES (1, ROW(1, 'abcdef'::text));
INSERT INTO cut (k, a) SELECT k, ARRAY[repeat('x', k)] FROM t;
INSERT INTO cut VALUES (1, ARRAY['abc'], ROW(1.5, 'abc')), (2, '{ab}', '(2,ab)'), (3, NULL, NULL) RETURNING *;
INSERT INTO cut SELECT k + 3, a, p FROM cut RETURNING *;
UPDATE cut SET (a, k) = (SELECT ARRAY[repeat('x', max(k))], 1 FROM t);
CREATE TRIGGER tell BEFORE INSERT OR UPDATE ON cut FOR EACH ROW EXECUTE FUNCTION tell();
INSERT INTO cut (k, a) VALUES (1, ARRAY['abcdef']);
UPDATE cut SET p = ROW(1, 'abcdef'::text);
UPDATE cut SET a = ARRAY['z'] RETURNING *;

-- A variable that names a relation.
CREATE TABLE names (k int, name text) DISTRIBUTED BY (k);
CREATE FUNCTION named() RETURNS trigger LANGUAGE plpgsql AS $$ DECLARE r regclass := TG_RELID; BEGIN
    INSERT INTO names VALUES (NEW.k, r::text); RETURN NULL; END $$;
CREATE TRIGGER named AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION named();
INSERT INTO t VALUES (90), (91);
SELECT * FROM names;
