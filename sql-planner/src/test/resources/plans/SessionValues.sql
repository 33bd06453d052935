-- What only the catalog knows is evaluated there once.

-- fires: session values: .*now
SELECT id FROM orders WHERE placed > now();
--| session values: SELECT now(), pg_catalog.now(), pg_catalog.statement_timestamp()
--| stages:
--|   READ on Workers, to the client
--|     SELECT orders.id FROM orders AS orders WHERE (orders.placed > $1)

-- fires: on Catalog, Broadcast.*\n.*threshold
SELECT id FROM orders WHERE amount > threshold();
--| stages:
--|   READ on Catalog, Broadcast to input1
--|     SELECT sub.c1 FROM (SELECT threshold() FROM (SELECT ) AS one) AS sub(c1)
--|   READ on Workers, to the client
--|     SELECT orders.id FROM orders AS orders WHERE (orders.amount > COALESCE((SELECT howdah_input_1.c1 FROM input1 AS howdah_input_1)))

-- must not: session values
SELECT id FROM orders WHERE placed > clock_timestamp();
--| stages:
--|   READ on Workers, to the client
--|     SELECT orders.id FROM orders AS orders WHERE (orders.placed > clock_timestamp())

-- must not: session values
SELECT body, now() FROM notes;
--| left to the catalog
