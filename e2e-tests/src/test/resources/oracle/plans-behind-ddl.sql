-- A statement whose plan is cached waits for DDL, and must then run as if it had been planned afterwards.
CREATE TABLE a (k int PRIMARY KEY, v int, w int) DISTRIBUTED BY (k);
CREATE TABLE b (k int PRIMARY KEY, v int DEFAULT 1, w int) DISTRIBUTED BY (k);
INSERT INTO a VALUES (1, 1, 1), (2, 2, 2);

-- A read that is a whole transaction, whose old plan names a column that is gone.
1: SELECT * FROM a WHERE k = 1;
2: BEGIN;
2: ALTER TABLE a DROP w;
1&: SELECT * FROM a WHERE k = 1;
2: COMMIT;
1<: ;

-- The same, with an old plan that would still run.
2: BEGIN;
2: ALTER TABLE a ADD x int DEFAULT 7;
1&: SELECT * FROM a WHERE k = 1;
2: COMMIT;
1<: ;

-- A write that is a whole transaction.
1: INSERT INTO b (k) VALUES (1) RETURNING *;
2: BEGIN;
2: ALTER TABLE b ALTER v SET DEFAULT 2;
1&: INSERT INTO b (k) VALUES (2) RETURNING *;
2: COMMIT;
1<: ;

-- The first statement of a block keeps the savepoint and the setting that came before it.
2: BEGIN;
2: ALTER TABLE b ALTER v SET DEFAULT 3;
1: BEGIN;
1: SAVEPOINT first;
1&: INSERT INTO b (k) VALUES (3) RETURNING *;
2: COMMIT;
1<: ;
1: ROLLBACK TO first;
1: INSERT INTO b (k) VALUES (4) RETURNING *;
1: COMMIT;

-- A later statement of a block keeps what the block has written on the same worker.
1: DELETE FROM b WHERE k = 1;
1: INSERT INTO b (k) VALUES (1) RETURNING *;
1: DELETE FROM b WHERE k = 1;
2: BEGIN;
2: ALTER TABLE b DROP w;
1: BEGIN;
1: UPDATE a SET v = 10 WHERE k = 1;
1&: INSERT INTO b (k) VALUES (1) RETURNING *;
2: COMMIT;
1<: ;
1: COMMIT;
TABLE a;
TABLE b;

-- A lock that a rollback has freed is taken again.
1: BEGIN;
1: SAVEPOINT before;
1: UPDATE b SET v = 5 WHERE k = 1 RETURNING *;
1: ROLLBACK TO before;
2: BEGIN;
2: ALTER TABLE b ADD y int DEFAULT 9;
1&: UPDATE b SET v = 5 WHERE k = 1 RETURNING *;
2: COMMIT;
1<: ;
1: COMMIT;

-- A kept statement does not outlive a change of its column's type inside one transaction.
BEGIN;
SELECT v FROM a WHERE k = 2;
ALTER TABLE a ALTER v TYPE numeric;
SELECT v FROM a WHERE k = 2;
ALTER TABLE a ALTER v TYPE text;
SELECT v FROM a WHERE k = 2;
COMMIT;

-- A check that became deferrable a moment ago runs at the commit.
UPDATE b SET y = k;
ALTER TABLE b ADD UNIQUE (k, y) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE b DROP CONSTRAINT b_pkey;
BEGIN;
INSERT INTO b VALUES (1, 1, 1);
INSERT INTO b VALUES (3, 1, 1);
COMMIT;
TABLE b;

-- The time of a block is no later than its first statement, though only a later one asks for it.
CREATE TABLE marks (at timestamptz);
1: BEGIN;
1: SELECT v FROM a WHERE k = 1;
2: INSERT INTO marks VALUES (clock_timestamp() + (SELECT interval '0' FROM pg_sleep(0.2)));
2: INSERT INTO marks VALUES (clock_timestamp());
1: SELECT now() < max(at) FROM marks;
1: COMMIT;

-- A statement that the catalog runs alone waits for DDL too.
CREATE TABLE near (a int, b int);
INSERT INTO near VALUES (1, 2);
1: SELECT * FROM near;
2: BEGIN;
2: ALTER TABLE near DROP b, ADD c int DEFAULT 3;
1&: SELECT * FROM near;
2: COMMIT;
1<: ;

-- An old snapshot does not keep a local table's old columns.
1: BEGIN ISOLATION LEVEL REPEATABLE READ;
1: SELECT 1;
2: ALTER TABLE near ADD d text DEFAULT 'new';
1: SELECT * FROM near;
1: COMMIT;

-- A plan that PostgreSQL keeps does not carry one session's setting to another.
CREATE FUNCTION tenant() RETURNS int LANGUAGE sql IMMUTABLE AS $$SELECT current_setting('kept.tenant')::int$$;
1: SET kept.tenant = 1;
2: SET kept.tenant = 2;
1: SELECT tenant();
2: SELECT tenant();
