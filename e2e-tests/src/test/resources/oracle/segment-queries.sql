-- include: segments.fixture

-- Filters, columns, sorts and limits.
-- stats: segments == 3, tasks == 3, rowsFromSegments == 300
SELECT id, amount FROM sales WHERE shop = 3;
-- returns: [["1", "east 1"]]
howdah: SELECT * FROM shops WHERE title = 'east 1';
-- returns: [["(1,\"east 1\")", "shops"]]
howdah: SELECT h, tableoid::regclass FROM shops h WHERE title = 'east 1';
-- stats: rowsFromSegments <= 21
SELECT id FROM sales ORDER BY amount DESC LIMIT 5 OFFSET 2;
-- stats: rowsFromSegments <= 9
SELECT id, upper(note) FROM sales ORDER BY sold LIMIT 3;
-- stats: rowsFromSegments <= 15
SELECT sum(id) FROM (SELECT id FROM sales ORDER BY at DESC LIMIT 5) newest;
SELECT shop FROM sales ORDER BY shop FETCH FIRST 2 ROWS WITH TIES;
SELECT id, shop, at, weight FROM sales ORDER BY shop DESC NULLS LAST, id;
-- stats: rowsFromSegments == 30
SELECT DISTINCT shop FROM sales ORDER BY 1;
SELECT DISTINCT ON (shop) shop, id FROM sales ORDER BY shop, amount DESC;
-- stats: rowsFromSegments <= 20
SELECT id, amount * 2, CASE WHEN shop IS NULL THEN 'none' ELSE shop::text END FROM sales
WHERE (id IN (1, 7, 350, 2999, 5, 6, 8, 9, 10, 11) OR amount BETWEEN 900 AND 903) AND NOT id = -1 AND coalesce(note, '') NOT LIKE 'x%';
-- stats: rowsFromSegments == 0
SELECT id FROM sales WHERE at > now() + interval '100 years' OR id = '1_000_000';
SELECT FROM sales WHERE id < 3;
SELECT id FROM sales LIMIT -1;
SELECT 1 / (id - 350) FROM sales;
SELECT id, rank() OVER (PARTITION BY shop ORDER BY amount) FROM sales ORDER BY id LIMIT 20;
SELECT id, generate_series(1, shop - 3) FROM sales ORDER BY 1, 2 LIMIT 4;

-- The segments differ in encoding, collation and time zone, and none of that shows.
-- stats: rowsFromSegments <= 1500
SELECT note, id FROM sales ORDER BY note DESC, id LIMIT 500;
SELECT id FROM sales WHERE note < 'b' AND id BETWEEN 290 AND 410;
SELECT count(*) FROM sales WHERE note > 'éclair';
-- stats: rowsFromSegments == 3
SELECT min(note), max(note), max(length(note)), min(substring(note FROM 2 FOR 2)) FROM sales;
SELECT note, count(*) FROM sales WHERE lower(note) ~ '^[aé]' OR note ILIKE 'ÉC%' GROUP BY 1 ORDER BY 1;
SELECT greatest(note, 'b'), note COLLATE "und-x-icu" < 'b' FROM sales WHERE id BETWEEN 295 AND 305;
SELECT id FROM sales WHERE id BETWEEN 295 AND 305 ORDER BY note COLLATE "und-x-icu", id LIMIT 6;
SET TimeZone = 'America/St_Johns';
SELECT at, at::date, at = sold, at - interval '1 day' FROM sales WHERE id % 100 = 1;
SELECT at FROM sales WHERE at < '2026-01-03' ORDER BY at;
SELECT date_trunc('year', at), count(*) FROM sales GROUP BY 1;
SET TimeZone = 'UTC';

-- Aggregates.
-- stats: tasks == 3, rowsFromSegments == 3
SELECT count(*), count(shop), min(sold), max(at), sum(id), avg(amount), avg(weight), bool_or(shop = 1), sum(amount) FILTER (WHERE note = 'Zoo') FROM sales;
-- stats: rowsFromSegments == 3
SELECT stddev(amount), var_pop(id), stddev_samp(weight), corr(weight, shop), regr_slope(amount, shop), regr_count(id, shop) FROM sales;
SELECT count(*), sum(id), stddev(weight), corr(weight, shop) FROM sales WHERE id < 0;
-- stats: rowsFromSegments == 30
SELECT shop, avg(id) FROM sales GROUP BY shop HAVING sum(amount) > 675000 ORDER BY shop;
-- stats: rowsFromSegments <= 12
SELECT extract(year FROM sold), count(*) FROM sales GROUP BY 1 ORDER BY 1;
-- stats: rowsFromSegments == 30
SELECT count(DISTINCT shop), count(*) FROM sales;
-- stats: rowsFromSegments <= 210
SELECT shop, note, grouping(shop), sum(amount) FROM sales GROUP BY ROLLUP (shop, note);
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY amount), md5(string_agg(note, ',' ORDER BY id)) FROM sales;

