-- WHERE CURRENT OF, on a cursor over the workers.
CREATE TABLE seats (hall int, seat int, price int, PRIMARY KEY (hall, seat)) DISTRIBUTED BY (hall);
CREATE TABLE halls (hall int PRIMARY KEY, name text);
INSERT INTO seats SELECT 1 + g % 6, g, 10 FROM generate_series(1, 18) g;
INSERT INTO halls SELECT g, 'h' || g FROM generate_series(1, 6) g;
BEGIN;
DECLARE c CURSOR FOR SELECT seat FROM seats WHERE seat > $$3$$::int ORDER BY seat FOR UPDATE;
SAVEPOINT start;
DELETE FROM seats WHERE CURRENT OF c;
ROLLBACK TO start;
DELETE FROM seats WHERE CURRENT OF nothing;
ROLLBACK TO start;
FETCH 2 FROM c;
UPDATE seats SET price = price + 1 WHERE CURRENT OF c RETURNING *;
UPDATE ONLY seats AS s SET price = s.price * 2 FROM halls h WHERE CURRENT OF c;
MOVE 3 IN c;
WITH gone AS (DELETE FROM seats s WHERE CURRENT OF c RETURNING s.seat) SELECT * FROM gone;
UPDATE seats SET price = 0 WHERE CURRENT OF c;
FETCH c;
UPDATE seats SET hall = hall + 1 WHERE CURRENT OF c;
FETCH ALL FROM c;
UPDATE seats SET price = 0 WHERE CURRENT OF c;
ROLLBACK TO start;
COMMIT;

-- One that locks two tables, one that locks none, and one that is no scan.
BEGIN;
DECLARE joined CURSOR FOR SELECT name, seat FROM seats JOIN halls USING (hall) ORDER BY seat FOR UPDATE;
FETCH 3 FROM joined;
UPDATE halls SET name = 'here' WHERE CURRENT OF joined RETURNING *;
UPDATE seats SET price = 3 WHERE CURRENT OF joined RETURNING *;
DECLARE plain CURSOR FOR SELECT * FROM seats WHERE seat = 11;
FETCH plain;
UPDATE seats SET price = price + 1 WHERE CURRENT OF plain;
UPDATE seats SET price = price + 1 WHERE CURRENT OF plain RETURNING *;
FETCH BACKWARD 0 FROM plain;
COMMIT;
BEGIN;
DECLARE counted CURSOR FOR SELECT count(*) FROM seats;
FETCH counted;
DELETE FROM seats WHERE CURRENT OF counted;
ROLLBACK;
BEGIN;
DECLARE plain CURSOR FOR SELECT * FROM seats WHERE seat = 12;
FETCH plain;
2: UPDATE seats SET price = 50 WHERE seat = 12;
-- refuse: 0A000
UPDATE seats SET price = price + 1 WHERE CURRENT OF plain;
ROLLBACK;

DO $$ DECLARE c CURSOR FOR SELECT * FROM seats FOR UPDATE; BEGIN
    FOR r IN c LOOP
        IF r.seat % 2 = 0 THEN DELETE FROM seats WHERE CURRENT OF c; ELSE UPDATE seats SET price = price + r.seat WHERE CURRENT OF c; END IF;
    END LOOP; END $$;
SELECT * FROM seats;
