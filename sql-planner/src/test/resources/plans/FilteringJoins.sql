-- In a correlated subquery, a reference table drops rows before they move.

-- fires: to input\d+\n.*customers AS c INNER JOIN countries
SELECT name FROM tenants t WHERE EXISTS (SELECT FROM customers c JOIN countries n USING (country) WHERE n.rate = 5 AND c.name = t.name);
--| stages:
--|   READ on Workers, ByHash to input1
--|     SELECT COALESCE(pg_catalog.hashtext(( t.name )::text COLLATE C), '-2147483648'::integer), t.name FROM tenants AS t
--|   READ on Workers, ByHash to input2
--|     SELECT COALESCE(pg_catalog.hashtext(( c.name )::text COLLATE C), '-2147483648'::integer), c.name FROM (customers AS c INNER JOIN countries AS n ON ((n.rate = 5::numeric) AND (c.country = n.country))) WHERE (n.rate = 5::numeric)
--|   READ on Workers, to the client
--|     SELECT howdah_input_1.c1 FROM input1 AS howdah_input_1 WHERE (EXISTS (SELECT FROM input2 AS howdah_input_2 WHERE (howdah_input_2.c1 = howdah_input_1.c1)))

-- must not: to input\d+\n.*customers AS c INNER JOIN countries
SELECT name FROM tenants t WHERE EXISTS (SELECT FROM customers c JOIN countries n USING (country) WHERE c.name = t.name);
--| stages:
--|   READ on Workers, ByHash to input1
--|     SELECT COALESCE(pg_catalog.hashtext(( t.name )::text COLLATE C), '-2147483648'::integer), t.name FROM tenants AS t
--|   READ on Workers, Broadcast to input2
--|     SELECT wanted.c1 FROM (SELECT DISTINCT howdah_input_1.c1 FROM input1 AS howdah_input_1) AS wanted(c1)
--|   READ on Workers, ByHash to input3
--|     SELECT COALESCE(pg_catalog.hashtext(( c.name )::text COLLATE C), '-2147483648'::integer), c.country, c.name FROM customers AS c WHERE (EXISTS (SELECT FROM input2 AS howdah_input_2 WHERE (c.name = howdah_input_2.c1)))
--|   READ on Workers, to the client
--|     SELECT howdah_input_1.c1 FROM input1 AS howdah_input_1 WHERE (EXISTS (SELECT FROM (input3 AS howdah_input_3 INNER JOIN countries AS n ON (howdah_input_3.c1 = n.country)) WHERE (howdah_input_3.c2 = howdah_input_1.c1)))
