-- A subquery's ORDER BY gathers its rows only if something can see it.

-- fires: on Workers, \w+ to input\d+\n.*count
SELECT count(*) FROM (SELECT id FROM orders ORDER BY id) s;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT partial.c1 FROM (SELECT count(*) FROM (SELECT orders.id FROM orders AS orders ORDER BY 1) AS s(id)) AS partial(c1)
--|   READ on Catalog, to the client
--|     SELECT groups_6.c1 FROM (SELECT COALESCE( sum(howdah_input_1.c1) , 0)::bigint FROM input1 AS howdah_input_1) AS groups_6(c1)

-- must not: on Workers.*\n.*array_agg
SELECT array_agg(id) FROM (SELECT id FROM orders ORDER BY id) s;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT partial.c1 FROM (SELECT orders.id FROM orders AS orders) AS partial(c1)
--|   READ on Catalog, to the client
--|     SELECT groups_6.c1 FROM (SELECT array_agg(s.id) FROM (SELECT howdah_input_1.c1 FROM input1 AS howdah_input_1 ORDER BY 1) AS s(id)) AS groups_6(c1)

-- must not: on Workers, \w+ to input\d+\n.*count
SELECT count(*) FROM (SELECT id FROM orders ORDER BY id LIMIT 5) s;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT partial.c1 FROM (SELECT orders.id FROM orders AS orders ORDER BY 1 LIMIT 5) AS partial(c1)
--|   READ on Catalog, to the client
--|     SELECT groups_6.c1 FROM (SELECT count(*) FROM (SELECT howdah_input_1.c1 FROM input1 AS howdah_input_1 ORDER BY 1 LIMIT 5) AS s(id)) AS groups_6(c1)
