-- A filter on a global unique index goes to its claim's worker, and then to its row's.
CREATE TYPE size AS ENUM ('s', 'm', 'l');
CREATE TABLE shops (shop int PRIMARY KEY, name text) DISTRIBUTED BY (shop);
CREATE TABLE users (id int PRIMARY KEY, shop int REFERENCES shops, email varchar, gone date, a bigint, b text, n int, UNIQUE (a, b)) DISTRIBUTED BY (shop);
CREATE UNIQUE INDEX ON users (lower(email)) WHERE gone IS NULL;
CREATE TABLE visits (shop int REFERENCES shops, visitor int REFERENCES users, UNIQUE (shop, visitor) DEFERRABLE) DISTRIBUTED BY (shop);
CREATE TABLE boxes (id uuid PRIMARY KEY, size size) DISTRIBUTED BY (size);
INSERT INTO shops SELECT g, 'shop ' || g FROM generate_series(0, 19) g;
INSERT INTO users SELECT g, g % 20, 'U' || g, NULL, g % 5, 'b' || g / 5 FROM generate_series(1, 40) g;
INSERT INTO users (id, shop, email, gone) VALUES (41, NULL, 'nowhere', NULL), (42, 3, 'u7', '2020-01-01'), (43, 4, 'u7', '2020-01-01');
INSERT INTO boxes SELECT md5(size::text)::uuid, size FROM unnest(enum_range(NULL::size)) size;
-- stats: tasks == 2
SELECT * FROM users JOIN shops USING (shop) WHERE id = 17;
-- stats: tasks == 2
SELECT * FROM users WHERE id = 5000000000;
-- stats: tasks == 2
SELECT count(*) FROM users WHERE id = 99;
-- stats: tasks == 3
SELECT count(*) FROM users WHERE id = 9;
-- stats: tasks == 3
SELECT id FROM users WHERE id = 9 AND n > 0;
-- stats: tasks == 2
SELECT id FROM users WHERE lower(email) = lower('U7') AND gone IS NULL;
SELECT id FROM users WHERE lower(email) = 'u7';
-- stats: tasks == 2
SELECT id FROM users WHERE b = 'b3' AND a = 2;
SELECT id FROM users WHERE id = 41;
SELECT id FROM users WHERE id = NULL;
SELECT id FROM users WHERE id = 7.0;
SELECT size FROM boxes WHERE id = md5('m')::uuid;
SELECT (SELECT email FROM users WHERE id = 3), (SELECT email FROM users WHERE id = 4);
SELECT name, id FROM shops LEFT JOIN (SELECT * FROM users WHERE id = 3) u USING (shop);
SELECT id, count(*) FROM users WHERE id = 3 GROUP BY ROLLUP (id);
-- stats: tasks == 2
UPDATE users SET n = 1, shop = shop WHERE id = 17 RETURNING *;
UPDATE users SET n = 1 WHERE id = 99;
UPDATE users SET shop = 18 WHERE id = 17;
-- stats: tasks == 2
SELECT shop FROM users WHERE id = 17 FOR UPDATE;
UPDATE users SET shop = (shop + 1) % 20;
SELECT shop FROM users WHERE id = 17;
BEGIN;
DELETE FROM users WHERE id = 17 RETURNING shop;
SELECT shop FROM users WHERE id = 17;
INSERT INTO users (id, shop) VALUES (17, 2);
SELECT shop FROM users WHERE id = 17;
ROLLBACK;
SELECT shop FROM users WHERE id = 17;

-- A writer that waits follows the row, but not to a new one with its values.
1: BEGIN;
1: UPDATE users SET shop = 11 WHERE id = 1;
1: UPDATE users SET shop = 12 WHERE id = 1;
2&: UPDATE users SET n = 5 WHERE id = 1 RETURNING shop;
1: COMMIT;
2<: ;
1: BEGIN;
1: DELETE FROM users WHERE id = 2;
1: INSERT INTO users (id, shop) VALUES (2, 9);
2&: UPDATE users SET n = 5 WHERE id = 2 RETURNING shop;
1: COMMIT;
2<: ;
1: BEGIN ISOLATION LEVEL REPEATABLE READ;
1: SELECT shop FROM users WHERE id = 3;
UPDATE users SET shop = 15 WHERE id = 3;
1: SELECT shop FROM users WHERE id = 3;
1: UPDATE users SET n = 1 WHERE id = 3;
1: ROLLBACK;
1: BEGIN ISOLATION LEVEL REPEATABLE READ;
1: SELECT shop FROM users WHERE id = 3;
DELETE FROM users WHERE id = 5;
1: INSERT INTO users (id, shop) VALUES (5, 8);
1: SELECT shop FROM users WHERE id = 5;
1: DELETE FROM users WHERE id = 5 AND shop = 8;
1: ROLLBACK;

-- A parent with its child's distribution key is locked by the insert itself.
1: BEGIN;
-- stats: tasks == 1
1: INSERT INTO visits VALUES (15, 3);
2&: DELETE FROM users WHERE id = 3;
1: COMMIT;
2<: ;
INSERT INTO visits VALUES (16, 3);
INSERT INTO visits VALUES (16, 3);
INSERT INTO visits VALUES (16, 99);
INSERT INTO visits VALUES (99, 3);

-- Claims follow a change of the distribution column.
howdah: SELECT undistribute_table('users'), create_distributed_table('users', 'a');
-- stats: tasks == 2
SELECT email FROM users WHERE id = 18;
