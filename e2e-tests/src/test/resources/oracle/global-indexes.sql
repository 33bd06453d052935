-- Unique indexes without the distribution key.
CREATE TABLE users (id serial PRIMARY KEY, shop int, email text, gone boolean, code numeric, a int, b text, n int CHECK (n > 0));
INSERT INTO users (shop, email) SELECT g % 7, 'u' || g FROM generate_series(1, 30) g;
CREATE UNIQUE INDEX users_email ON users (lower(email)) WHERE gone IS NOT TRUE;
howdah: SELECT create_distributed_table('users', 'shop');
CREATE UNIQUE INDEX CONCURRENTLY users_code ON users (code);
INSERT INTO users (id, shop) VALUES (1, 2);
INSERT INTO users (id, shop) VALUES (1, 3);
INSERT INTO users (id, shop) SELECT 100, g FROM generate_series(1, 2) g;
INSERT INTO users (id, shop, email) VALUES (101, 11, 'U1');
INSERT INTO users (id, shop, email, gone) VALUES (101, 11, 'U1', true);
UPDATE users SET gone = false WHERE id = 101;
UPDATE users SET gone = id = 1 WHERE id = 1;
UPDATE users SET gone = false WHERE id = 101;
UPDATE users SET code = 1.0 WHERE id = 2;
UPDATE users SET code = 1.00 WHERE id = 3;
UPDATE users SET code = 1.000 WHERE id = 2;
UPDATE users SET code = 1 WHERE id = 4;
UPDATE users SET id = 5 - id WHERE id IN (2, 3);
DELETE FROM users WHERE id = 10;
UPDATE users SET id = id - 1 WHERE id BETWEEN 11 AND 19;
UPDATE users SET shop = shop + 20 WHERE id < 10;
INSERT INTO users (id, shop) VALUES (5, 1);
DELETE FROM users WHERE id = 5;
INSERT INTO users (id, shop) VALUES (5, 1);
MERGE INTO users u USING (VALUES (6, 7), (200, 201)) v (id, other) ON u.id = v.id
    WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id, shop) VALUES (other, 3);
MERGE INTO users u USING (VALUES (300)) v (id) ON u.id = v.id WHEN NOT MATCHED THEN INSERT (id, shop) VALUES (201, 4);
-- stats: tasks == 1
UPDATE users SET n = 1 WHERE shop = 3;
SELECT * FROM users;

-- An error has the user's names, and a handler can catch it.
CREATE FUNCTION try(statement text) RETURNS text[] LANGUAGE plpgsql AS $$ DECLARE d text; c text; t text; BEGIN
    EXECUTE statement; RETURN NULL; EXCEPTION WHEN integrity_constraint_violation THEN
    GET STACKED DIAGNOSTICS d = PG_EXCEPTION_DETAIL, c = CONSTRAINT_NAME, t = TABLE_NAME; RETURN ARRAY[SQLERRM, d, c, t]; END $$;
SELECT try(format('INSERT INTO users (id, shop, email) VALUES (400, %s, ''U25'')', g)) FROM generate_series(1, 4) g;
SELECT try(format('INSERT INTO users (id, shop) VALUES (25, %s)', g)) FROM generate_series(1, 4) g;
CREATE FUNCTION enrol(s int, i int) RETURNS int LANGUAGE sql AS 'INSERT INTO users (id, shop) VALUES (i, s) RETURNING id';
SELECT enrol(1, 500);
SELECT enrol(2, 500);
SELECT enrol(3, 500);

-- They are arbiters.
howdah: EXPLAIN INSERT INTO users (id, shop) VALUES (28, 50) ON CONFLICT (id) DO UPDATE SET n = 1;
INSERT INTO users (id, shop, n) SELECT g, 50, 2 FROM generate_series(28, 33) g ON CONFLICT (id) DO UPDATE SET n = excluded.n RETURNING id, shop, n;
INSERT INTO users (id, shop, email) VALUES (600, 1, 'U21'), (601, 2, 'U22'), (602, 3, 'new')
    ON CONFLICT (lower(email)) WHERE gone IS NOT TRUE DO UPDATE SET shop = excluded.shop, id = excluded.id RETURNING id, shop, email;
