-- Joins under GROUP BY and DISTINCT, and look-ups from rows that have moved, with the plans that large tables get.
-- include: shop.fixture
CREATE TABLE splits (id int, customer_id bigint, ways int, share int GENERATED ALWAYS AS (100 / ways) VIRTUAL) DISTRIBUTED BY (id);
INSERT INTO splits SELECT g, g % 32, CASE WHEN g % 32 = 0 THEN 0 ELSE 1 + g % 4 END FROM generate_series(1, 3000) g;
ANALYZE splits;
howdah: SET howdah.force_optional_plans = on;

-- A table is aggregated before it moves.
SELECT c.country, count(o.amount), avg(o.amount), sum(o.order_id), max(o.note), min(o.status)
  FROM customers c LEFT JOIN orders o ON o.customer_id = c.customer_id AND o.product_id > 17 GROUP BY 1;
SELECT c.country, count(*), count(o.order_id) FROM customers c LEFT JOIN orders o ON o.customer_id = c.customer_id AND o.order_id < 50 GROUP BY 1;
SELECT coalesce(o.product_id, -1), count(o.order_id) FROM customers c LEFT JOIN orders o ON o.customer_id = c.customer_id AND c.country = 'DE' GROUP BY 1;
SELECT count(*), count(NULL), sum(o.order_id), avg(o.amount) FROM customers c JOIN orders o USING (customer_id) WHERE c.name = 'nobody';
SELECT n, count(*) FROM customers c JOIN orders o USING (customer_id), generate_series(18, o.product_id) n GROUP BY 1;
SELECT c.country, count(*) FROM customers c JOIN orders o USING (customer_id)
  WHERE EXISTS (SELECT FROM clicks k WHERE k.customer_id = o.product_id AND k.page = '/page/1') GROUP BY 1;

-- A virtual column fails for rows that the join drops.
SELECT c.country, sum(s.share) FROM customers c JOIN splits s USING (customer_id) WHERE c.customer_id < 40 GROUP BY 1;
SELECT s.share, count(*) FROM customers c JOIN splits s USING (customer_id) WHERE c.customer_id < 40 GROUP BY 1;

-- A table that gives no column need only have a match.
SELECT DISTINCT t.region FROM tenants t JOIN orders o USING (tenant_id) JOIN products p USING (product_id) WHERE p.price > 24;
SELECT DISTINCT ON (t.region) t.region, t.name FROM tenants t JOIN orders o USING (tenant_id) ORDER BY t.region, o.order_id DESC;
SELECT t.region, t.name FROM tenants t JOIN orders o USING (tenant_id) WHERE o.amount > 100 GROUP BY ROLLUP (1, 2);
SELECT DISTINCT o.status, (SELECT p.name) FROM orders o JOIN products p ON p.product_id > o.product_id + 22;

-- A row after the first match still raises its error.
SELECT DISTINCT t.region FROM tenants t JOIN products p ON 100 / (25 - p.product_id + t.tenant_id * 0) > 0;

-- Only the matches move, of outer rows that have moved or that a broadcast subquery filters.
SELECT c.name, (SELECT sum(amount) FROM orders o WHERE o.customer_id = c.referrer),
  (SELECT name FROM customers r WHERE r.customer_id = c.referrer) FROM customers c WHERE country = 'DE';
SELECT c.name, o.order_id, k.page FROM customers c LEFT JOIN orders o ON o.customer_id = c.referrer
  LEFT JOIN clicks k ON k.customer_id = o.product_id WHERE c.customer_id < 6;
SELECT name FROM customers c WHERE referrer IN (SELECT product_id FROM orders WHERE amount > 100)
  AND NOT EXISTS (SELECT FROM clicks k WHERE k.customer_id = c.customer_id AND page = '/page/1');
SELECT name FROM customers c WHERE referrer IN (SELECT product_id FROM orders WHERE amount > 100)
  AND 60 / (SELECT count(*) FROM clicks k WHERE k.customer_id = c.customer_id) > 1;
UPDATE customers c SET name = name || (SELECT count(*) FROM orders o WHERE o.customer_id = c.referrer) WHERE country = 'JP'
  RETURNING name, (SELECT max(page) FROM clicks k WHERE k.customer_id = c.referrer);

-- PostgreSQL accepts this FULL JOIN only once the outer condition has reached it.
SELECT count(*), sum(x.n) FROM products p LEFT JOIN (
  SELECT k.page, count(o.order_id) AS n FROM customers c FULL JOIN orders o ON o.customer_id < c.referrer
  LEFT JOIN clicks k ON k.customer_id = c.customer_id + 1 GROUP BY 1) x ON x.n > p.product_id AND x.page = '/page/1' GROUP BY ();
