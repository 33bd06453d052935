-- Foreign keys between tables whose rows are on different servers.
CREATE TABLE plans (id int PRIMARY KEY);
CREATE TABLE shops (id int PRIMARY KEY, plan int DEFAULT 1 REFERENCES plans ON UPDATE CASCADE ON DELETE SET DEFAULT, name text);
CREATE TABLE buyers (id int PRIMARY KEY, shop int REFERENCES shops ON DELETE CASCADE, referrer int REFERENCES buyers ON DELETE SET NULL ON UPDATE CASCADE);
CREATE TABLE carts (id int, shop int, buyer bigint REFERENCES buyers ON DELETE CASCADE ON UPDATE RESTRICT);
CREATE TABLE prizes (buyer int REFERENCES buyers DEFERRABLE INITIALLY DEFERRED, note text);
CREATE TABLE stars (shop int REFERENCES shops ON DELETE CASCADE);
INSERT INTO plans VALUES (1), (2), (3);
INSERT INTO shops SELECT g, 1 + g % 3 FROM generate_series(1, 8) g;
INSERT INTO buyers SELECT g, 1 + g % 8, nullif(g / 4, 0) FROM generate_series(1, 24) g;
INSERT INTO carts SELECT g, 1 + g % 8, 8 + g / 2 FROM generate_series(1, 20) g;
INSERT INTO prizes VALUES (24);
INSERT INTO stars VALUES (2), (3);
howdah: SELECT create_distributed_table('buyers', 'shop');
INSERT INTO buyers VALUES (25, 9);
howdah: SELECT create_reference_table('stars');
howdah: SELECT create_distributed_table('shops', 'id');
howdah: SELECT create_distributed_table('carts', 'shop');
INSERT INTO shops VALUES (9, 4);
INSERT INTO buyers VALUES (25, 1, 26), (26, 2, 25), (27, 3, 27);
INSERT INTO carts VALUES (30, 1, 99);
INSERT INTO carts SELECT 30, g, 25 FROM generate_series(1, 4) g;
INSERT INTO stars VALUES (99);
UPDATE plans SET id = 7 WHERE id = 2;
DELETE FROM plans WHERE id = 3;
DELETE FROM plans WHERE id = 1;
UPDATE buyers SET id = 102 WHERE id = 2;
UPDATE buyers SET id = 109 WHERE id = 9;
UPDATE buyers SET shop = 5 WHERE id BETWEEN 8 AND 12;
UPDATE carts SET shop = shop + 1;
DELETE FROM shops WHERE id = 2;
DELETE FROM buyers WHERE id = 24;
BEGIN;
INSERT INTO prizes VALUES (50);
DELETE FROM buyers WHERE id = 24;
INSERT INTO buyers VALUES (50, 1), (24, 4);
COMMIT;
-- stats: tasks == 1
UPDATE shops SET name = 'x' WHERE id = 1;
SELECT * FROM shops;
SELECT * FROM buyers;
SELECT * FROM carts;
SELECT * FROM stars;
TRUNCATE buyers;

-- Triggers and functions write such tables.
CREATE TABLE wishes (buyer int);
CREATE FUNCTION grant_wish() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO prizes VALUES (NEW.buyer); RETURN NULL; END $$;
CREATE TRIGGER grant_wish AFTER INSERT ON wishes FOR EACH ROW EXECUTE FUNCTION grant_wish();
INSERT INTO wishes VALUES (50);
INSERT INTO wishes VALUES (51);
CREATE FUNCTION redirect() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.buyer := NEW.id; RETURN NEW; END $$;
CREATE TRIGGER redirect BEFORE UPDATE ON carts FOR EACH ROW EXECUTE FUNCTION redirect();
UPDATE carts SET id = 50 WHERE id = 4;
UPDATE carts SET id = 51 WHERE id = 50;
DROP TRIGGER redirect ON carts;
DO $$ BEGIN DELETE FROM plans; EXCEPTION WHEN foreign_key_violation THEN NULL; END $$;

