-- An output that nothing reads is not computed.

-- fires: SELECT orders.id, NULL
SELECT id FROM (SELECT id, amount FROM orders ORDER BY id LIMIT 5) s;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT partial.c1, partial.c2 FROM (SELECT orders.id, NULL FROM orders AS orders ORDER BY 1 LIMIT 5) AS partial(c1, c2)
--|   READ on Catalog, to the client
--|     SELECT s.id FROM (SELECT howdah_input_1.c1, howdah_input_1.c2 FROM input1 AS howdah_input_1 ORDER BY 1 LIMIT 5) AS s(id, amount)

-- must not: , NULL
SELECT customer FROM (SELECT DISTINCT customer, amount FROM orders) s;
--| stages:
--|   READ on Workers, ByHash to input1
--|     SELECT COALESCE(CASE WHEN ( partial.c2 ) IS NOT NULL THEN pg_catalog.hash_record(ROW(( partial.c2 ))) END, '-2147483648'::integer), partial.c1, partial.c2 FROM (SELECT DISTINCT orders.customer, orders.amount FROM orders AS orders) AS partial(c1, c2)
--|   READ on Workers, to the client
--|     SELECT s.customer FROM (SELECT DISTINCT howdah_input_1.c1, howdah_input_1.c2 FROM input1 AS howdah_input_1) AS s(customer, amount)

-- must not: , NULL
SELECT id FROM (SELECT id, generate_series(1, 2) FROM orders) s;
--| stages:
--|   READ on Workers, to the client
--|     SELECT s.id FROM (SELECT orders.id, generate_series(1, 2) FROM orders AS orders) AS s(id, generate_series)
