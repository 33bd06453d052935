-- A BEFORE trigger that needs the cluster gets each row through the coordinator.
-- include: trigger-log.fixture
CREATE TABLE parts (shop int, id serial, name varchar(5), qty numeric(6, 1) DEFAULT 1.25, rank int,
    twice numeric GENERATED ALWAYS AS (qty * 2) STORED, half numeric GENERATED ALWAYS AS (qty / 2) VIRTUAL, PRIMARY KEY (shop, id)) DISTRIBUTED BY (shop);
CREATE FUNCTION next_rank() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF NEW.name = 'skip' THEN RETURN NULL; END IF;
    NEW.rank := (SELECT coalesce(max(rank), 0) + 1 FROM parts); RETURN NEW; END $$;
CREATE TRIGGER a_rank BEFORE INSERT ON parts FOR EACH ROW EXECUTE FUNCTION next_rank();
CREATE TRIGGER b_tell BEFORE INSERT OR UPDATE OR DELETE ON parts FOR EACH ROW EXECUTE FUNCTION tell();
CREATE TRIGGER c_tell AFTER INSERT OR UPDATE OR DELETE ON parts FOR EACH ROW EXECUTE FUNCTION tell();
INSERT INTO parts (shop, name) VALUES (1, 'a'), (2, 'skip'), (3, NULL), (4, 'd,"e'), (5, '') RETURNING *;
INSERT INTO parts (shop, id, name, qty) VALUES (6, DEFAULT, 'f', 2.26), (7, 100, 'g', DEFAULT);
INSERT INTO parts (shop, name) SELECT 20 - g, 'n' || g FROM generate_series(1, 8) g ORDER BY g % 3, g RETURNING rank, shop, parts, tableoid::regclass;
INSERT INTO parts (shop, name) SELECT shop + 30, name FROM parts WHERE shop < 8 ORDER BY id DESC LIMIT 3;
SELECT told();
INSERT INTO parts (shop, id, name) VALUES (1, 300, 'too long');
INSERT INTO parts (shop, id) VALUES (8, 200), (1, 1);
INSERT INTO parts DEFAULT VALUES;
INSERT INTO parts (shop) SELECT 1 WHERE false RETURNING *;
UPDATE parts SET qty = qty + (SELECT count(*) FROM parts), name = DEFAULT WHERE shop < 6 RETURNING shop, old.qty, new.qty, twice, half;
UPDATE parts p SET (name, qty) = (SELECT 'x', sum(qty) FROM parts o WHERE o.shop < p.shop) WHERE shop IN (6, 7);
UPDATE parts p SET qty = v.n FROM (VALUES (1, 7), (1, 7), (3, 8)) v (shop, n) WHERE p.shop = v.shop RETURNING v.n, p.shop;
DELETE FROM parts WHERE shop > 30 RETURNING id, (SELECT count(*) FROM parts);
SELECT told_sorted();
SELECT * FROM parts;

-- Upserts and MERGE.
INSERT INTO parts (shop, id, name) VALUES (1, 1, 'u'), (9, 9, 'v'), (3, 3, 'w') ON CONFLICT (shop, id) DO UPDATE
    SET name = excluded.name, qty = excluded.twice + (SELECT count(*) FROM parts) WHERE parts.shop < 3 RETURNING shop, old.name, new.name, rank;
INSERT INTO parts (shop, id) VALUES (1, 1), (10, 10), (10, 10) ON CONFLICT DO NOTHING RETURNING shop;
SELECT told();
INSERT INTO parts (shop, id) VALUES (11, 11), (11, 11) ON CONFLICT (shop, id) DO UPDATE SET qty = 0;
INSERT INTO parts (shop, id) VALUES (1, 1), (1, 1) ON CONFLICT (shop, id) DO UPDATE SET qty = 0;
MERGE INTO parts p USING (VALUES (1), (3), (4), (50)) v (shop) ON p.shop = v.shop
    WHEN MATCHED AND v.shop = 1 THEN DELETE WHEN MATCHED AND v.shop = 4 THEN DO NOTHING WHEN MATCHED THEN UPDATE SET qty = v.shop
    WHEN NOT MATCHED THEN INSERT (shop) VALUES (v.shop) WHEN NOT MATCHED BY SOURCE AND p.shop = 5 THEN UPDATE SET name = 'lone'
    RETURNING merge_action(), v.shop, p.id, p.name;