-- No race leaves an orphan.
1: BEGIN;
1: INSERT INTO prizes VALUES (3);
1: SET CONSTRAINTS ALL IMMEDIATE;
2: UPDATE buyers SET referrer = NULL WHERE id = 3;
2&: DELETE FROM buyers WHERE id = 3;
1: COMMIT;
2<: ;
1: BEGIN;
1: DELETE FROM buyers WHERE id = 20;
2&: INSERT INTO carts VALUES (40, 3, 20);
1: COMMIT;
2<: ;
1: BEGIN ISOLATION LEVEL REPEATABLE READ;
1: SELECT count(*) FROM carts WHERE buyer = 21;
2: INSERT INTO carts VALUES (41, 2, 21);
1: DELETE FROM buyers WHERE id = 21;
1: ROLLBACK;

-- Adding and validating one.
CREATE TABLE pairs (k int, a int, b text, UNIQUE (a, b)) DISTRIBUTED BY (k);
CREATE TABLE near (k int, a bigint, b text) DISTRIBUTED BY (k);
CREATE TABLE home (a int, b varchar(5));
INSERT INTO pairs SELECT g, g, 'b' || g FROM generate_series(1, 9) g;
INSERT INTO near SELECT 10 - g, g, 'b' || g FROM generate_series(1, 10) g UNION ALL SELECT 1, 1, NULL;
INSERT INTO home SELECT a, b FROM near;
ALTER TABLE near ADD CONSTRAINT f FOREIGN KEY (a, b) REFERENCES pairs (a, b);
ALTER TABLE home ADD CONSTRAINT f FOREIGN KEY (a, b) REFERENCES pairs (a, b);
ALTER TABLE near ADD CONSTRAINT f FOREIGN KEY (a, b) REFERENCES pairs (a, b) NOT VALID;
INSERT INTO near VALUES (1, 11, 'x');
ALTER TABLE near VALIDATE CONSTRAINT f;
INSERT INTO pairs VALUES (3, 10, 'b10');
ALTER TABLE near VALIDATE CONSTRAINT f;
ALTER TABLE home ADD CONSTRAINT f FOREIGN KEY (a, b) REFERENCES pairs (a, b) MATCH FULL;
DELETE FROM home WHERE b IS NULL;
ALTER TABLE home ADD CONSTRAINT f FOREIGN KEY (a, b) REFERENCES pairs (a, b) MATCH FULL;
INSERT INTO home VALUES (1, NULL);
SELECT conrelid::regclass, convalidated, conenforced, relrowsecurity FROM pg_constraint JOIN pg_class c ON c.oid = conrelid WHERE confrelid = 'pairs'::regclass;
ALTER TABLE pairs ALTER a TYPE bigint;
ALTER TABLE pairs ALTER a TYPE bigint USING a + 1;
ALTER TABLE near ALTER CONSTRAINT f NOT ENFORCED;
INSERT INTO near VALUES (1, 11, 'x');
ALTER TABLE near ALTER CONSTRAINT f ENFORCED;
DELETE FROM near WHERE a = 11;
ALTER TABLE near ALTER CONSTRAINT f ENFORCED;
DELETE FROM pairs WHERE a = 2;
ALTER TABLE near ADD buyer int REFERENCES buyers ON DELETE SET NULL DEFAULT 999;
ALTER TABLE near ADD buyer int REFERENCES buyers ON DELETE SET NULL DEFAULT 50;
ALTER TABLE home ADD buyer int DEFAULT 50 REFERENCES buyers;
ALTER TABLE home DROP COLUMN a;
ALTER TABLE near DROP CONSTRAINT f;
DELETE FROM pairs;

