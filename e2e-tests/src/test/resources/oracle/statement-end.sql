-- Cascades, checks and AFTER triggers come when all of a statement's writes are done, wherever its rows have gone.
-- include: trigger-log.fixture
CREATE TABLE shops (shop int PRIMARY KEY, open boolean) DISTRIBUTED BY (shop);
CREATE TABLE tills (shop int REFERENCES shops ON DELETE CASCADE ON UPDATE CASCADE, till int, PRIMARY KEY (shop, till)) DISTRIBUTED BY (shop);
CREATE TABLE sales (shop int, till int, cents int, FOREIGN KEY (shop, till) REFERENCES tills ON DELETE SET NULL (till) ON UPDATE CASCADE) DISTRIBUTED BY (shop);
CREATE TABLE leases (shop int REFERENCES shops ON DELETE RESTRICT) DISTRIBUTED BY (shop);
CREATE TABLE signs (shop int DEFAULT 1 REFERENCES shops ON DELETE SET DEFAULT) DISTRIBUTED BY (shop);
WITH s AS (INSERT INTO sales SELECT g, 1, g FROM generate_series(1, 20) g), t AS (INSERT INTO tills SELECT g, 1 FROM generate_series(1, 20) g)
    INSERT INTO shops SELECT generate_series(1, 20);
INSERT INTO leases VALUES (2), (3);
INSERT INTO signs SELECT generate_series(10, 16);
WITH s AS (DELETE FROM shops WHERE shop > 17 RETURNING shop), t AS (DELETE FROM tills WHERE shop IN (TABLE s) RETURNING *) SELECT * FROM t;
WITH t AS (INSERT INTO tills VALUES (30, 1), (31, 1)) INSERT INTO shops VALUES (30);
DELETE FROM shops WHERE shop IN (2, 4);
WITH s AS (DELETE FROM shops WHERE shop = 3) DELETE FROM leases WHERE shop = 3;
DELETE FROM shops WHERE shop BETWEEN 10 AND 14;
DELETE FROM shops WHERE shop = 1;
SELECT * FROM signs WHERE shop = 1;
SELECT * FROM sales;

-- Any row can change its distribution key.
UPDATE tills SET shop = shop + 1, till = 2 WHERE shop BETWEEN 4 AND 8 RETURNING *;
UPDATE tills SET shop = 99 WHERE shop = 5;
UPDATE leases SET shop = 5;
UPDATE sales SET shop = 1, till = 1 WHERE cents IN (15, 16, 17);
INSERT INTO tills VALUES (2, 1), (15, 1) ON CONFLICT (shop, till) DO UPDATE SET shop = 16, till = 10 + tills.shop RETURNING *;
MERGE INTO tills t USING (VALUES (16, 17), (17, 16)) v (a, b) ON (t.shop, t.till) = (v.a, 1) WHEN MATCHED THEN UPDATE SET shop = b, till = 50;
SELECT g, ARRAY(SELECT till FROM tills WHERE shop = g ORDER BY 1), ARRAY(SELECT cents FROM sales WHERE shop = g ORDER BY 1) FROM generate_series(1, 20) g;
SELECT count(*) FROM sales WHERE shop = 1;

-- A cascade's events follow those of the rows that set it off, and a trigger can mend a key.
CREATE TRIGGER tell AFTER UPDATE OR DELETE ON shops FOR EACH ROW EXECUTE FUNCTION tell();
CREATE TRIGGER early BEFORE DELETE ON tills FOR EACH ROW EXECUTE FUNCTION tell();
CREATE TRIGGER tell AFTER UPDATE OR DELETE ON tills FOR EACH ROW EXECUTE FUNCTION tell();
CREATE TRIGGER tell AFTER UPDATE ON sales FOR EACH ROW EXECUTE FUNCTION tell();
DELETE FROM shops WHERE shop = 7;
UPDATE shops SET shop = 40 WHERE shop = 8;
SELECT told();
CREATE FUNCTION add_shop() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO shops VALUES (NEW.shop); RETURN NULL; END $$;
CREATE TRIGGER "A" AFTER INSERT ON leases FOR EACH ROW EXECUTE FUNCTION add_shop();
INSERT INTO leases VALUES (60), (61);

