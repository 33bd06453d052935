-- Where a stepped call meets the rest of its statement, the answer is PostgreSQL's or a refusal.
CREATE TABLE jobs (k int PRIMARY KEY, v int) DISTRIBUTED BY (k);
CREATE TABLE calls (k int) DISTRIBUTED BY (k);
CREATE SEQUENCE tickets;
INSERT INTO jobs SELECT g, g FROM generate_series(1, 6) g;
CREATE FUNCTION noted(a int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN INSERT INTO calls VALUES (a); RETURN a; END $$;
CREATE FUNCTION made() RETURNS bigint LANGUAGE sql AS $$ WITH gone AS (DELETE FROM calls RETURNING 1) SELECT count(*) FROM gone $$;

-- A call that changes the rows of its statement.
CREATE FUNCTION bumped(a int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN UPDATE jobs SET v = v + 100 WHERE k = a; RETURN a; END $$;
CREATE FUNCTION job_count() RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT count(*) FROM jobs); END $$;
UPDATE jobs SET v = v + bumped(k) WHERE k = 1;
-- refuse: 0A000
DELETE FROM jobs WHERE k = 6 AND bumped(6) = 6;
INSERT INTO jobs VALUES (bumped(2), 5) ON CONFLICT (k) DO UPDATE SET v = 0;
-- refuse: 0A000
MERGE INTO jobs USING (SELECT bumped(1) a) z ON k = a WHEN MATCHED THEN UPDATE SET v = 0;
SELECT bumped(k) FROM jobs WHERE k = 1 FOR UPDATE;
-- refuse: 0A000
WITH i AS (INSERT INTO jobs VALUES (7, 0)) SELECT job_count();
INSERT INTO jobs VALUES (7, 0), (8, job_count()) RETURNING v;
UPDATE jobs SET v = job_count() RETURNING v;
UPDATE jobs SET v = job_count() + noted(k) WHERE k = 1 RETURNING v;
UPDATE jobs SET v = job_count() WHERE k = 1 RETURNING v;
UPDATE jobs SET v = noted(k) WHERE k = 2;
INSERT INTO jobs VALUES (bumped(2) + 10, 0);
SELECT *, made() FROM jobs WHERE k < 3 ORDER BY k;

-- A call that changes what its statement reads.
CREATE FUNCTION make(name text) RETURNS text LANGUAGE plpgsql AS $$ BEGIN EXECUTE format('CREATE TABLE %I (a int)', name); RETURN name; END $$;
-- refuse: 0A000
SELECT make(n) FROM unnest(ARRAY['m1', 'm2']) n WHERE to_regclass(n) IS NULL;
SELECT make(n) FROM unnest(ARRAY['m1', 'm2']) n;
INSERT INTO calls SELECT length(make('m3'));
SET app.mode = 'old';
CREATE FUNCTION switch(mode text) RETURNS int LANGUAGE plpgsql AS $$ BEGIN PERFORM FROM jobs; PERFORM set_config('app.mode', mode, false); RETURN 1; END $$;
-- refuse: 0A000
SELECT current_setting('app.mode'), switch('new');
-- refuse: 0A000
SELECT switch('new') WHERE current_setting('app.mode') = 'old';
SELECT switch('new');
SHOW app.mode;
SELECT noted(1), current_setting('check_function_bodies');
CREATE FUNCTION emptied() RETURNS int LANGUAGE plpgsql AS $$ BEGIN TRUNCATE calls; RETURN 1; END $$;
-- refuse: 0A000
SELECT emptied(), count(*) FROM calls;
-- refuse: 0A000
INSERT INTO calls VALUES (emptied());
SELECT made();

-- Two volatile aggregates that look alike are two.
SELECT sum(noted(k)), sum(noted(k)) FROM jobs;
SELECT made();
SELECT k % 2, sum(noted(k)) FROM jobs GROUP BY 1 ORDER BY 2;
SELECT made();
SELECT sum(nextval('tickets')), sum(nextval('tickets')) FROM jobs;

-- STABLE is only a claim.
CREATE FUNCTION claims(a int) RETURNS int LANGUAGE sql STABLE AS 'SELECT noted(a)';
SELECT claims(1) FROM jobs;
SELECT made();
CREATE FUNCTION ticket() RETURNS bigint LANGUAGE sql STABLE AS $$ SELECT nextval('tickets') FROM jobs LIMIT 1 $$;
SELECT ticket() FROM generate_series(1, 3);
CREATE FUNCTION mode_now() RETURNS text LANGUAGE plpgsql STABLE AS $$ BEGIN PERFORM FROM jobs; RETURN current_setting('app.mode'); END $$;
SELECT switch(g::text), mode_now() FROM generate_series(1, 3) g;
DO $$ DECLARE x int; n int := 4; BEGIN
    SELECT noted(k) INTO x FROM jobs ORDER BY k LIMIT 5; SELECT noted(k) INTO x FROM jobs ORDER BY k LIMIT n; END $$;
SELECT made();

-- Values that are kept as text.
-- refuse: 0A000
DO $$ DECLARE d date; BEGIN PERFORM FROM jobs; SET LOCAL datestyle = 'SQL, DMY'; d := make_date(2020, 2, 4); END $$;
CREATE FUNCTION same(a interval) RETURNS interval LANGUAGE plpgsql SET intervalstyle = 'sql_standard' AS $$ BEGIN PERFORM FROM jobs; RETURN a * 1; END $$;
-- refuse: 0A000
SELECT same('-1 day -2 hours');
CREATE FUNCTION named(t regclass) RETURNS regclass LANGUAGE plpgsql SET search_path = pg_catalog AS $$ BEGIN EXECUTE format('SELECT FROM %s', t); RETURN t; END $$;
SELECT named('jobs');
DO $$ DECLARE t regclass := 'm1'; BEGIN ALTER TABLE m1 RENAME TO m0; CREATE TABLE m1 (); RAISE '%', t; END $$;
CREATE FUNCTION roomy() RETURNS void LANGUAGE plpgsql SET work_mem = '9MB' AS $$ BEGIN PERFORM FROM jobs; SET work_mem = '11MB'; END $$;
BEGIN;
SELECT roomy();
SHOW work_mem;
ROLLBACK;

-- Cursors that functions hand on.
CREATE FUNCTION opened() RETURNS refcursor LANGUAGE plpgsql AS $$ DECLARE c refcursor; BEGIN OPEN c FOR SELECT k FROM jobs ORDER BY k; RETURN c; END $$;
CREATE FUNCTION first_of(c refcursor) RETURNS int LANGUAGE plpgsql AS $$ DECLARE x int; BEGIN FETCH c INTO x; RETURN x; END $$;
CREATE FUNCTION cursor_on(a int) RETURNS refcursor LANGUAGE plpgsql AS $$ DECLARE c refcursor := 'c' || a; BEGIN OPEN c FOR SELECT a; RETURN c; END $$;
SELECT first_of(opened());
SELECT first_of(cursor_on(3));
BEGIN;
SELECT cursor_on(k) FROM jobs;
FETCH c2;
COMMIT;

-- Plain calls make no function on the catalog, so one transaction can have any number.
CREATE FUNCTION doubled(a int) RETURNS int LANGUAGE plpgsql STRICT AS $$ BEGIN IF a < 0 THEN PERFORM FROM jobs; END IF; RETURN 2 * a; END $$;
SELECT doubled(doubled(k)), doubled(NULL), doubled(a => 2) FROM jobs;
SELECT * FROM doubled(4);

-- Where a statement on local tables cannot be stepped, the catalog makes the calls itself.
CREATE TABLE plain (k int PRIMARY KEY, n bigint);
CREATE FUNCTION rows_in(t text) RETURNS bigint LANGUAGE plpgsql AS $$ DECLARE n bigint; BEGIN EXECUTE 'SELECT count(*) FROM ' || t INTO n; RETURN n; END $$;
INSERT INTO plain SELECT g, rows_in('plain') FROM generate_series(1, 3) g RETURNING *, rows_in('plain');
UPDATE plain SET n = n + rows_in('plain') RETURNING *;
INSERT INTO plain VALUES (4, rows_in('jobs'));
UPDATE plain SET n = rows_in('jobs');
SELECT * FROM plain;
