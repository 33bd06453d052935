-- A condition on a subquery goes into it.

-- fires: orders WHERE \(orders.customer > 5
SELECT * FROM (SELECT customer, sum(amount) AS total FROM orders GROUP BY customer) s WHERE customer > 5;
--| stages:
--|   READ on Workers, ByHash to input1
--|     SELECT COALESCE(pg_catalog.hashint8(( partial.c1 )::bigint), '-2147483648'::integer), partial.c1, partial.c2 FROM (SELECT orders.customer, sum(orders.amount) FROM orders AS orders WHERE (orders.customer > 5) GROUP BY 1) AS partial(c1, c2)
--|   READ on Workers, to the client
--|     SELECT s.customer, s.total FROM (SELECT groups.c1, groups.c2 FROM (SELECT howdah_input_1.c1, sum(howdah_input_1.c2) FROM input1 AS howdah_input_1 GROUP BY 1) AS groups(c1, c2)) AS s(customer, total)

-- must not: orders WHERE \(orders.customer > 5
SELECT * FROM (SELECT customer, sum(amount) AS total FROM orders GROUP BY customer ORDER BY 2 LIMIT 3) s WHERE customer > 5;
--| stages:
--|   READ on Workers, ByHash to input1
--|     SELECT COALESCE(pg_catalog.hashint8(( partial.c1 )::bigint), '-2147483648'::integer), partial.c1, partial.c2 FROM (SELECT orders.customer, sum(orders.amount) FROM orders AS orders GROUP BY 1) AS partial(c1, c2)
--|   READ on Workers, Broadcast to input2
--|     SELECT partial_8.c1, partial_8.c2 FROM (SELECT groups.c1, groups.c2 FROM (SELECT howdah_input_1.c1, sum(howdah_input_1.c2) FROM input1 AS howdah_input_1 GROUP BY 1) AS groups(c1, c2) ORDER BY 2 LIMIT 3) AS partial_8(c1, c2)
--|   READ on Catalog, to the client
--|     SELECT s.customer, s.total FROM (SELECT howdah_input_2.c1, howdah_input_2.c2 FROM input2 AS howdah_input_2 ORDER BY 2 LIMIT 3) AS s(customer, total) WHERE (s.customer > 5)

-- must not: orders WHERE \(orders.customer > 5
SELECT * FROM (SELECT customer, rank() OVER (ORDER BY amount) FROM orders) s WHERE customer > 5;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT orders.customer, orders.amount FROM orders AS orders
--|   READ on Catalog, to the client
--|     SELECT s.customer, s.rank FROM (SELECT howdah_input_1.c1, rank() OVER ( ORDER BY howdah_input_1.c2) FROM input1 AS howdah_input_1) AS s(customer, rank) WHERE (s.customer > 5)
