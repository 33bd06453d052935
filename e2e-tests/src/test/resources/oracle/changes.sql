-- UPDATE, DELETE, MERGE and row locks over any mix of placements.
-- include: shop.fixture
CREATE FUNCTION region_goal(r text) RETURNS numeric LANGUAGE sql STABLE AS $$ SELECT goal FROM goals WHERE region = r $$;
CREATE SEQUENCE tickets;
UPDATE tenants SET name = name || ' ' || region_goal(region) WHERE region_goal(region) > 1 RETURNING tenant_id, name;
UPDATE events SET weight = nextval('tickets') WHERE order_id < 10;
SELECT count(DISTINCT weight), max(weight), currval('tickets') FROM events WHERE order_id < 10;
UPDATE events SET weight = coalesce(weight, nextval('tickets')) WHERE order_id < 20;
SELECT currval('tickets');
UPDATE events SET weight = 1 WHERE order_id < 10;
UPDATE orders SET status = DEFAULT, note = DEFAULT WHERE order_id % 50 = 0 RETURNING order_id, old.status, new.status, note;
UPDATE orders o SET (amount, note) = (SELECT c.referrer, c.name FROM customers c WHERE c.customer_id = o.customer_id) WHERE order_id < 30 RETURNING order_id, amount, note;
UPDATE orders o SET (amount, note) = (SELECT max(e.weight), min(e.priority) FROM events e WHERE e.tenant_id = o.tenant_id) WHERE order_id < 9 RETURNING order_id, amount, note;
UPDATE orders SET attrs['items'] = to_jsonb((SELECT count(*) FROM customers)) WHERE order_id IN (1, 2) RETURNING attrs;
UPDATE orders o SET note = c.name FROM customers c LEFT JOIN goals g ON g.region = c.country WHERE c.customer_id = o.customer_id AND c.customer_id < 5 RETURNING o.order_id, c.country, g.goal, c;
UPDATE orders SET amount = amount + 1 WHERE order_id < 5 RETURNING order_id, (SELECT sum(amount) FROM orders), region_goal('eu');
UPDATE orders o SET amount = 0 FROM (VALUES (1, 40), (2, 41), (3, 999)) v(t, id) WHERE (o.tenant_id, o.order_id) = (v.t, v.id);
UPDATE orders SET amount = 1 / (order_id - 1999);
UPDATE orders SET amount = 5 WHERE tenant_id IN (1, 2, 3, 4, 5) AND order_id < 45;
UPDATE orders SET amount = 6 WHERE false;
UPDATE clicks SET page = page || '!' WHERE customer_id IN (SELECT customer_id FROM customers WHERE country = 'FR');
UPDATE clicks k SET page = 'popular' FROM (SELECT customer_id FROM clicks GROUP BY 1 HAVING count(*) > 2) p WHERE p.customer_id = k.customer_id AND k.customer_id < 9;
SELECT page, count(*) FROM clicks GROUP BY 1;
-- A ctid names one row in the whole cluster.
DELETE FROM clicks WHERE ctid IN (SELECT ctid FROM clicks ORDER BY customer_id, page LIMIT 10);
DELETE FROM clicks a USING clicks b WHERE a.ctid < b.ctid AND a.customer_id = b.customer_id;
SELECT count(*), count(DISTINCT customer_id) FROM clicks;
DELETE FROM events e WHERE NOT EXISTS (SELECT FROM orders o WHERE o.tenant_id = e.tenant_id AND o.order_id = e.order_id AND o.amount > 50);
DELETE FROM products p WHERE NOT EXISTS (SELECT FROM orders o WHERE o.product_id = p.product_id) RETURNING *;
UPDATE goals g SET goal = s.n FROM (SELECT region, count(*) n FROM tenants GROUP BY 1) s WHERE s.region = g.region RETURNING g.*, s.n;
SELECT count(*), sum(amount), count(note), (SELECT count(*) FROM events) FROM orders;

-- Views.
CREATE VIEW big (t, id, total, doubled) AS SELECT tenant_id, order_id, amount, amount * 2 FROM orders WHERE amount > 50;
CREATE VIEW big_known AS SELECT * FROM big b WHERE EXISTS (SELECT FROM customers c WHERE c.customer_id = b.id) WITH CASCADED CHECK OPTION;
CREATE VIEW big_local AS SELECT * FROM big WHERE id > 5 WITH LOCAL CHECK OPTION;
CREATE VIEW secret WITH (security_barrier) AS SELECT * FROM orders WHERE order_id <> 7;
UPDATE big SET total = doubled WHERE id < 40 RETURNING *, old.doubled;
UPDATE big_known SET total = 1 WHERE id < 100;
UPDATE big_known SET id = id + 5000 WHERE id < 100;
UPDATE big_known SET total = total + 1 WHERE id < 100;
INSERT INTO big_known VALUES (1, 9000, 60);
INSERT INTO big_local VALUES (1, 9000, 1), (2, 9001, 2) RETURNING doubled;
INSERT INTO big_local VALUES (1, 3, 1);
INSERT INTO big AS b (t, id, total) VALUES (1, 9000, 70) ON CONFLICT (t, id) DO UPDATE SET total = b.total + excluded.doubled RETURNING *;
UPDATE secret SET note = 'x' WHERE 1 / (order_id - 7) = 1;
DELETE FROM big USING customers c WHERE c.customer_id = big.id AND c.country = 'JP';
SELECT count(*), sum(amount) FROM orders;

