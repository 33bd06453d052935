-- A function of the settings is evaluated once, and can route.

-- fires: session values: .*current_tenant.*\nrouted
SELECT id FROM orders WHERE tenant = current_tenant();
--| session values: SELECT current_tenant(), pg_catalog.now(), pg_catalog.statement_timestamp()
--| routed stages:
--|   READ on Owners, to the client
--|     SELECT orders.id FROM orders AS orders WHERE (orders.tenant = $1)

-- must not: session values
SELECT CASE WHEN id < 0 THEN current_tenant() END FROM orders;
--| stages:
--|   READ on Catalog, Broadcast to input1
--|     SELECT sub.c1 FROM (SELECT current_tenant() FROM (SELECT ) AS one) AS sub(c1)
--|   READ on Workers, to the client
--|     SELECT CASE WHEN (orders.id < 0) THEN COALESCE(CASE WHEN $-1 IS NULL OR howdah.rethrow( $-1 ) THEN (SELECT howdah_input_1.c1 FROM input1 AS howdah_input_1) END) ELSE NULL::integer END FROM orders AS orders
