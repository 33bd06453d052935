-- A join stays where its rows are, or moves the cheaper side.

-- must not: input
SELECT name, id FROM orders JOIN tenants USING (tenant);
--| stages:
--|   READ on Workers, to the client
--|     SELECT tenants.name, orders.id FROM (orders AS orders INNER JOIN tenants AS tenants ON (orders.tenant = tenants.tenant))

-- must not: input
SELECT name, rate FROM customers JOIN countries USING (country);
--| stages:
--|   READ on Workers, to the client
--|     SELECT customers.name, countries.rate FROM (customers AS customers INNER JOIN countries AS countries ON (customers.country = countries.country))

-- fires: Broadcast
SELECT o.id FROM orders o JOIN tenants t ON t.tenant = o.customer;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT t.tenant FROM tenants AS t
--|   READ on Workers, to the client
--|     SELECT o.id FROM (orders AS o INNER JOIN input1 AS howdah_input_1 ON (howdah_input_1.c1 = o.customer))

-- fires: ByHash
SELECT o.id, c.name FROM orders o FULL JOIN customers c USING (customer);
--| stages:
--|   READ on Workers, ByHash to input1
--|     SELECT COALESCE(pg_catalog.hashint8(( o.customer )::bigint), '-2147483648'::integer), o.customer, o.id FROM orders AS o
--|   READ on Workers, to the client
--|     SELECT howdah_input_1.c2, c.name FROM (input1 AS howdah_input_1 FULL JOIN customers AS c ON (howdah_input_1.c1 = c.customer))

-- must not: input\d+ AS \w+ LEFT JOIN
SELECT t.name, o.id FROM tenants t LEFT JOIN orders o ON t.tenant = o.customer;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT wanted.c1 FROM (SELECT DISTINCT t.tenant FROM tenants AS t) AS wanted(c1)
--|   READ on Workers, ByHash to input2
--|     SELECT COALESCE(pg_catalog.hashint8(( o.customer )::bigint), '-2147483648'::integer), o.customer, o.id FROM orders AS o WHERE (EXISTS (SELECT FROM input1 AS howdah_input_1 WHERE (o.customer = howdah_input_1.c1))) AND ( o.customer IS NOT NULL)
--|   READ on Workers, to the client
--|     SELECT t.name, howdah_input_2.c2 FROM (tenants AS t LEFT JOIN input2 AS howdah_input_2 ON (t.tenant = howdah_input_2.c1))
