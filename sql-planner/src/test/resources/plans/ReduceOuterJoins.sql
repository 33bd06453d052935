-- An outer join whose unmatched rows are discarded is an inner one.

-- fires: INNER JOIN
SELECT o.id FROM orders o LEFT JOIN customers c USING (customer) WHERE c.name = 'x';
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT c.customer FROM customers AS c WHERE (c.name = 'x'::text)
--|   READ on Workers, to the client
--|     SELECT o.id FROM (orders AS o INNER JOIN input1 AS howdah_input_1 ON (o.customer = howdah_input_1.c1))

-- must not: INNER JOIN
SELECT o.id FROM orders o LEFT JOIN customers c USING (customer) WHERE c.name IS NULL;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT c.customer, c.name FROM customers AS c
--|   READ on Workers, to the client
--|     SELECT o.id FROM (orders AS o LEFT JOIN input1 AS howdah_input_1 ON (o.customer = howdah_input_1.c1)) WHERE ( howdah_input_1.c2 IS NULL )

-- must not: INNER JOIN
SELECT o.id FROM orders o LEFT JOIN customers c USING (customer) WHERE coalesce(c.name, 'x') = 'x';
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT c.customer, c.name FROM customers AS c
--|   READ on Workers, to the client
--|     SELECT o.id FROM (orders AS o LEFT JOIN input1 AS howdah_input_1 ON (o.customer = howdah_input_1.c1)) WHERE (COALESCE(howdah_input_1.c2, 'x'::text) = 'x'::text)
