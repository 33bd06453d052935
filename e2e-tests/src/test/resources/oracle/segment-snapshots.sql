-- A REPEATABLE READ transaction keeps each segment's snapshot from its first use, whatever becomes of its statements.
-- include: segments.fixture
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT count(*) FROM sales;
east: DELETE FROM sales WHERE id <= 100;
north: DELETE FROM sales_2026 WHERE id > 2000;
north: DELETE FROM shops;
SELECT count(*) FROM sales;
SELECT count(*) FROM shops;
SAVEPOINT before;
SELECT sum(1 / (id - 50)) FROM sales;
ROLLBACK TO before;
SELECT id, 1 / (id - 2900) FROM sales ORDER BY id;
ROLLBACK TO before;
DECLARE up CURSOR FOR SELECT id, at FROM sales ORDER BY id;
DECLARE down CURSOR WITH HOLD FOR SELECT id FROM sales ORDER BY id DESC;
FETCH 2 FROM up;
FETCH 2 FROM down;
SET LOCAL TimeZone = 'Asia/Tokyo';
SELECT at FROM sales ORDER BY id LIMIT 2;
SET LOCAL TimeZone = 'UTC';
MOVE 2500 IN up;
FETCH 2 FROM up;
CLOSE up;
SELECT count(*) FROM sales s JOIN shops h USING (shop);
COMMIT;
FETCH 2 FROM down;
oracle: DELETE FROM sales WHERE id <= 100 OR id > 2000;
SELECT count(*) FROM sales;

-- READ COMMITTED sees each change.
BEGIN;
SELECT count(*) FROM sales;
west: DELETE FROM sales;
oracle: DELETE FROM sales WHERE gp_foreign_server = '${case}_west';
SELECT count(*) FROM sales;
COMMIT;
howdah: DROP SERVER ${case}_east, ${case}_west, ${case}_north CASCADE;
