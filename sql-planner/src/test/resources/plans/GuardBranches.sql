-- A subquery's error waits until its branch is taken.

-- fires: rethrow
SELECT CASE WHEN id < 0 THEN (SELECT max(1 / customer) FROM customers) END FROM orders;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT partial.c1 FROM (SELECT max((1 / customers.customer)) FROM customers AS customers) AS partial(c1)
--|   READ on Catalog, Broadcast to input2
--|     SELECT sub.c1 FROM (SELECT groups.c1 FROM (SELECT max(howdah_input_1.c1) FROM input1 AS howdah_input_1) AS groups(c1)) AS sub(c1)
--|   READ on Workers, to the client
--|     SELECT CASE WHEN (orders.id < 0) THEN CASE WHEN $-1 IS NULL OR howdah.rethrow( $-1 ) THEN (SELECT howdah_input_2.c1 FROM input2 AS howdah_input_2) END ELSE NULL::integer END FROM orders AS orders

-- must not: rethrow
SELECT (SELECT max(1 / customer) FROM customers) FROM orders;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT partial.c1 FROM (SELECT max((1 / customers.customer)) FROM customers AS customers) AS partial(c1)
--|   READ on Catalog, Broadcast to input2
--|     SELECT sub.c1 FROM (SELECT groups.c1 FROM (SELECT max(howdah_input_1.c1) FROM input1 AS howdah_input_1) AS groups(c1)) AS sub(c1)
--|   READ on Workers, to the client
--|     SELECT (SELECT howdah_input_2.c1 FROM input2 AS howdah_input_2) FROM orders AS orders
