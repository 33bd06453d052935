-- Segments are sent the values of subqueries, and the keys of a join's small side.
-- include: segments.fixture
CREATE TABLE notes (org int, id int, body text) DISTRIBUTED BY (org);
INSERT INTO notes SELECT g % 40, g * 3, 'note ' || g FROM generate_series(1, 800) g;
CREATE TABLE picks (id int, shop bigint, note text);
INSERT INTO picks VALUES (5, 5, 'Zoo'), (350, 0, 'éclair'), (350, 1, '日本'), (2999, 9, NULL), (NULL, NULL, 'a"b\,''');
CREATE TABLE orgs (org int, name text) DISTRIBUTED REPLICATED;
INSERT INTO orgs SELECT g, 'org ' || g FROM generate_series(0, 39) g;
CREATE TABLE many (id int) DISTRIBUTED BY (id);
INSERT INTO many SELECT g * 2 FROM generate_series(1, 12000) g;
ANALYZE notes, picks, orgs, many;

-- One value.
-- stats: rowsFromSegments == 1
SELECT note FROM sales WHERE id = (SELECT count(*) FROM notes WHERE org = 7);
-- stats: rowsFromSegments == 6
SELECT count(*) FROM sales WHERE amount > (SELECT avg(amount) FROM sales);
-- stats: rowsFromSegments == 7
SELECT id FROM sales WHERE at > (SELECT max(at) FROM sales) - interval '1 day' ORDER BY id;
-- stats: rowsFromSegments == 2
SELECT id FROM sales WHERE id = 1 OR id = (SELECT max(id) FROM picks) OR id = (SELECT id FROM picks WHERE false);
-- stats: rowsFromSegments == 3
SELECT id FROM sales WHERE id = ANY (ARRAY(SELECT id FROM picks));
-- stats: rowsFromSegments == 0
SELECT id FROM sales WHERE EXISTS (SELECT FROM notes WHERE org < 0);
CREATE FUNCTION last_note() RETURNS int LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN (SELECT max(id) FROM notes); END $$;
-- stats: rowsFromSegments == 1
SELECT amount FROM sales WHERE id = last_note();
SELECT count(*) FROM sales WHERE note = (SELECT note FROM picks WHERE shop = 1) OR id < 3;
SELECT count(*) FROM sales WHERE amount < (SELECT 'Infinity'::numeric FROM picks LIMIT 1);

-- A subquery's error counts only if a row needs its value.
SELECT id FROM sales WHERE id = (SELECT id FROM picks);
SELECT count(*) FROM sales WHERE id > 0 OR id = (SELECT id FROM notes);
SELECT count(*) FROM sales WHERE CASE WHEN id < 0 THEN id = (SELECT 1 / (org - 7) FROM notes WHERE org = 7 LIMIT 1) END;
SELECT count(*) FROM sales WHERE id > 0 OR id IN (SELECT 1 / (org - 7) FROM notes);
SELECT count(*) FROM sales WHERE id > 5 OR id IN (SELECT 1 / (org - 7) FROM notes);
BEGIN;
SELECT count(*) FROM sales WHERE id > 0 OR id = (SELECT 1 / (shop - 4) FROM shops WHERE shop = 4 LIMIT 1);
SELECT id FROM sales WHERE id < 0 AND id = (SELECT id FROM notes);
COMMIT;

-- The rows of a subquery.
-- stats: rowsFromSegments == 3
SELECT count(*), sum(amount) FROM sales WHERE id IN (SELECT id FROM notes WHERE org = 7);
-- stats: rowsFromSegments == 3
SELECT id FROM sales WHERE (id, shop) IN (SELECT id, shop FROM picks) ORDER BY id DESC;
-- stats: rowsFromSegments == 0
SELECT id FROM sales WHERE id NOT IN (SELECT id FROM picks);
-- stats: rowsFromSegments == 1
SELECT id FROM sales WHERE id > ALL (SELECT id FROM picks WHERE id > 0);
-- stats: rowsFromSegments == 4
SELECT count(*) FROM sales WHERE shop IN (SELECT shop FROM shops WHERE title = 'west 3');
SELECT note, count(*) FROM sales WHERE note IN (SELECT note FROM picks) GROUP BY 1;
-- stats: rowsFromSegments == 3
SELECT * FROM (SELECT shop, sum(amount) FROM sales GROUP BY shop) totals WHERE shop = (SELECT max(shop) FROM picks);
-- stats: rowsFromSegments == 3
SELECT count(*) FROM (SELECT id FROM sales UNION ALL SELECT id FROM notes) both_kinds WHERE id IN (SELECT id FROM picks);

