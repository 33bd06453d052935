-- Workers aggregate their own rows, where the parts can be combined.

-- fires: on Workers.*\n.*sum\(
SELECT avg(amount) FROM orders;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT partial.c1, partial.c2 FROM (SELECT sum(orders.amount), count(orders.amount) FROM orders AS orders) AS partial(c1, c2)
--|   READ on Catalog, to the client
--|     SELECT groups.c1 FROM (SELECT (sum(howdah_input_1.c1) / sum(howdah_input_1.c2)) FROM input1 AS howdah_input_1) AS groups(c1)

-- must not: on Workers.*\n.*percentile_cont
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY amount) FROM orders;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT orders.amount FROM orders AS orders
--|   READ on Catalog, to the client
--|     SELECT groups.c1 FROM (SELECT percentile_cont(0.5::double precision) WITHIN GROUP (ORDER BY ( howdah_input_1.c1::double precision )) FROM input1 AS howdah_input_1 GROUP BY ()) AS groups(c1)