SELECT told_sorted();
MERGE INTO parts p USING (VALUES (3), (3)) v (shop) ON p.shop = v.shop WHEN MATCHED THEN UPDATE SET qty = 0;
WITH gone AS (DELETE FROM parts WHERE shop > 11 RETURNING *), back AS (INSERT INTO parts (shop, name) SELECT 1, name FROM gone ORDER BY id RETURNING id)
    SELECT count(*), (SELECT count(*) FROM parts) FROM back;
SELECT count(*) FROM unnest(told());

BEGIN;
INSERT INTO parts (shop, id) VALUES (60, 60);
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN UPDATE parts SET qty = 2 WHERE id = NEW.id AND NEW.name = 'touch'; RETURN NEW; END $$;
CREATE TRIGGER d_touch BEFORE INSERT ON parts FOR EACH ROW EXECUTE FUNCTION touch();
INSERT INTO parts (shop, id) VALUES (60, 60) ON CONFLICT (shop, id) DO UPDATE SET qty = 3;
INSERT INTO parts (shop, id, name) VALUES (60, 60, 'touch') ON CONFLICT (shop, id) DO UPDATE SET qty = 4;
ROLLBACK;

-- A trigger may give the row its key.
CREATE TABLE notes (shop int, body text) DISTRIBUTED BY (shop);
CREATE FUNCTION by_length() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.shop := length(NEW.body); RETURN NEW; END $$;
CREATE TRIGGER by_length BEFORE INSERT OR UPDATE ON notes FOR EACH ROW EXECUTE FUNCTION by_length();
INSERT INTO notes (body) SELECT repeat('x', g) FROM generate_series(1, 10) g;
UPDATE notes SET body = body || 'yy';
SELECT g, (SELECT body FROM notes WHERE shop = g) FROM generate_series(1, 12) g;

-- It may not change a row that its statement has yet to reach.
CREATE TABLE pairs (k int, v int) DISTRIBUTED BY (k);
INSERT INTO pairs VALUES (1, 0), (2, 0);
CREATE FUNCTION drop_other() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN DELETE FROM pairs WHERE k <> OLD.k; RETURN NEW; END $$;
CREATE TRIGGER drop_other BEFORE UPDATE ON pairs FOR EACH ROW EXECUTE FUNCTION drop_other();
UPDATE pairs SET v = 1;
CREATE FUNCTION misshapen() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM FROM pairs; RETURN ROW(1); END $$;
CREATE TRIGGER misshapen BEFORE INSERT ON pairs FOR EACH ROW EXECUTE FUNCTION misshapen();
INSERT INTO pairs VALUES (3, 0);

-- A waiting update sees the newest version.
1: BEGIN;
1: UPDATE parts SET qty = 40 WHERE shop = 3;
2&: UPDATE parts SET qty = qty + 1 WHERE id = 3 RETURNING qty;
1: COMMIT;
2<: ;
SELECT told();

