-- A plan outlives only the DDL that cannot affect it. Each statement here runs before a change and after it.
CREATE SCHEMA ${case}_first;
SET search_path = ${case}_first, ${case};
CREATE TABLE ${case}.t (k int PRIMARY KEY, v int DEFAULT 1) DISTRIBUTED BY (k);
INSERT INTO t SELECT g, g FROM generate_series(1, 6) g;

-- A table that hides another, by an identifier and in a string.
SELECT * FROM t WHERE k = 1;
SELECT 't'::regclass::oid = '${case}.t'::regclass::oid, k FROM ${case}.t x WHERE k = 1;
CREATE TABLE ${case}_first.t (k int, other text) DISTRIBUTED BY (k);
SELECT * FROM t WHERE k = 1;
SELECT 't'::regclass::oid = '${case}.t'::regclass::oid, k FROM ${case}.t x WHERE k = 1;
DROP TABLE ${case}_first.t;
SELECT * FROM t WHERE k = 1;
CREATE TABLE ${case}.u (k int, other text) DISTRIBUTED BY (k);
SELECT * FROM t WHERE k = 1;
ALTER TABLE u SET SCHEMA ${case}_first;
ALTER TABLE u RENAME TO t;
SELECT * FROM t WHERE k = 1;
DROP TABLE ${case}_first.t;
SET search_path = ${case};

-- Columns, defaults and keys.
SELECT * FROM t WHERE k = 1;
SELECT k, v FROM t GROUP BY k;
INSERT INTO t (k) VALUES (7) RETURNING *;
ALTER TABLE t ADD COLUMN w text DEFAULT 'w';
SELECT * FROM t WHERE k = 1;
INSERT INTO t (k) VALUES (8) RETURNING *;
CREATE SEQUENCE s START 100;
INSERT INTO t (k) VALUES (9) RETURNING *;
ALTER TABLE t ALTER v SET DEFAULT nextval('s');
INSERT INTO t (k) VALUES (10) RETURNING *;
SELECT k, v FROM t GROUP BY k;
ALTER TABLE t DROP CONSTRAINT t_pkey;
SELECT k, v FROM t GROUP BY k;

-- A better overload, operator or cast, and a new body.
CREATE FUNCTION f(numeric) RETURNS text IMMUTABLE RETURN 'numeric';
CREATE FUNCTION near(numeric, numeric) RETURNS boolean IMMUTABLE RETURN true;
CREATE FUNCTION near(int, int) RETURNS boolean IMMUTABLE RETURN false;
CREATE OPERATOR <~> (FUNCTION = near, LEFTARG = numeric, RIGHTARG = numeric);
SELECT f(v), v <~> v FROM t WHERE k = 1;
CREATE FUNCTION f(int) RETURNS int IMMUTABLE RETURN 1;
SELECT f(v), v <~> v FROM t WHERE k = 1;
CREATE OPERATOR <~> (FUNCTION = near, LEFTARG = int, RIGHTARG = int);
SELECT f(v), v <~> v FROM t WHERE k = 1;
CREATE OR REPLACE FUNCTION f(int) RETURNS int RETURN nextval('s');
SELECT f(v), v <~> v FROM t WHERE k = 1;

-- A row type that the statement does not name.
CREATE TABLE shape (a int);
CREATE FUNCTION shapes() RETURNS SETOF shape IMMUTABLE LANGUAGE plpgsql AS 'DECLARE r shape; BEGIN RETURN NEXT r; END';
SELECT * FROM t, shapes() WHERE k = 1;
ALTER TABLE shape ADD COLUMN b text;
SELECT * FROM t, shapes() WHERE k = 1;

-- An enum's label.
CREATE TYPE mood AS ENUM ('a', 'b');
SELECT k, 'a'::mood FROM t WHERE k = 1;
ALTER TYPE mood RENAME VALUE 'a' TO 'c';
ALTER TYPE mood RENAME VALUE 'b' TO 'a';
SELECT k, 'a'::mood FROM t WHERE k = 1;

-- A view under a view, and a table under both that is placed later.
CREATE TABLE later (k int);
INSERT INTO later SELECT generate_series(1, 6);
CREATE VIEW lower AS SELECT k FROM later;
CREATE VIEW upper AS SELECT k FROM lower;
SELECT * FROM upper;
howdah: SELECT create_distributed_table('later', 'k');
SELECT * FROM upper;
CREATE OR REPLACE VIEW lower AS SELECT k FROM later WHERE k > 3;
SELECT * FROM upper;
ALTER TABLE later RENAME k TO renamed;
SELECT * FROM upper;

-- A policy that asks the time.
SELECT count(*) FROM later;
CREATE POLICY recent ON later USING (renamed < 3 AND now() > '2000-01-01');
ALTER TABLE later ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
SELECT count(*) FROM later;

-- A foreign key from another table.
CREATE TABLE parent (k int PRIMARY KEY) DISTRIBUTED BY (k);
CREATE TABLE child (k int) DISTRIBUTED BY (k);
INSERT INTO parent SELECT generate_series(1, 6);
UPDATE parent SET k = k + 10 WHERE k = 1;
INSERT INTO child VALUES (2);
ALTER TABLE child ADD FOREIGN KEY (k) REFERENCES parent ON UPDATE CASCADE;
UPDATE parent SET k = k + 10 WHERE k = 2;
SELECT * FROM child JOIN parent USING (k);

-- A block has another connection analyse its statements: with its own settings, and past its own locks and their queue.
CREATE TABLE ${case}_first.parent (hides text);
BEGIN;
SET LOCAL search_path = ${case}_first;
SELECT * FROM parent;
ROLLBACK;
BEGIN;
LOCK child;
SELECT k AS locked FROM child;
ROLLBACK;
BEGIN;
SELECT * FROM shape;
2: SET search_path = ${case};
2&: ALTER TABLE shape ADD COLUMN c int;
SELECT a AS queued FROM shape;
COMMIT;
2<: ;

DROP SCHEMA ${case}_first CASCADE;
