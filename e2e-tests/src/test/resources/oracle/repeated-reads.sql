-- A routed read that has had a short result takes a shorter way from then on.
CREATE TABLE t (k int, n int, v text) DISTRIBUTED BY (k);
INSERT INTO t SELECT k, n, 'v' || n FROM (VALUES (1, 3), (2, 128), (3, 129), (4, 5000)) s (k, size), generate_series(1, size) n;

SELECT n, v, n, 'x', NULL FROM t WHERE k = 1 ORDER BY n DESC;
-- stats: workers == 1, tasks == 1, rowsToCoordinator == 128
SELECT n, v, n, 'x', NULL FROM t WHERE k = 2 ORDER BY n DESC;
SELECT n, v, n, 'x', NULL FROM t WHERE k = 9 ORDER BY n DESC;
-- stats: workers == 1, tasks == 1, rowsToCoordinator == 129
SELECT n, v, n, 'x', NULL FROM t WHERE k = 3 ORDER BY n DESC;
SELECT n, v, n, 'x', NULL FROM t WHERE k = 4 ORDER BY n DESC;

SELECT FROM t WHERE k = 1;
SELECT FROM t WHERE k = 2;

SELECT sum(100 / (n - 100)) FROM t WHERE k = 1;
SELECT sum(100 / (n - 100)) FROM t WHERE k = 2;
SELECT sum(100 / (n - 100)) FROM t WHERE k = 1;

-- In a block it sees the block's own writes.
SELECT count(*) FROM t WHERE k = 1;
SELECT count(*) FROM t WHERE k = 1;
BEGIN;
DELETE FROM t WHERE k = 1;
SELECT count(*) FROM t WHERE k = 1;
ROLLBACK;

-- It waits for DDL, and then answers for the new schema.
SELECT * FROM t WHERE k = 1;
SELECT * FROM t WHERE k = 1;
1: BEGIN;
1: ALTER TABLE t ADD COLUMN added int DEFAULT 7;
2&: SELECT * FROM t WHERE k = 1;
1: COMMIT;
2<: ;
SELECT * FROM t WHERE k = 1;
1: BEGIN;
1: ALTER TABLE t DROP COLUMN v, ALTER n TYPE bigint USING n * 2;
2&: SELECT * FROM t WHERE k = 1;
1: COMMIT;
2<: ;
SELECT * FROM t WHERE k = 1;
1: BEGIN;
1: LOCK t;
SET statement_timeout = '200ms';
SELECT * FROM t WHERE k = 1;
1: COMMIT;
