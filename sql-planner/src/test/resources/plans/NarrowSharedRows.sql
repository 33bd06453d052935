-- A common table expression keeps only the rows that some reader wants.

-- fires: FROM orders AS orders WHERE \(\(orders.customer = 1\) OR \(orders.customer = 2\)\)
WITH s AS (SELECT customer, sum(amount) AS total FROM orders GROUP BY 1) SELECT a.total - b.total FROM s a, s b WHERE a.customer = 1 AND b.customer = 2;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT partial.c1, partial.c2 FROM (SELECT orders.customer, sum(orders.amount) FROM orders AS orders WHERE ((orders.customer = 1) OR (orders.customer = 2)) GROUP BY 1) AS partial(c1, c2)
--|   READ on Catalog, Keep to input2
--|     SELECT shared_11.c1, shared_11.c2 FROM (SELECT groups.c1, groups.c2 FROM (SELECT howdah_input_1.c1, sum(howdah_input_1.c2) FROM input1 AS howdah_input_1 GROUP BY 1) AS groups(c1, c2)) AS shared_11(c1, c2)
--|   READ on Catalog, to the client
--|     SELECT (a.total - b.total) FROM ((SELECT howdah_input_2.c1, howdah_input_2.c2 FROM input2 AS howdah_input_2 WHERE (howdah_input_2.c1 = 1)) AS a(customer, total) INNER JOIN (SELECT howdah_input_2.c1, howdah_input_2.c2 FROM input2 AS howdah_input_2 WHERE (howdah_input_2.c1 = 2)) AS b(customer, total) ON true)

-- must not: FROM orders AS orders WHERE
WITH s AS (SELECT customer, sum(amount) AS total FROM orders GROUP BY 1) SELECT a.total - b.total FROM s a, s b WHERE a.customer = 1;
--| stages:
--|   READ on Workers, ByHash to input1
--|     SELECT COALESCE(pg_catalog.hashint8(( partial.c1 )::bigint), '-2147483648'::integer), partial.c1, partial.c2 FROM (SELECT orders.customer, sum(orders.amount) FROM orders AS orders GROUP BY 1) AS partial(c1, c2)
--|   READ on Workers, Keep to input2
--|     SELECT shared_11.c1, shared_11.c2 FROM (SELECT groups.c1, groups.c2 FROM (SELECT howdah_input_1.c1, sum(howdah_input_1.c2) FROM input1 AS howdah_input_1 GROUP BY 1) AS groups(c1, c2)) AS shared_11(c1, c2)
--|   READ on Workers, Broadcast to input3
--|     SELECT a.total FROM (SELECT howdah_input_2.c1, howdah_input_2.c2 FROM input2 AS howdah_input_2 WHERE (howdah_input_2.c1 = 1)) AS a(customer, total)
--|   READ on Workers, to the client
--|     SELECT (howdah_input_3.c1 - b.total) FROM (input3 AS howdah_input_3 INNER JOIN (SELECT howdah_input_2.c1, howdah_input_2.c2 FROM input2 AS howdah_input_2) AS b(customer, total) ON true)

-- must not: FROM orders AS orders WHERE
WITH s AS (SELECT customer, random() AS drawn FROM orders) SELECT a.drawn - b.drawn FROM s a, s b WHERE a.customer = 1 AND b.customer = 2;
--| stages:
--|   READ on Workers, Keep to input1
--|     SELECT shared.c1, shared.c2 FROM (SELECT orders.customer, random() FROM orders AS orders) AS shared(c1, c2)
--|   READ on Workers, Broadcast to input2
--|     SELECT b.drawn FROM (SELECT howdah_input_1.c1, howdah_input_1.c2 FROM input1 AS howdah_input_1 WHERE (howdah_input_1.c1 = 2)) AS b(customer, drawn)
--|   READ on Workers, to the client
--|     SELECT (a.drawn - howdah_input_2.c1) FROM ((SELECT howdah_input_1.c1, howdah_input_1.c2 FROM input1 AS howdah_input_1 WHERE (howdah_input_1.c1 = 1)) AS a(customer, drawn) INNER JOIN input2 AS howdah_input_2 ON true)
