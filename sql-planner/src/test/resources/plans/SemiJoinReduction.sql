-- Few outer rows send their values first, so that only matches move.

-- fires: FROM orders AS o WHERE \(EXISTS
SELECT c.name FROM customers c WHERE c.name = 'customer 7' AND c.customer < (SELECT avg(amount) FROM orders o WHERE o.customer = c.customer);
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT wanted.c1 FROM (SELECT DISTINCT c.customer FROM customers AS c WHERE (c.name = 'customer 7'::text)) AS wanted(c1)
--|   READ on Workers, ByHash to input2
--|     SELECT COALESCE(pg_catalog.hashint8(( o.customer )::bigint), '-2147483648'::integer), o.customer, o.amount FROM orders AS o WHERE (EXISTS (SELECT FROM input1 AS howdah_input_1 WHERE (o.customer = howdah_input_1.c1)))
--|   READ on Workers, to the client
--|     SELECT c.name FROM (customers AS c LEFT JOIN LATERAL (SELECT * FROM (SELECT avg(howdah_input_2.c2) FROM input2 AS howdah_input_2 WHERE (howdah_input_2.c1 = c.customer)) AS howdah_barrier OFFSET 0) AS groups(c1) ON true) WHERE (c.name = 'customer 7'::text) AND (c.customer::numeric < COALESCE(groups.c1, NULL))

-- must not: FROM orders AS o WHERE \(EXISTS
SELECT c.name FROM customers c WHERE c.customer < (SELECT avg(amount) FROM orders o WHERE o.customer = c.customer);
--| stages:
--|   READ on Workers, ByHash to input1
--|     SELECT COALESCE(pg_catalog.hashint8(( o.customer )::bigint), '-2147483648'::integer), o.customer, o.amount FROM orders AS o
--|   READ on Workers, to the client
--|     SELECT c.name FROM (customers AS c LEFT JOIN LATERAL (SELECT * FROM (SELECT avg(howdah_input_1.c2) FROM input1 AS howdah_input_1 WHERE (howdah_input_1.c1 = c.customer)) AS howdah_barrier OFFSET 0) AS groups(c1) ON true) WHERE (c.customer::numeric < COALESCE(groups.c1, NULL))
