-- A statement runs whole where its keys are.

-- fires: routed
SELECT name, id FROM orders JOIN tenants USING (tenant) WHERE tenant = 7;
--| routed stages:
--|   READ on Owners, to the client
--|     SELECT tenants.name, orders.id FROM (orders AS orders INNER JOIN tenants AS tenants ON (orders.tenant = tenants.tenant)) WHERE (orders.tenant = 7)

-- fires: or else
SELECT id FROM orders WHERE tenant IN (1, 2);
--| routed stages:
--|   READ on Owners, to the client
--|     SELECT orders.id FROM orders AS orders WHERE (orders.tenant = ANY (ARRAY[1, 2]))
--| or else stages:
--|   READ on Owners, to the client
--|     SELECT orders.id FROM orders AS orders WHERE (orders.tenant = ANY (ARRAY[1, 2]))

-- fires: routed
SELECT id FROM large_orders WHERE tenant = 7;
--| routed stages:
--|   READ on Owners, to the client
--|     SELECT large_orders.id FROM (SELECT orders.tenant, orders.id FROM orders AS orders WHERE (orders.amount > 100::numeric)) AS large_orders(tenant, id) WHERE (large_orders.tenant = 7)

-- must not: routed
SELECT id FROM orders WHERE tenant = 7 OR id = 7;
--| stages:
--|   READ on Workers, to the client
--|     SELECT orders.id FROM orders AS orders WHERE ((orders.tenant = 7) OR (orders.id = 7))

-- must not: routed
SELECT name FROM orders JOIN customers USING (customer) WHERE tenant = 7;
--| stages:
--|   READ on Owners, ByHash to input1
--|     SELECT COALESCE(pg_catalog.hashint8(( orders.customer )::bigint), '-2147483648'::integer), orders.customer FROM orders AS orders WHERE (orders.tenant = 7) AND ( orders.customer IS NOT NULL)
--|   READ on Workers, to the client
--|     SELECT customers.name FROM (input1 AS howdah_input_1 INNER JOIN customers AS customers ON (howdah_input_1.c1 = customers.customer))

-- must not: routed
SELECT o.id FROM orders o LEFT JOIN tenants t ON t.tenant = o.tenant AND t.tenant = 7;
--| stages:
--|   READ on Workers, to the client
--|     SELECT o.id FROM (orders AS o LEFT JOIN tenants AS t ON ((t.tenant = 7) AND (t.tenant = o.tenant)))
