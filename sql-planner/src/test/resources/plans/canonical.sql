-- Routed statements, whose SQL is what the parser has read and the writer has written back.

SELECT CASE WHEN id BETWEEN 1 AND 2 THEN 'it''s' ELSE NULL END, -amount, (ARRAY[id, 2])[1], id IS DISTINCT FROM 3, 'a' LIKE 'b' COLLATE "C" FROM orders WHERE tenant = 7;
--| routed stages:
--|   READ on Owners, to the client
--|     SELECT CASE WHEN ((orders.id >= 1) AND (orders.id <= 2)) THEN 'it''s'::text ELSE NULL::text END, ( - orders.amount ), ( ARRAY[orders.id, 2] ) [ 1 ], ( orders.id IS DISTINCT FROM 3 ), ('a'::text ~~ ( 'b'::text COLLATE C )) FROM orders AS orders WHERE (orders.tenant = 7)

SELECT DISTINCT ON (customer) id FROM orders WHERE tenant = 7 ORDER BY customer, amount DESC NULLS LAST OFFSET 1 LIMIT 2;
--| routed stages:
--|   READ on Owners, to the client
--|     SELECT DISTINCT ON (orders.customer) orders.id FROM orders AS orders WHERE (orders.tenant = 7) ORDER BY orders.customer, orders.amount DESC NULLS LAST OFFSET 1 LIMIT 2

SELECT customer, grouping(customer), count(*) FILTER (WHERE id > 1) FROM orders WHERE tenant = 7 GROUP BY ROLLUP (customer) HAVING sum(amount) > 1;
--| routed stages:
--|   READ on Owners, to the client
--|     SELECT groups.c1, groups.c2, groups.c3 FROM (SELECT orders.customer, GROUPING(orders.customer), count(*) FILTER (WHERE (orders.id > 1)), sum(orders.amount) FROM orders AS orders WHERE (orders.tenant = 7) GROUP BY ROLLUP(1)) AS groups(c1, c2, c3, c4) WHERE (groups.c4 > 1::numeric)

SELECT sum(amount) OVER w FROM orders WHERE tenant = 7 WINDOW w AS (PARTITION BY customer ORDER BY id ROWS 1 PRECEDING);
--| routed stages:
--|   READ on Owners, to the client
--|     SELECT sum(orders.amount) OVER (PARTITION BY orders.customer ORDER BY orders.id ROWS 1 PRECEDING ) FROM orders AS orders WHERE (orders.tenant = 7)

WITH RECURSIVE up (n) AS (SELECT id FROM orders WHERE tenant = 7 UNION SELECT n + 1 FROM up WHERE n < 3) SELECT * FROM up;
--| routed stages:
--|   READ on Owners, to the client
--|     WITH RECURSIVE up(n) AS MATERIALIZED ((SELECT orders_6.id FROM orders AS orders_6 WHERE (orders_6.tenant = 7)) UNION (SELECT (up_1.n + 1) FROM up AS up_1(n) WHERE (up_1.n < 3))) SELECT up_10.n FROM up AS up_10(n)

SELECT id FROM orders WHERE tenant = 7 EXCEPT ALL SELECT customer FROM orders WHERE tenant = 7;
--| routed stages:
--|   READ on Owners, to the client
--|     (SELECT orders.id FROM orders AS orders WHERE (orders.tenant = 7)) EXCEPT ALL (SELECT orders_5.customer FROM orders AS orders_5 WHERE (orders_5.tenant = 7))

SELECT * FROM (SELECT * FROM tenants WHERE tenant = 7) a FULL JOIN (SELECT tenant, id FROM orders WHERE tenant = 7) b USING (tenant);
--| routed stages:
--|   READ on Owners, to the client
--|     SELECT COALESCE(a.tenant, b.tenant), a.name, b.id FROM ((SELECT tenants.tenant, tenants.name FROM tenants AS tenants WHERE (tenants.tenant = 7)) AS a(tenant, name) FULL JOIN (SELECT orders.tenant, orders.id FROM orders AS orders WHERE (orders.tenant = 7)) AS b(tenant, id) ON (a.tenant = b.tenant))

SELECT o, n FROM orders o, generate_series(1, o.id) WITH ORDINALITY g (v, n) WHERE tenant = 7 AND EXISTS (SELECT FROM countries WHERE rate > o.amount);
--| routed stages:
--|   READ on Owners, to the client
--|     SELECT COALESCE(o.*), g.n FROM (orders AS o INNER JOIN generate_series(1, o.id) WITH ORDINALITY AS g(v, n) ON true) WHERE (o.tenant = 7) AND (EXISTS (SELECT FROM countries AS countries WHERE (countries.rate > o.amount)))

SELECT id FROM orders WHERE tenant = 7 FOR NO KEY UPDATE SKIP LOCKED;
--| routed stages:
--|   DIRECT on Owners, to the client
--|     SELECT orders.id FROM orders AS orders WHERE (orders.tenant = 7) FOR NO KEY UPDATE OF orders SKIP LOCKED