-- A key is computed only for the rows that pass their filters, even those that no segment can apply.
SELECT count(*) FROM picks p JOIN sales s ON 25 / s.shop = p.id WHERE md5(s.shop::text) <> md5('0');

-- Keys, from a table of each placement.
-- stats: rowsFromSegments == 20
SELECT body, amount FROM notes n JOIN sales s USING (id) WHERE n.org = 7 ORDER BY 1;
-- stats: rowsFromSegments == 3
SELECT p.note, amount FROM picks p LEFT JOIN sales s ON s.id = p.id;
-- stats: rowsFromSegments == 1
SELECT name, amount FROM sales s, orgs o WHERE s.id = o.org + 1 AND name = 'org 3';
-- stats: rowsFromSegments == 20
SELECT body, amount FROM orgs o JOIN notes n USING (org) JOIN sales s USING (id) WHERE name = 'org 3';
-- stats: rowsFromSegments == 2
SELECT amount FROM (VALUES (1), (400)) v(id) JOIN sales USING (id);
-- stats: rowsFromSegments == 3
SELECT amount FROM picks p JOIN sales s ON s.id = p.id AND s.shop = p.shop;
-- stats: rowsFromSegments == 2
SELECT count(*) FROM (SELECT id FROM notes LIMIT 2) n JOIN sales USING (id);
-- stats: rowsFromSegments == 4
SELECT title, amount FROM sales s JOIN shops h ON s.id = h.shop + 1 WHERE title IN ('east 1', 'north 12');
-- stats: rowsFromSegments <= 8
SELECT amount FROM (SELECT shop FROM shops ORDER BY shop DESC LIMIT 2) h JOIN sales s ON s.id = h.shop;
-- stats: rowsFromSegments <= 26
SELECT count(*) FROM picks p JOIN sales s USING (id) JOIN shops h ON h.shop = s.shop;
-- stats: rowsFromSegments == 12
SELECT p.id, total FROM picks p JOIN (SELECT shop, sum(amount) total FROM sales GROUP BY shop) t USING (shop);
-- stats: rowsFromSegments == 3
SELECT count(*) FROM picks JOIN (SELECT id FROM sales UNION ALL SELECT id FROM notes) both_kinds USING (id);
-- stats: rowsFromSegments == 3
SELECT amount FROM sales s LEFT JOIN picks p USING (id) WHERE p.shop >= 0;
-- stats: rowsFromSegments == 3
WITH few AS MATERIALIZED (SELECT id FROM sales WHERE id = 7), next AS (SELECT id + 1 AS id FROM few)
SELECT s.amount, (SELECT amount FROM sales WHERE id = (SELECT max(id) FROM few)) FROM next JOIN sales s USING (id);
SELECT p.id, count(*) FROM picks p JOIN sales s ON s.note = p.note GROUP BY 1;
SELECT p.id, count(*) FROM picks p JOIN sales s ON lower(s.note) = lower(p.note) GROUP BY 1;

