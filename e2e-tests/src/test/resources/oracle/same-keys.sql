-- An assignment that leaves the distribution key as it is, as an ORM's does, is no key update.
CREATE TABLE shops (shop bigint PRIMARY KEY, name text) DISTRIBUTED BY (shop);
CREATE TABLE tills (shop bigint REFERENCES shops, till int, cash int, PRIMARY KEY (shop, till)) DISTRIBUTED BY (shop);
CREATE TABLE notes (shop bigint, id int, body text) DISTRIBUTED BY (shop);
INSERT INTO shops SELECT g FROM generate_series(1, 8) g;
INSERT INTO tills SELECT shop, shop, 0 FROM shops;
INSERT INTO notes SELECT shop, shop FROM shops;
-- stats: workers == 1
UPDATE tills SET shop = 3, cash = 1 WHERE shop = 3 AND till = 3 RETURNING *;
UPDATE tills SET cash = 2, shop = '4' WHERE till = 4 RETURNING *;
UPDATE tills t SET shop = n.shop, cash = 3 FROM notes n WHERE n.id = t.till;
INSERT INTO tills VALUES (5, 5, 9) ON CONFLICT (shop, till) DO UPDATE SET shop = 5, cash = 9 RETURNING *;
MERGE INTO tills t USING notes n ON n.id = t.till WHEN MATCHED THEN UPDATE SET shop = n.shop, cash = cash + 1;
UPDATE tills SET shop = 4 WHERE till IN (4, 5);
INSERT INTO tills VALUES (5, 5, 9) ON CONFLICT (shop, till) DO UPDATE SET shop = 6;
TABLE tills;

-- It keeps no other writer of the group waiting.
2: SET lock_timeout = '10s';
1: BEGIN;
1: UPDATE notes SET shop = 1, body = 'a' WHERE shop = 1;
1: UPDATE notes SET shop = 2, body = 'b' WHERE id = 2;
2: UPDATE shops SET name = 'x';
2: UPDATE notes SET body = 'c' WHERE id > 2;
1: UPDATE notes SET shop = 7, body = 'moved' WHERE id IN (6, 7) RETURNING *;
1: UPDATE notes SET shop = 30 WHERE shop = 3 RETURNING *;
1: COMMIT;
SELECT * FROM notes WHERE shop = 7;
SELECT * FROM notes WHERE shop = 30;
TABLE notes;