INSERT INTO users (id, shop) VALUES (600, 5), (603, 5), (603, 6), (603, 7) ON CONFLICT ON CONSTRAINT users_pkey DO NOTHING RETURNING id, shop;
INSERT INTO users (id, shop, email) VALUES (604, 5, 'u23'), (604, 6, 'other') ON CONFLICT DO NOTHING RETURNING id, shop;
INSERT INTO users (id, shop, email) VALUES (605, 9, 'u23') ON CONFLICT (id) DO NOTHING;
INSERT INTO users (id, shop, n) VALUES (600, 9, -1) ON CONFLICT (id) DO NOTHING;
INSERT INTO users (id, shop) VALUES (606, 1), (606, 2), (606, 3) ON CONFLICT (id) DO UPDATE SET n = 1;
INSERT INTO users (id, shop) VALUES (600, 8) ON CONFLICT (id) DO UPDATE SET n = 7 WHERE users.shop = 0;
INSERT INTO users (id, shop) VALUES (600, 8) ON CONFLICT (id) DO UPDATE SET id = 601;
SELECT id, shop FROM users WHERE id >= 600;

-- Two sessions want one value.
1: BEGIN;
1: INSERT INTO users (id, shop) VALUES (700, 1);
2&: INSERT INTO users (id, shop) VALUES (700, 2) ON CONFLICT (id) DO UPDATE SET n = 9 RETURNING shop, n;
1: COMMIT;
2<: ;
1: BEGIN;
1: DELETE FROM users WHERE id = 700;
2&: INSERT INTO users (id, shop) VALUES (700, 3);
1: COMMIT;
2<: ;

-- DDL.
CREATE UNIQUE INDEX ON users (n);
ALTER TABLE users ADD UNIQUE NULLS NOT DISTINCT (a, b);
UPDATE users SET a = id WHERE id <> 700;
ALTER TABLE users ADD UNIQUE NULLS NOT DISTINCT (a, b);
INSERT INTO users (id, shop) VALUES (701, 1);
INSERT INTO users (id, shop) VALUES (701, 2);
ALTER TABLE users RENAME a TO aa;
UPDATE users SET aa = 25 WHERE id = 26;
ALTER TABLE users DROP COLUMN aa;
ALTER TABLE users ALTER id TYPE bigint;
ALTER TABLE users ALTER id TYPE bigint USING id + 1000;
INSERT INTO users (id, shop) VALUES (25, 1), (26, 2);
INSERT INTO users (id, shop) VALUES (1025, 1);
ALTER TABLE users ADD number serial UNIQUE;
INSERT INTO users (id, shop, number) VALUES (27, 1, 3);
ALTER TABLE users ADD twice bigint GENERATED ALWAYS AS (id * 2) STORED UNIQUE;
INSERT INTO users (id, shop) VALUES (25, 5) ON CONFLICT (twice) DO UPDATE SET n = 4 RETURNING shop;
REINDEX INDEX CONCURRENTLY users_code;
UPDATE users SET code = 1 WHERE id = 26;
DROP INDEX CONCURRENTLY users_code;
UPDATE users SET code = 1 WHERE id = 26;
SELECT indexname FROM pg_indexes WHERE schemaname IN (current_schema, 'howdah_keys');
TRUNCATE users;
INSERT INTO users (id, shop) VALUES (25, 1), (26, 2);
howdah: SELECT undistribute_table('users');
INSERT INTO users (id, shop) VALUES (25, 3);

-- Deferrable ones.
CREATE TABLE seats (shop int, id int PRIMARY KEY, slot int CONSTRAINT one_each UNIQUE DEFERRABLE, rank int, UNIQUE (shop, rank) DEFERRABLE) DISTRIBUTED BY (shop);
INSERT INTO seats SELECT g % 4, g, g, g FROM generate_series(1, 12) g;
UPDATE seats SET slot = 13 - slot;
UPDATE seats SET slot = 1 WHERE id = 2;
UPDATE seats SET rank = 1 WHERE id = 5;
BEGIN;
SET CONSTRAINTS one_each DEFERRED;
UPDATE seats SET slot = 1 WHERE id IN (2, 3);
SAVEPOINT s;
SET CONSTRAINTS ALL IMMEDIATE;
ROLLBACK TO s;
UPDATE seats SET slot = 20 + id WHERE id IN (2, 12);
COMMIT;
BEGIN;
SET CONSTRAINTS ALL DEFERRED;
INSERT INTO seats VALUES (9, 13, 22);
COMMIT;
SELECT * FROM seats;