-- Keys for IN, EXISTS and other subqueries, in either direction.
-- stats: rowsFromSegments == 20
SELECT id FROM sales s WHERE EXISTS (SELECT FROM notes n WHERE n.id = s.id AND org = 7);
-- stats: rowsFromSegments == 3
SELECT note FROM picks WHERE id IN (SELECT id FROM sales);
-- stats: rowsFromSegments == 3
SELECT note FROM picks p WHERE NOT EXISTS (SELECT FROM sales s WHERE s.id = p.id);
-- stats: rowsFromSegments == 20
SELECT id, 1 / (SELECT count(*) FROM sales s WHERE s.id = n.id) FROM notes n WHERE org = 7;
-- stats: rowsFromSegments == 3
SELECT p.id, s.amount FROM picks p LEFT JOIN LATERAL (SELECT amount FROM sales WHERE id = p.id LIMIT 1) s ON true;
-- stats: rowsFromSegments == 2
SELECT title FROM shops WHERE title = 'north 12' AND shop IN (SELECT id FROM sales);
-- stats: rowsFromSegments == 2
SELECT id FROM sales s WHERE EXISTS (SELECT FROM shops h WHERE h.shop = s.id AND title = 'north 12');

-- Rows without a match that still count.
SELECT count(*), count(p.id) FROM sales s LEFT JOIN picks p USING (id);
SELECT count(*), count(p.id) FROM sales s FULL JOIN picks p USING (id);
SELECT count(*) FROM sales s WHERE NOT EXISTS (SELECT FROM picks p WHERE p.id = s.id);
SELECT count(*) FROM sales s WHERE EXISTS (SELECT count(*) FROM picks p WHERE p.id = s.id);
SELECT count(*) FROM sales s WHERE id < 9 OR EXISTS (SELECT FROM picks p WHERE p.id = s.id);
SELECT id, id + 2 IN (SELECT shop FROM sales), id NOT IN (SELECT shop FROM sales) FROM picks;
SELECT id FROM picks WHERE id IN (SELECT id FROM sales ORDER BY id DESC LIMIT 1);
SELECT p.id, r FROM picks p JOIN (SELECT id, rank() OVER (ORDER BY amount) r FROM sales) s USING (id);
SELECT count(*) FROM orgs o LEFT JOIN picks p ON p.id = o.org JOIN sales s ON s.id = coalesce(p.id, 77);
CREATE VIEW any_note AS SELECT (random() * 2000)::int + 1 AS id FROM picks;
SELECT count(*) FROM any_note JOIN sales USING (id);

-- Too many to send.
-- stats: rowsFromSegments == 3000
SELECT count(*), sum(amount) FROM many JOIN sales USING (id);
-- stats: rowsFromSegments == 3000
SELECT count(*), sum(amount) FROM sales WHERE id IN (SELECT id FROM many);
-- stats: rowsFromSegments == 300
SELECT id FROM sales WHERE id NOT IN (SELECT id FROM many) AND shop = (SELECT min(shop) + 1 FROM picks) ORDER BY id DESC LIMIT 5;

-- Writes.
-- stats: rowsFromSegments == 20
UPDATE notes n SET body = s.note FROM sales s WHERE s.id = n.id AND org = 7;
-- stats: rowsFromSegments <= 20
DELETE FROM notes n WHERE org = 8 AND NOT EXISTS (SELECT FROM sales s WHERE s.id = n.id AND amount > 900);
UPDATE picks p SET id = id + 1 RETURNING (SELECT amount FROM sales s WHERE s.id = p.id);
-- stats: rowsFromSegments == 3
MERGE INTO picks p USING (SELECT id, note FROM sales) s ON s.id = p.id WHEN MATCHED THEN UPDATE SET note = s.note;
MERGE INTO picks p USING (SELECT id FROM sales WHERE id < 9) s ON s.id = p.id WHEN NOT MATCHED THEN INSERT VALUES (s.id);
SELECT * FROM picks;
SELECT * FROM notes WHERE org IN (7, 8);

-- Statistics tell which of two foreign tables is the small one.
howdah: ANALYZE sales, shops;
-- returns: [["3000"], ["23"]]
howdah: SELECT reltuples FROM pg_class WHERE oid IN ('sales'::regclass, 'shops'::regclass) ORDER BY relname;
-- stats: rowsFromSegments == 35
SELECT count(*) FROM sales s JOIN shops h ON h.shop = s.id;
-- stats: rowsFromSegments == 3
SELECT title FROM shops h JOIN sales s ON h.shop = s.shop WHERE s.id = 1;
howdah: DROP SERVER ${case}_east, ${case}_west, ${case}_north CASCADE;