-- A reference table's cascades reach them too.
CREATE TABLE kinds (kind text PRIMARY KEY) DISTRIBUTED REPLICATED;
CREATE TABLE goods (shop int, kind text REFERENCES kinds ON DELETE CASCADE ON UPDATE CASCADE) DISTRIBUTED BY (shop);
CREATE TRIGGER tell AFTER INSERT OR UPDATE OR DELETE ON goods FOR EACH ROW EXECUTE FUNCTION tell();
INSERT INTO kinds VALUES ('a'), ('b'), ('c');
INSERT INTO goods SELECT g, chr(97 + g % 3) FROM generate_series(1, 9) g;
INSERT INTO goods VALUES (1, 'x');
UPDATE kinds SET kind = 'z' WHERE kind = 'a';
DELETE FROM kinds WHERE kind = 'b';
SELECT told_sorted();
SELECT * FROM goods JOIN kinds USING (kind);

-- No race leaves an orphan.
1: BEGIN;
1: INSERT INTO leases VALUES (62);
1: INSERT INTO tills VALUES (9, 70);
2&: DELETE FROM shops WHERE shop = 9;
1: COMMIT;
2<: ;
SELECT count(*) FROM tills WHERE shop = 9;
1: BEGIN;
1: DELETE FROM kinds WHERE kind = 'c';
2&: INSERT INTO goods VALUES (2, 'c');
1: COMMIT;
2<: ;
1: BEGIN ISOLATION LEVEL REPEATABLE READ;
1: DELETE FROM shops WHERE shop = 6;
INSERT INTO tills VALUES (40, 71);
1: DELETE FROM shops WHERE shop = 40;
1: ROLLBACK;

-- Policies hide no row from a foreign key.
CREATE TABLE safes (shop int REFERENCES shops, secret boolean) DISTRIBUTED BY (shop);
INSERT INTO safes VALUES (6, true);
ALTER TABLE safes ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY open ON safes USING (NOT secret);
-- refuse: 23503
DELETE FROM shops WHERE shop = 6;

-- With triggers off, a server would not check a deferrable constraint.
CREATE TABLE seats (shop int, place int, UNIQUE (shop, place) DEFERRABLE) DISTRIBUTED BY (shop);
CREATE TRIGGER tell AFTER INSERT ON seats FOR EACH ROW EXECUTE FUNCTION tell();
-- refuse: 0A000
INSERT INTO seats VALUES (1, 1);

-- A recursive query can stand beside a write.
WITH RECURSIVE chain AS (SELECT 15 AS shop UNION ALL SELECT s.shop FROM shops s JOIN chain ON s.shop = chain.shop + 1),
    shut AS (UPDATE shops SET open = false WHERE shop IN (TABLE chain) RETURNING shop),
    down AS (SELECT max(shop) AS n FROM shut UNION ALL SELECT n - 5 FROM down WHERE n > 0) SELECT * FROM down;

-- One tenant's insert with a serial id keeps to one server.
CREATE TABLE tickets (shop int, id serial, at timestamptz DEFAULT now()) DISTRIBUTED BY (shop);
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT now() IS NULL, nextval('tickets_id_seq');
INSERT INTO tickets VALUES (1), (1) RETURNING id;
SELECT count(*) FROM tickets WHERE shop = 1;
COMMIT;

-- A foreign key's action may change a distribution key.
CREATE TABLE zones (zone int PRIMARY KEY) DISTRIBUTED REPLICATED;
CREATE TABLE stops (zone int REFERENCES zones ON UPDATE CASCADE ON DELETE SET NULL) DISTRIBUTED BY (zone);
INSERT INTO zones SELECT generate_series(1, 8);
INSERT INTO stops TABLE zones;
UPDATE zones SET zone = zone + 10;
DELETE FROM zones WHERE zone > 14;
SELECT g, (SELECT count(*) FROM stops WHERE zone = g), (SELECT count(*) FROM stops) FROM generate_series(11, 18) g;