-- Each partition has its own, and its own order of columns.
CREATE TABLE days (k int, day int, note text) PARTITION BY LIST (day) DISTRIBUTED BY (k);
CREATE TABLE day_1 PARTITION OF days FOR VALUES IN (1);
CREATE TABLE day_2 (note text, day int, k int);
ALTER TABLE days ATTACH PARTITION day_2 FOR VALUES IN (2);
CREATE TRIGGER b_tell BEFORE INSERT OR UPDATE OR DELETE ON days FOR EACH ROW EXECUTE FUNCTION tell();
CREATE TRIGGER c_tell AFTER INSERT OR UPDATE OR DELETE ON day_2 FOR EACH ROW EXECUTE FUNCTION tell();
INSERT INTO days VALUES (1, 1, 'a'), (2, 2, 'b'), (3, 1, 'c');
INSERT INTO day_2 VALUES ('d', 2, 4);
UPDATE days SET day = 2 WHERE k = 1 RETURNING tableoid::regclass, *;
UPDATE days SET day = 1, k = 7 WHERE k = 2;
SELECT told();
INSERT INTO days VALUES (1, 3, 'x');
INSERT INTO day_1 VALUES (1, 2, 'x');
CREATE FUNCTION next_day() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.day := 2; RETURN NEW; END $$;
CREATE TRIGGER next_day BEFORE INSERT ON day_1 FOR EACH ROW EXECUTE FUNCTION next_day();
INSERT INTO days VALUES (1, 1, 'x');

-- PostgreSQL's own trigger functions work beside stepped ones.
CREATE TABLE pages (k int, body text, words tsvector) DISTRIBUTED BY (k);
CREATE TRIGGER a_words BEFORE INSERT OR UPDATE ON pages FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(words, 'pg_catalog.simple', body);
CREATE TRIGGER b_same BEFORE UPDATE ON pages FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
CREATE TRIGGER c_tell AFTER INSERT OR UPDATE ON pages FOR EACH ROW EXECUTE FUNCTION tell();
INSERT INTO pages VALUES (1, 'one two'), (2, 'it''s');
UPDATE pages SET body = 'one two';
SELECT told();

-- The triggers of local and reference tables can use distributed ones.
CREATE TABLE own (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, v text);
CREATE TABLE kinds (kind int PRIMARY KEY, v text) DISTRIBUTED REPLICATED;
CREATE TRIGGER b_tell BEFORE INSERT OR UPDATE ON own FOR EACH ROW EXECUTE FUNCTION tell();
CREATE TRIGGER c_tell AFTER INSERT OR UPDATE OR DELETE ON kinds FOR EACH ROW EXECUTE FUNCTION tell();
INSERT INTO own (v) VALUES ('a'), ('b') RETURNING *;
UPDATE own SET v = 'c' WHERE id = 2;
INSERT INTO kinds SELECT id, v FROM own ORDER BY id;
UPDATE kinds SET v = 'd' WHERE kind = 1;
DELETE FROM kinds WHERE kind = 2;
SELECT told();
SELECT shop, kinds.* FROM notes, kinds;

-- A volatile function sees the rows that its statement has written so far.
CREATE TABLE turns (k int PRIMARY KEY, turn int) DISTRIBUTED BY (k);
CREATE FUNCTION next_turn() RETURNS int LANGUAGE sql AS 'SELECT coalesce(max(turn), 0) + 1 FROM turns';
INSERT INTO turns SELECT g, next_turn() FROM generate_series(1, 6) g;
INSERT INTO turns VALUES (7, next_turn()), (8, 0), (9, next_turn());
INSERT INTO turns VALUES (1), (2) ON CONFLICT (k) DO UPDATE SET turn = next_turn();
SELECT * FROM turns;
UPDATE turns SET turn = next_turn();
SELECT array_agg(turn ORDER BY turn) FROM turns;

-- So can any function or default in ON CONFLICT DO UPDATE.
CREATE TABLE stamps (k int PRIMARY KEY, n serial, total bigint) DISTRIBUTED BY (k);
CREATE FUNCTION stamps_in_all(k int) RETURNS bigint LANGUAGE sql STABLE AS 'SELECT count(*) + k FROM stamps';
INSERT INTO stamps (k) SELECT generate_series(1, 4);
INSERT INTO stamps (k) VALUES (9), (1), (8), (2) ON CONFLICT (k) DO UPDATE SET n = DEFAULT, total = stamps_in_all(excluded.k) RETURNING *, old.k IS NULL;
