-- A lone write that has been quick commits in its own command. Nothing of one that fails may stay.
CREATE TABLE t (k int, n int CHECK (n < 100), u int, UNIQUE (k, u) DEFERRABLE INITIALLY DEFERRED) DISTRIBUTED BY (k);
INSERT INTO t VALUES (1, 1, 1);
INSERT INTO t VALUES (1, 2, 2);
INSERT INTO t VALUES (1, 3, 3);
INSERT INTO t VALUES (1, 100, 4);
INSERT INTO t VALUES (1, 4, 3);
INSERT INTO t VALUES (1, 5, 5);
UPDATE t SET n = n + 1 WHERE k = 1;
UPDATE t SET n = n + 1 WHERE k = 1;
UPDATE t SET n = n + 94 WHERE k = 1;
UPDATE t SET n = n + 1 WHERE k = 2;
1: SELECT * FROM t ORDER BY u;

-- In a block it commits nothing.
BEGIN;
UPDATE t SET n = n + 1 WHERE k = 1;
ROLLBACK;
SELECT * FROM t ORDER BY u;

-- It waits for a row, and for DDL.
1: BEGIN;
1: UPDATE t SET n = 0 WHERE k = 1;
2&: UPDATE t SET n = n + 1 WHERE k = 1;
1: COMMIT;
2<: ;
1: BEGIN;
1: ALTER TABLE t ALTER n TYPE numeric USING n / 2.0;
2&: UPDATE t SET n = n + 1 WHERE k = 1;
1: COMMIT;
2<: ;
SELECT * FROM t ORDER BY u;

-- One that times out has not committed.
SET statement_timeout = '300ms';
UPDATE t SET n = n + 1 WHERE k = 1;
UPDATE t SET n = n + 1 WHERE k = 1;
1: BEGIN;
1: SELECT FROM t WHERE k = 1 FOR UPDATE;
UPDATE t SET n = n + 1 WHERE k = 1;
1: COMMIT;
RESET statement_timeout;
SELECT * FROM t ORDER BY u;

-- A value from a sequence commits with it.
CREATE TABLE s (k int, id serial) DISTRIBUTED BY (k);
INSERT INTO s (k) VALUES (1);
INSERT INTO s (k) VALUES (2);
INSERT INTO s (k) VALUES (3);
1: SELECT * FROM s ORDER BY k;
SELECT lastval();

-- A write that finds no row takes nothing back from the writes before it.
BEGIN;
UPDATE s SET id = -id;
UPDATE s SET id = 0 WHERE id > 0;
DELETE FROM s WHERE k = 1 AND id > 0 RETURNING id;
COMMIT;
1: SELECT * FROM s ORDER BY k;

SELECT 1, 20 AS n;
SELECT 1, 20 AS n;
SELECT 1, 21 AS n;
SELECT 1 WHERE false;
SELECT 1 LIMIT 0;
