-- A write that waited for a row acts on the row's newest version, as in one PostgreSQL.
CREATE TABLE stock (id int PRIMARY KEY, qty int, supplier int) DISTRIBUTED BY (id);
CREATE TABLE suppliers (supplier int PRIMARY KEY, bonus int) DISTRIBUTED BY (supplier);
CREATE TABLE loose (id int, qty int) DISTRIBUTED RANDOMLY;
CREATE TABLE loc (id int, qty int);
INSERT INTO stock SELECT g, 0, g % 3 FROM generate_series(1, 12) g;
INSERT INTO suppliers VALUES (0, 100), (1, 200), (2, 300);
INSERT INTO loose SELECT g, 0 FROM generate_series(1, 12) g;
INSERT INTO loc SELECT g, 0 FROM generate_series(1, 12) g;

-- The row is tested against the partner that it had, and the partner's old values count.
1: BEGIN;
1: UPDATE stock SET supplier = (supplier + 1) % 3 WHERE id <= 4;
1: UPDATE stock SET qty = 1 WHERE id > 4;
1: UPDATE suppliers SET bonus = 0;
2&: UPDATE stock s SET qty = qty + bonus FROM suppliers p WHERE p.supplier = s.supplier RETURNING id, qty;
1: COMMIT;
2<: ;
1: BEGIN;
1: UPDATE stock SET qty = qty + 1000;
2&: UPDATE stock SET qty = qty + (SELECT max(qty) FROM stock) RETURNING id, qty;
1: COMMIT;
2<: ;
-- Several new versions, a deleted row, and a new row that the waiter must not see.
1: BEGIN;
1: UPDATE loose SET qty = qty + 1;
1: UPDATE loose SET qty = qty + 1 WHERE id % 2 = 0;
1: DELETE FROM loose WHERE id = 4;
1: INSERT INTO loose VALUES (99, 2), (98, 2), (97, 2);
2&: DELETE FROM loose WHERE qty <> 1 AND id NOT IN (SELECT supplier FROM suppliers) RETURNING *;
1: COMMIT;
2<: ;
1: BEGIN;
1: UPDATE loc SET qty = 5 WHERE id < 5;
2&: UPDATE loc SET qty = loc.qty + s.supplier FROM stock s WHERE s.id = loc.id AND loc.qty < 5 RETURNING loc.*;
1: COMMIT;
2<: ;
1: BEGIN;
1: UPDATE stock SET qty = 0;
2&: UPDATE stock SET qty = qty + 1;
1: ROLLBACK;
2<: ;
-- The subquery's value no longer fits the row.
1: BEGIN;
1: UPDATE stock SET supplier = 7 WHERE id <= 6;
2&: UPDATE stock s SET qty = -1 WHERE EXISTS (SELECT FROM suppliers p WHERE p.supplier = s.supplier) RETURNING id;
1: COMMIT;
2<: ;
-- A MERGE inserts where its match has gone.
1: BEGIN;
1: DELETE FROM stock WHERE id IN (1, 2);
1: UPDATE stock SET qty = 50 WHERE id IN (3, 4);
2&: MERGE INTO stock s USING loc l ON l.id = s.id AND l.id < 6 WHEN MATCHED AND s.qty <> 50 THEN UPDATE SET qty = s.qty + 1 WHEN NOT MATCHED AND l.id < 6 THEN INSERT VALUES (l.id, 9, 0);
1: COMMIT;
2<: ;
SELECT * FROM stock;
-- It does not wait for a row that no clause applies to.
1: BEGIN;
1: UPDATE stock SET qty = 77;
2: MERGE INTO stock s USING loc l ON l.id = s.id WHEN MATCHED AND s.qty = 77 THEN DELETE;
1: COMMIT;
1: BEGIN ISOLATION LEVEL REPEATABLE READ;
1: SELECT count(*) FROM stock;
2: UPDATE stock SET qty = 3 WHERE id = 5;
1: UPDATE stock s SET qty = bonus FROM suppliers p WHERE p.supplier <= s.supplier;
1: ROLLBACK;

-- A job queue: each taker locks just the rows that it returns.
CREATE TABLE jobs (id int PRIMARY KEY, state text) DISTRIBUTED BY (id);
INSERT INTO jobs SELECT g, 'new' FROM generate_series(1, 10) g;
1: BEGIN;
1: SELECT id FROM jobs WHERE state = 'new' ORDER BY id LIMIT 2 FOR UPDATE SKIP LOCKED;
2: BEGIN;
2: UPDATE jobs SET state = 'taken' WHERE id IN (SELECT id FROM jobs WHERE state = 'new' ORDER BY id LIMIT 3 FOR UPDATE SKIP LOCKED) RETURNING id;
3: BEGIN;
3: WITH next AS (SELECT id FROM jobs WHERE state = 'new' ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED) DELETE FROM jobs USING next WHERE jobs.id = next.id RETURNING jobs.id;
SELECT id FROM jobs ORDER BY id FOR UPDATE SKIP LOCKED;
SELECT id FROM jobs ORDER BY id LIMIT 1 FOR UPDATE NOWAIT;
SELECT id FROM jobs ORDER BY id DESC LIMIT 1 FOR UPDATE NOWAIT;
1: COMMIT;
3: COMMIT;
-- A waiter goes on to the next rows when those that it waited for no longer qualify.
1&: SELECT id, state FROM jobs WHERE state = 'new' ORDER BY id LIMIT 4 FOR UPDATE;
2: COMMIT;
1<: ;
1: BEGIN;
1: SELECT count(*) FROM (SELECT FROM jobs LIMIT 3 FOR UPDATE SKIP LOCKED) s;
2: BEGIN;
2: SELECT count(*) FROM (SELECT FROM jobs LIMIT 3 FOR UPDATE SKIP LOCKED) s;
SELECT count(*) FROM (SELECT FROM jobs FOR UPDATE SKIP LOCKED) s;
1: COMMIT;
2: COMMIT;
