-- A sample whose size is another table's value becomes a filter.

-- fires: is_sampled
SELECT o.id FROM customers c, LATERAL (SELECT id FROM orders TABLESAMPLE BERNOULLI (c.customer)) o;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT orders.ctid, orders.id FROM orders AS orders
--|   READ on Workers, to the client
--|     SELECT o.id FROM (customers AS c INNER JOIN LATERAL (SELECT howdah_input_1.c2 FROM (input1 AS howdah_input_1 INNER JOIN LATERAL (SELECT WHERE howdah.is_sampled((( c.customer ))::real, false, NULL::double precision, howdah_input_1.c1)) AS sampled ON true)) AS o(id) ON true)

-- must not: is_sampled
SELECT id FROM orders TABLESAMPLE BERNOULLI (10);
--| stages:
--|   READ on Workers, to the client
--|     SELECT orders.id FROM orders AS orders TABLESAMPLE bernoulli ( 10 )