-- Random and partitioned tables, and types with no hash.
CREATE TYPE mood AS ENUM ('low', 'high');
CREATE TABLE spread (id int PRIMARY KEY, mood mood UNIQUE, tags text[] UNIQUE, v int) DISTRIBUTED RANDOMLY;
INSERT INTO spread SELECT g, CASE g WHEN 1 THEN 'low'::mood END, ARRAY[g] FROM generate_series(1, 10) g;
INSERT INTO spread (id, mood) VALUES (11, 'low');
INSERT INTO spread (id, tags) VALUES (11, '{3}');
INSERT INTO spread (id) SELECT generate_series(8, 12) ON CONFLICT (id) DO UPDATE SET v = 1 RETURNING id, v;
DROP TYPE mood CASCADE;
CREATE TABLE events (shop int, day int, id int, v int, PRIMARY KEY (id, day)) PARTITION BY RANGE (day) DISTRIBUTED BY (shop);
CREATE TABLE early PARTITION OF events FOR VALUES FROM (0) TO (10);
CREATE TABLE late (id int NOT NULL, v int, day int NOT NULL, shop int);
INSERT INTO late SELECT 1, 0, 15, g FROM generate_series(1, 2) g;
ALTER TABLE events ATTACH PARTITION late FOR VALUES FROM (10) TO (20);
UPDATE late SET id = shop;
ALTER TABLE events ATTACH PARTITION late FOR VALUES FROM (10) TO (20);
INSERT INTO events VALUES (3, 5, 1), (4, 5, 2);
SELECT try('INSERT INTO events VALUES (5, 15, 1)');
UPDATE events SET day = 15 WHERE shop = 3;
UPDATE events SET day = 16 WHERE shop = 3;
INSERT INTO events VALUES (6, 5, 1), (6, 16, 1), (7, 5, 2) ON CONFLICT (id, day) DO UPDATE SET v = 1 RETURNING *;
ALTER TABLE events DETACH PARTITION late;
INSERT INTO late VALUES (1, 0, 16, 9);
TRUNCATE events;
INSERT INTO events VALUES (8, 5, 2);

-- Values shift onto each other.
CREATE TABLE places (k int, place int UNIQUE) DISTRIBUTED BY (k);
INSERT INTO places SELECT g, g FROM generate_series(-3, 2500) g;
UPDATE places SET place = place - 1;
UPDATE places SET place = place + 1;
UPDATE places SET place = (place + 1) % 3 WHERE place BETWEEN 0 AND 2;

-- Equality is the index's own.
CREATE DOMAIN amount AS int;
CREATE TABLE words (k int, n amount, raw text COLLATE "C", word text COLLATE "und-x-icu" GENERATED ALWAYS AS (raw) STORED,
    at oid GENERATED ALWAYS AS (tableoid) STORED, place int, given int) DISTRIBUTED BY (k);
CREATE UNIQUE INDEX ON words (lower(word));
INSERT INTO words VALUES (1, -1, 'É');
INSERT INTO words VALUES (2, 1, 'é');
INSERT INTO words VALUES (3, 1, 'é');
ALTER DOMAIN amount ADD CHECK (VALUE > 0) NOT VALID;
DELETE FROM words;
CREATE TABLE padded (k text) DISTRIBUTED BY (k);
CREATE UNIQUE INDEX ON padded (k bpchar_ops);
INSERT INTO padded SELECT rpad('a', g) FROM generate_series(1, 6) g ON CONFLICT DO NOTHING;

-- A deferred key with no duplicate leaves nothing pending.
BEGIN;
SET CONSTRAINTS ALL DEFERRED;
INSERT INTO seats VALUES (1, 50, 50);
TRUNCATE seats;
COMMIT;

-- A key that is newer than the snapshot.
1: BEGIN ISOLATION LEVEL REPEATABLE READ;
1: SELECT count(*) FROM padded;
2: CREATE UNIQUE INDEX ON seats (rank);
1: INSERT INTO places VALUES (9000, 9000);
-- refuse: 40001
1: INSERT INTO seats SELECT g, g, g, 1 FROM generate_series(1, 2) g;
1: ROLLBACK;
