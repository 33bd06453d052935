-- CREATE TABLE AS, SELECT INTO and materialized views take any query.
CREATE TABLE sales (shop int, day date, amount numeric(8, 2), note varchar(10) COLLATE "C") DISTRIBUTED BY (shop);
INSERT INTO sales SELECT g % 7, date '2026-01-01' + g % 5, g, 'n' || g % 3 FROM generate_series(1, 100) g;
CREATE TABLE by_day (day, total) AS SELECT day, sum(amount), min(note) FROM sales GROUP BY 1 DISTRIBUTED BY (day);
SELECT * FROM by_day ORDER BY 1;
CREATE TABLE IF NOT EXISTS by_day AS SELECT 1;
CREATE TABLE by_day AS SELECT 1;
CREATE UNLOGGED TABLE shell AS TABLE sales WITH NO DATA DISTRIBUTED RANDOMLY;
INSERT INTO shell VALUES (1, NULL, 1.005, 'far too long');
CREATE TABLE shops AS VALUES (1, 'one'), (2, 'two') DISTRIBUTED REPLICATED;
SELECT column2, count(*) FROM sales JOIN shops ON column1 = shop GROUP BY 1 ORDER BY 1;
SELECT shop, count(*) AS n INTO per_shop FROM sales GROUP BY 1;
WITH big AS (SELECT * FROM sales WHERE amount > 90) SELECT amount INTO TEMP TABLE big_sales FROM big;
SELECT (SELECT sum(n) FROM per_shop), (SELECT sum(amount) FROM big_sales);
CREATE TABLE kept AS TABLE big_sales;
CREATE TABLE removed AS WITH gone AS (DELETE FROM sales WHERE shop = 0 RETURNING *) SELECT * FROM gone;
SELECT (SELECT count(*) FROM removed), (SELECT count(*) FROM sales);
CREATE TABLE broken AS SELECT 1 / (shop - 3) FROM sales;
SELECT * FROM broken;

CREATE MATERIALIZED VIEW totals (shop, total) AS SELECT shop, sum(amount), max(note) AS note, 'text' AS word FROM sales GROUP BY 1 ORDER BY 1;
CREATE MATERIALIZED VIEW IF NOT EXISTS totals AS SELECT 1;
CREATE MATERIALIZED VIEW best AS WITH ranked AS (SELECT * FROM totals ORDER BY total DESC LIMIT 2) SELECT day, count(*) FROM ranked JOIN sales USING (shop) GROUP BY 1 WITH NO DATA;
SELECT * FROM best;
REFRESH MATERIALIZED VIEW CONCURRENTLY totals;
CREATE UNIQUE INDEX ON totals (shop);
ALTER TABLE sales RENAME amount TO price;
UPDATE sales SET price = price * 2 WHERE shop = 1;
REFRESH MATERIALIZED VIEW CONCURRENTLY totals;
REFRESH MATERIALIZED VIEW best;
SELECT * FROM totals ORDER BY 1;
SELECT * FROM best ORDER BY 1;
ALTER TABLE sales DROP price;
REFRESH MATERIALIZED VIEW sales;
DO $$ BEGIN REFRESH MATERIALIZED VIEW totals; END $$;

-- One over local tables can be refreshed by a function, and by itself once they are distributed.
CREATE MATERIALIZED VIEW shop_count AS SELECT count(*) FROM per_shop;
DO $$ BEGIN DELETE FROM per_shop WHERE shop = 1; REFRESH MATERIALIZED VIEW shop_count; END $$;
TABLE shop_count;
howdah: SELECT create_distributed_table('per_shop', 'shop');
DELETE FROM per_shop WHERE shop = 2;
REFRESH MATERIALIZED VIEW shop_count;
TABLE shop_count;
DROP TABLE sales CASCADE;
TABLE totals;