-- MERGE.
CREATE TABLE stock (id int PRIMARY KEY, qty int, ticket bigint DEFAULT nextval('tickets')) DISTRIBUTED BY (id);
INSERT INTO stock SELECT g, g, 0 FROM generate_series(1, 30) g;
-- stats: workers == 1
MERGE INTO stock s USING (VALUES (5, 1)) v(id, qty) ON s.id = v.id WHEN MATCHED THEN UPDATE SET qty = s.qty + v.qty WHEN NOT MATCHED THEN INSERT VALUES (v.id, v.qty, 0);
MERGE INTO stock s USING (SELECT customer_id id, referrer FROM customers WHERE customer_id BETWEEN 20 AND 40) c ON s.id = c.id
  WHEN MATCHED AND s.qty > 28 THEN DELETE WHEN MATCHED AND s.qty > 26 THEN DO NOTHING WHEN MATCHED THEN UPDATE SET qty = c.referrer
  WHEN NOT MATCHED AND c.id % 2 = 0 THEN INSERT (id, qty) VALUES (c.id + 100, 1 / (c.id % 2 - 1)) WHEN NOT MATCHED THEN INSERT VALUES (c.id, 0, 0)
  WHEN NOT MATCHED BY SOURCE AND s.id < 4 THEN UPDATE SET qty = (SELECT count(*) FROM tenants) WHEN NOT MATCHED BY SOURCE AND s.id < 7 THEN DELETE
  RETURNING merge_action(), s.id, old.qty, new.qty, c.referrer;
SELECT id, qty FROM stock;
SELECT count(DISTINCT ticket), currval('tickets') FROM stock;
SELECT qty FROM stock WHERE id = 132;
MERGE INTO stock s USING clicks k ON s.id = k.customer_id % 10 WHEN MATCHED THEN UPDATE SET qty = 0;
MERGE INTO stock s USING goals g ON s.qty < g.goal AND g.region = 'eu' WHEN MATCHED THEN UPDATE SET id = id + 1000 RETURNING s.id, merge_action(), region_goal('us');
SELECT count(*) FROM stock WHERE id = 1007;
MERGE INTO goals g USING (SELECT region, count(*) n FROM tenants WHERE region IS NOT NULL GROUP BY 1) t USING (region) WHEN MATCHED THEN DO NOTHING;
MERGE INTO goals g USING (SELECT region, count(*) n FROM tenants WHERE region IS NOT NULL GROUP BY 1) t ON t.region = g.region
  WHEN MATCHED THEN UPDATE SET goal = -n WHEN NOT MATCHED THEN INSERT VALUES (t.region, n) WHEN NOT MATCHED BY SOURCE THEN DELETE;
SELECT * FROM goals;
MERGE INTO products p USING stock s ON s.id = p.product_id WHEN MATCHED THEN UPDATE SET price = s.qty WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'new', 1);
SELECT count(*), sum(price) FROM products JOIN stock ON id = product_id;
MERGE INTO clicks k USING tenants t ON k.customer_id = t.tenant_id * 10 WHEN MATCHED THEN UPDATE SET page = t.name WHEN NOT MATCHED THEN INSERT VALUES (t.tenant_id * 10, 'new');
SELECT * FROM clicks WHERE customer_id % 10 = 0;
MERGE INTO big_local b USING (SELECT 1 t, 2 id) v ON b.id = v.id AND b.t = v.t WHEN NOT MATCHED THEN INSERT VALUES (v.t, v.id, 1);

-- Data-modifying CTEs all see one snapshot, and change a row once.
WITH u AS (UPDATE stock SET qty = qty + 1 RETURNING id, qty) SELECT sum(u.qty - s.qty), count(*) FROM u JOIN stock s USING (id);
WITH u AS (UPDATE stock SET qty = 500 WHERE id < 25 RETURNING id) UPDATE stock SET qty = 500 WHERE id IN (SELECT id FROM u) RETURNING id;
WITH d AS (DELETE FROM stock WHERE id > 1000) SELECT count(*) FROM stock;
SELECT count(*), sum(qty) FROM stock;

-- Row locks.
SELECT id FROM stock ORDER BY qty DESC, id LIMIT 3 OFFSET 1 FOR UPDATE;
SELECT id, qty FROM stock WHERE id > 30 FOR SHARE;
SELECT o.order_id, c.name, p.name FROM orders o JOIN customers c USING (customer_id) JOIN products p USING (product_id) WHERE o.order_id < 12 ORDER BY 1 FOR UPDATE;
SELECT o.order_id, c.name FROM orders o LEFT JOIN customers c USING (customer_id) WHERE o.order_id % 310 = 0 ORDER BY 1 LIMIT 2 FOR NO KEY UPDATE OF o;
SELECT id, doubled FROM big ORDER BY total DESC, id LIMIT 2 FOR UPDATE SKIP LOCKED;
SELECT * FROM stock LIMIT 0 FOR UPDATE;
SELECT count(*) FROM stock FOR UPDATE;
BEGIN READ ONLY;
SELECT id FROM stock FOR UPDATE;
ROLLBACK;