-- The hidden column.
-- stats: rowsFromSegments == 3
SELECT gp_foreign_server, count(*) FROM sales GROUP BY gp_foreign_server ORDER BY gp_foreign_server;
-- stats: segments == 1
SELECT count(*) FROM sales s WHERE s.gp_foreign_server = '${case}_west';
-- stats: segments == 2
SELECT count(*) FROM sales WHERE gp_foreign_server IN ('${case}_west', '${case}_east');
-- stats: segments == 1
SELECT max(id) FROM sales WHERE upper(gp_foreign_server) LIKE '%EAST';
-- stats: segments == 2
SELECT id FROM sales WHERE (gp_foreign_server LIKE '%east' AND id = 1) OR (gp_foreign_server LIKE '%west' AND id = 301);
-- stats: segments == 0
SELECT count(*), max(id) FROM sales WHERE gp_foreign_server = 'nowhere';
SELECT id FROM sales WHERE gp_foreign_server = 'nowhere' ORDER BY id;
SELECT gp_foreign_server, id FROM sales ORDER BY 1 DESC, 2 LIMIT 3;
SELECT gp_foreign_server, n FROM (SELECT gp_foreign_server, count(*) n FROM shops GROUP BY 1) counted;
SELECT gp_foreign_server FROM sales WHERE id = 1 UNION SELECT gp_foreign_server FROM shops WHERE shop = 12;
SELECT gp_foreign_server FROM sales, shops;
CREATE VIEW located AS SELECT id, amount, gp_foreign_server FROM sales;
-- stats: segments == 1, rowsFromSegments == 1
SELECT sum(amount) FROM located WHERE gp_foreign_server = '${case}_west';
CREATE TABLE origins AS SELECT gp_foreign_server, count(*) FROM sales GROUP BY 1 DISTRIBUTED REPLICATED;
SELECT gp_foreign_server, count FROM origins;
SELECT count(*) FROM sales s JOIN origins o ON o.gp_foreign_server = s.gp_foreign_server AND o.count < 200;

-- Equal servers keep a join on the segments. Anything else joins across them.
-- stats: segments == 3, rowsFromSegments == 3
SELECT count(*), sum(s.amount) FROM sales s JOIN shops h ON h.shop = s.shop AND h.gp_foreign_server = s.gp_foreign_server;
-- stats: rowsFromSegments == 3
SELECT count(*), max(title) FROM sales JOIN shops USING (shop, gp_foreign_server);
-- stats: segments == 1, rowsFromSegments == 1
SELECT count(*) FROM sales s, shops h, located l
WHERE h.shop = s.shop AND l.id = s.id AND h.gp_foreign_server = s.gp_foreign_server AND l.gp_foreign_server = h.gp_foreign_server
  AND l.gp_foreign_server = '${case}_east';
-- stats: rowsFromSegments == 3
SELECT count(*), count(s.id), count(s.gp_foreign_server) FROM shops h LEFT JOIN sales s ON h.shop = s.shop AND h.gp_foreign_server = s.gp_foreign_server;
-- stats: rowsFromSegments <= 9
SELECT h.gp_foreign_server, s.gp_foreign_server, count(*) FROM shops h FULL JOIN sales s ON h.shop = s.shop AND h.gp_foreign_server = s.gp_foreign_server GROUP BY 1, 2;
SELECT count(*), count(s.id) FROM shops h LEFT JOIN sales s
  ON h.shop = s.shop AND h.gp_foreign_server = s.gp_foreign_server AND s.gp_foreign_server = '${case}_west';
SELECT title FROM shops h LEFT JOIN sales s ON h.shop = s.shop AND h.gp_foreign_server = s.gp_foreign_server WHERE s.gp_foreign_server IS NULL;
-- stats: rowsFromSegments <= 3023
SELECT count(*) FROM sales s JOIN shops h ON md5(h.shop::text) = md5(s.shop::text) AND h.gp_foreign_server = s.gp_foreign_server;
SELECT count(*) FROM sales s JOIN shops h ON h.shop = s.shop;
SELECT count(*) FROM sales s JOIN shops h ON h.shop = s.shop AND h.gp_foreign_server <> s.gp_foreign_server;
SELECT count(*) FROM sales s JOIN shops h ON h.shop = s.shop OR h.gp_foreign_server = s.gp_foreign_server;
SELECT count(*), count(s.id), count(h.shop) FROM sales s FULL JOIN shops h ON h.shop = s.shop AND s.id < 50;

