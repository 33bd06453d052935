-- Blocks, savepoints, settings and deferred constraints behave as in one session of one PostgreSQL.
CREATE TABLE parents (id int PRIMARY KEY) DISTRIBUTED BY (id);
CREATE TABLE children (id int REFERENCES parents ON UPDATE CASCADE DEFERRABLE INITIALLY DEFERRED, n int) DISTRIBUTED BY (id);
CREATE TABLE notes (n int);
BEGIN;
INSERT INTO children SELECT g, g FROM generate_series(1, 8) g;
INSERT INTO parents SELECT g FROM generate_series(1, 8) g;
COMMIT;
BEGIN;
INSERT INTO notes VALUES (1);
INSERT INTO children SELECT g, g FROM generate_series(5, 9) g;
COMMIT;
BEGIN;
SET CONSTRAINTS ALL IMMEDIATE;
INSERT INTO children VALUES (20, 1);
COMMIT;
INSERT INTO children VALUES (21, 1), (1, 1) RETURNING id;
SELECT count(*), (SELECT count(*) FROM notes) FROM children;

BEGIN;
INSERT INTO parents VALUES (30);
SAVEPOINT a;
INSERT INTO parents SELECT g FROM generate_series(31, 40) g;
SET LOCAL TimeZone = 'Asia/Tokyo';
SAVEPOINT b;
SELECT min(to_timestamp(id)) FROM parents;
SELECT 1 / (id - 35) FROM parents;
SAVEPOINT c;
RELEASE b;
ROLLBACK TO SAVEPOINT b;
SELECT count(*), min(to_timestamp(id)::text) FROM parents;
ROLLBACK TO a;
SELECT count(*), min(to_timestamp(id)::text) FROM parents;
ROLLBACK TO b;
ROLLBACK TO a;
RELEASE a;
COMMIT AND CHAIN;
SELECT count(*) FROM parents;
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
COMMIT;
SAVEPOINT outside;
ROLLBACK;
BEGIN ISOLATION LEVEL FAST;

-- Settings follow their transaction.
BEGIN;
SET app.tenant = '3';
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
SHOW transaction_isolation;
SELECT n FROM children WHERE id = current_setting('app.tenant')::int;
INSERT INTO notes VALUES (1);
ROLLBACK;
SELECT current_setting('app.tenant', true), current_setting('app.never', true);
BEGIN;
SELECT set_config('app.tenant', '4', true);
SELECT n FROM children WHERE id = current_setting('app.tenant')::int;
COMMIT;
SELECT current_setting('app.tenant');
SET IntervalStyle = iso_8601;
SELECT id * interval '-1 day 2 hours' FROM parents ORDER BY 1 LIMIT 2;
RESET IntervalStyle;
SET statement_timeout = '300ms';
SELECT pg_sleep(60) FROM parents;
RESET statement_timeout;
SET default_transaction_read_only = on;
DELETE FROM children;
SELECT count(*) FROM children a JOIN children b ON a.n = b.id + 1;
SET default_transaction_read_only = off;
howdah: SET citus.shard_count = 8;
-- returns: [["8"]]
howdah: SHOW howdah.shard_count;
-- refuse: 22023
SET howdah.shard_count = 0;
-- refuse: 42704
SET howdah.shard_cuont = 8;
-- refuse: 0A000
SET extra_float_digits = 0;

-- SERIALIZABLE holds on one server.
BEGIN ISOLATION LEVEL SERIALIZABLE;
UPDATE children SET n = n + 1 WHERE id = 1;
SELECT n FROM children WHERE id = 1;
COMMIT;
howdah: BEGIN ISOLATION LEVEL SERIALIZABLE;
-- refuse: 0A000
SELECT count(*) FROM children;
howdah: ROLLBACK;

-- Several statements in one request are one transaction.
INSERT INTO parents VALUES (50), (51), (52); INSERT INTO notes VALUES (2); SELECT 1 / 0;
SELECT count(*), (SELECT count(*) FROM notes) FROM parents;

-- Howdah's own work at the commit is no write of the user's.
CREATE TABLE late_read_only (k int) DISTRIBUTED BY (k);
BEGIN;
ALTER TABLE late_read_only ADD z int DEFAULT 4;
SET TRANSACTION READ ONLY;
COMMIT;
SELECT * FROM late_read_only;

-- A script is parsed whole before any of it runs.
INSERT INTO late_read_only VALUES (1); COMMIT; SELEC 1;
SELECT count(*) FROM late_read_only;
INSERT INTO late_read_only VALUES (2); COMMIT; CREATE TABLE after_commit (k int); INSERT INTO after_commit VALUES (1 / 0);
SELECT count(*) FROM late_read_only;

BEGIN DEFERRABLE;
SELECT current_setting('transaction_deferrable');
SET TRANSACTION NOT DEFERRABLE;
ROLLBACK;
SHOW transaction_deferrable;
