-- A table that only has to have a match is not joined row by row.

-- fires: EXISTS \(SELECT FROM orders
SELECT DISTINCT t.name FROM tenants t JOIN orders o USING (tenant) WHERE o.amount > 5;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT partial.c1 FROM (SELECT DISTINCT t.name FROM tenants AS t WHERE (EXISTS (SELECT FROM orders AS o WHERE (o.amount > 5::numeric) AND (t.tenant = o.tenant)))) AS partial(c1)
--|   READ on Catalog, to the client
--|     SELECT DISTINCT howdah_input_1.c1 FROM input1 AS howdah_input_1

-- fires: EXISTS \(SELECT FROM .*customers.*countries
SELECT t.name FROM tenants t JOIN customers c ON c.customer = t.tenant JOIN countries n USING (country) WHERE n.rate = 5 GROUP BY 1;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT partial.c1 FROM (SELECT t.name FROM tenants AS t WHERE (EXISTS (SELECT FROM (customers AS c INNER JOIN countries AS n ON true) WHERE (c.customer = t.tenant) AND (n.rate = 5::numeric) AND (c.country = n.country))) GROUP BY 1) AS partial(c1)
--|   READ on Catalog, to the client
--|     SELECT groups.c1 FROM (SELECT howdah_input_1.c1 FROM input1 AS howdah_input_1 GROUP BY 1) AS groups(c1)

-- must not: EXISTS
SELECT t.name, count(*) FROM tenants t JOIN orders o USING (tenant) GROUP BY 1;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT partial.c1, partial.c2 FROM (SELECT t.name, count(*) FROM (tenants AS t INNER JOIN orders AS o ON (t.tenant = o.tenant)) GROUP BY 1) AS partial(c1, c2)
--|   READ on Catalog, to the client
--|     SELECT groups.c1, groups.c2 FROM (SELECT howdah_input_1.c1, COALESCE( sum(howdah_input_1.c2) , 0)::bigint FROM input1 AS howdah_input_1 GROUP BY 1) AS groups(c1, c2)

-- must not: EXISTS
SELECT DISTINCT t.name, count(*) OVER (PARTITION BY t.tenant) FROM tenants t JOIN orders o USING (tenant);
--| stages:
--|   READ on Workers, ByHash to input1
--|     SELECT COALESCE(pg_catalog.hashint8(( partial.c2 )::bigint), '-2147483648'::integer), partial.c1, partial.c2 FROM (SELECT DISTINCT t.name, count(*) OVER (PARTITION BY t.tenant ) FROM (tenants AS t INNER JOIN orders AS o ON (t.tenant = o.tenant))) AS partial(c1, c2)
--|   READ on Workers, to the client
--|     SELECT DISTINCT howdah_input_1.c1, howdah_input_1.c2 FROM input1 AS howdah_input_1

-- must not: EXISTS
SELECT DISTINCT t.name, n.rate FROM tenants t JOIN customers c ON c.customer = t.tenant JOIN countries n USING (country);
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT partial.c1, partial.c2 FROM (SELECT DISTINCT t.name, n.rate FROM ((tenants AS t INNER JOIN customers AS c ON (c.customer = t.tenant)) INNER JOIN countries AS n ON (c.country = n.country))) AS partial(c1, c2)
--|   READ on Catalog, to the client
--|     SELECT DISTINCT howdah_input_1.c1, howdah_input_1.c2 FROM input1 AS howdah_input_1