-- Partitions.
CREATE TABLE days (k int, day int PRIMARY KEY) PARTITION BY RANGE (day) DISTRIBUTED BY (k);
CREATE TABLE days_1 PARTITION OF days FOR VALUES FROM (0) TO (10);
CREATE TABLE days_2 PARTITION OF days FOR VALUES FROM (10) TO (20);
CREATE TABLE visits (k int, day int REFERENCES days ON UPDATE CASCADE, kind int) PARTITION BY LIST (kind) DISTRIBUTED BY (k);
CREATE TABLE visits_1 PARTITION OF visits FOR VALUES IN (1);
CREATE TABLE visits_2 (k int, day int, kind int);
INSERT INTO days SELECT g, g FROM generate_series(5, 12) g;
INSERT INTO visits SELECT g, 5, 1 FROM generate_series(1, 4) g;
INSERT INTO visits_2 VALUES (1, 19, 2);
ALTER TABLE visits ATTACH PARTITION visits_2 FOR VALUES IN (2);
UPDATE visits_2 SET day = 6;
ALTER TABLE visits ATTACH PARTITION visits_2 FOR VALUES IN (2);
UPDATE visits SET kind = 2 WHERE k < 3;
UPDATE days SET day = 15 WHERE day = 5;
ALTER TABLE days DETACH PARTITION days_2;
SELECT * FROM visits;
ALTER TABLE visits DETACH PARTITION visits_2;
DELETE FROM days WHERE day = 6;
TRUNCATE shops CASCADE;
INSERT INTO shops VALUES (1);
INSERT INTO buyers VALUES (50, 1);

-- A deferred check follows renames.
CREATE TABLE p (k int, id int PRIMARY KEY) DISTRIBUTED BY (k);
CREATE TABLE c (k int, p int REFERENCES p DEFERRABLE INITIALLY DEFERRED) DISTRIBUTED BY (k);
INSERT INTO p VALUES (1, 1);
INSERT INTO c VALUES (2, 1);
BEGIN;
DELETE FROM p;
ALTER TABLE c RENAME p TO q;
ALTER TABLE c ADD p int;
COMMIT;
1: BEGIN;
1: INSERT INTO c VALUES (1, 2);
2: ALTER TABLE p RENAME TO former;
2: CREATE TABLE p AS SELECT 1 AS k, 2 AS id;
1: COMMIT;
BEGIN;
INSERT INTO c VALUES (1, 2);
ALTER TABLE former DROP CONSTRAINT p_pkey CASCADE;
COMMIT;

-- It compares as the parent's index does.
CREATE TABLE codes (k int, code char(3) PRIMARY KEY) DISTRIBUTED BY (k);
CREATE TABLE coded (k int, code text) DISTRIBUTED BY (k);
INSERT INTO codes VALUES (1, 'a');
INSERT INTO coded VALUES (2, 'a ');
ALTER TABLE coded ADD FOREIGN KEY (code) REFERENCES codes;
INSERT INTO coded VALUES (3, 'a  ');
DELETE FROM codes;

-- A deferred check outlasts a stepped update of its row.
CREATE TABLE firms (firm int PRIMARY KEY) DISTRIBUTED BY (firm);
CREATE TABLE desks (id int PRIMARY KEY, firm int REFERENCES firms DEFERRABLE INITIALLY DEFERRED, n int) DISTRIBUTED BY (firm);
CREATE TABLE lamps (firm int, desk int REFERENCES desks ON DELETE CASCADE) DISTRIBUTED BY (firm);
INSERT INTO firms VALUES (1), (2), (3);
INSERT INTO desks SELECT firm, firm FROM firms;
BEGIN;
INSERT INTO desks VALUES (7, 60);
UPDATE desks SET id = 8 WHERE id = 7;
COMMIT;
BEGIN;
INSERT INTO desks VALUES (7, 60);
INSERT INTO desks VALUES (7, 1) ON CONFLICT (id) DO UPDATE SET n = 1;
COMMIT;
WITH gone AS (DELETE FROM desks WHERE id = 1) INSERT INTO lamps VALUES (1, 1);

-- FOR KEY SHARE keeps a row that is updated while it waits for another.
1: BEGIN;
1: SELECT FROM desks WHERE id = 3 FOR UPDATE;
2&: SELECT id, n FROM desks WHERE id + 0 < 4 ORDER BY id FOR KEY SHARE;
UPDATE desks SET n = 1 WHERE firm = 1;
UPDATE desks SET n = 1 WHERE firm = 2;
1: COMMIT;
2<: ;