-- With the cluster's own tables and functions, which the segments do not have.
CREATE TABLE returns (id int PRIMARY KEY, reason text) DISTRIBUTED BY (id);
INSERT INTO returns SELECT g * 9, 'reason ' || g % 3 FROM generate_series(1, 120) g;
CREATE TABLE targets (shop int, goal numeric);
INSERT INTO targets VALUES (1, 10), (2, 20), (11, 30);
CREATE FUNCTION gross(numeric) RETURNS numeric LANGUAGE sql IMMUTABLE AS $$ SELECT $1 * 1.2 $$;
CREATE VIEW per_shop AS SELECT shop, sum(amount) total FROM sales GROUP BY shop;
SELECT reason, gp_foreign_server, sum(gross(s.amount)) FROM sales s JOIN returns r USING (id) WHERE gross(s.amount) > 100 GROUP BY 1, 2 ORDER BY 1, 2;
-- stats: rowsFromSegments == 1
SELECT reason, amount FROM returns r JOIN sales s ON s.id = r.id WHERE r.id = 18;
-- stats: rowsFromSegments == 2
SELECT id FROM sales WHERE amount < gross(3);
-- stats: rowsFromSegments == 3
SELECT * FROM per_shop WHERE shop = 4;
SELECT t.shop, goal, total FROM targets t LEFT JOIN per_shop p USING (shop);
SELECT shop, (SELECT max(amount) FROM sales s WHERE s.shop = t.shop) FROM targets t;
SELECT t.shop, s.id FROM targets t, LATERAL (SELECT id FROM sales WHERE shop = t.shop ORDER BY id DESC LIMIT 2) s;
SELECT count(*) FROM returns WHERE id NOT IN (SELECT id FROM sales WHERE shop = 8);
SELECT id FROM sales WHERE amount > (SELECT max(amount) - 3 FROM sales);
SELECT title FROM shops h WHERE NOT EXISTS (SELECT FROM sales s WHERE s.shop = h.shop AND s.gp_foreign_server = h.gp_foreign_server);
SELECT shop FROM shops EXCEPT SELECT shop FROM targets;
WITH few AS MATERIALIZED (SELECT id FROM sales WHERE id < 4) SELECT a.id, b.id FROM few a, few b;
WITH RECURSIVE up(n) AS (SELECT 1 UNION SELECT shop + 1 FROM up JOIN shops ON shop = n) SELECT max(n) FROM up;
SELECT r FROM (SELECT id, ROW(id, shop) r FROM sales WHERE id < 3) s JOIN targets t ON t.shop = s.id;
INSERT INTO returns SELECT id, 'imported' FROM sales WHERE shop = 1 ON CONFLICT DO NOTHING;
INSERT INTO targets SELECT shop, max(amount) FROM sales GROUP BY 1;
UPDATE returns r SET reason = s.note FROM sales s WHERE s.id = r.id AND s.shop = 2;
DELETE FROM returns WHERE id IN (SELECT id FROM sales WHERE shop = 3);
MERGE INTO returns r USING (SELECT id, note FROM sales WHERE id < 20) s ON s.id = r.id
  WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.note);
SELECT * FROM returns;
SELECT r.id FROM returns r JOIN sales s USING (id) ORDER BY 1 LIMIT 3 FOR UPDATE OF r;
CREATE MATERIALIZED VIEW snapshot AS SELECT gp_foreign_server, shop, sum(amount) FROM sales GROUP BY 1, 2;
REFRESH MATERIALIZED VIEW snapshot;
SELECT * FROM snapshot;

-- Cursors, prepared statements and read-only blocks.
BEGIN READ ONLY;
DECLARE newest CURSOR FOR SELECT id, gp_foreign_server FROM sales ORDER BY id DESC;
FETCH 3 FROM newest;
SELECT count(*) FROM sales s JOIN returns USING (id);
MOVE 2600 IN newest;
FETCH 2 FROM newest;
COMMIT;
PREPARE on_server(text) AS SELECT count(*) FROM sales WHERE gp_foreign_server = $1;
-- stats: segments == 1
EXECUTE on_server('${case}_north');
EXECUTE on_server('${case}_east');

-- Tables on different sets of servers.
howdah: DROP FOREIGN SEGMENT FROM SERVER ${case}_west FROM shops;
oracle: DELETE FROM shops WHERE gp_foreign_server = '${case}_west';
SELECT count(*), count(h.shop) FROM sales s LEFT JOIN shops h ON h.shop = s.shop AND h.gp_foreign_server = s.gp_foreign_server;
-- stats: segments == 2, rowsFromSegments == 2
SELECT count(*) FROM sales s JOIN shops h ON h.shop = s.shop AND h.gp_foreign_server = s.gp_foreign_server;
howdah: DROP SERVER ${case}_east, ${case}_west, ${case}_north CASCADE;
