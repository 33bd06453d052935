-- A size is the cluster's, and not the catalog's.

-- fires: howdah.figure
SELECT pg_table_size('orders');
--| measures $-1
--| stages:
--|   READ on Catalog, to the client
--|     SELECT howdah.figure($-1, ( 'orders'::regclass )::oid::text, pg_table_size('orders'::regclass))

-- fires: howdah.figure
SELECT reltuples FROM pg_class WHERE relname = 'orders';
--| measures $-1
--| stages:
--|   READ on Catalog, to the client
--|     SELECT howdah.figure($-1, pg_class.oid ::text, pg_class.reltuples) FROM (pg_catalog.pg_class AS pg_class INNER JOIN (SELECT ) AS howdah_shown ON (( pg_class.relnamespace <> ALL (howdah.own_schemas())) AND ( pg_class.relnamespace <> 99 OR pg_class.relowner <> howdah.own_role()))) WHERE (pg_class.relname = 'orders'::name)

-- fires: howdah.own_schemas
-- must not: howdah.figure
SELECT relname FROM pg_class;
--| stages:
--|   READ on Catalog, to the client
--|     SELECT pg_class.relname FROM (pg_catalog.pg_class AS pg_class INNER JOIN (SELECT ) AS howdah_shown ON (( pg_class.relnamespace <> ALL (howdah.own_schemas())) AND ( pg_class.relnamespace <> 99 OR pg_class.relowner <> howdah.own_role())))

-- must not: howdah.figure
SELECT pg_column_size(id) FROM orders;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT orders.id FROM orders AS orders
--|   READ on Catalog, to the client
--|     SELECT pg_column_size(howdah_input_1.c1) FROM input1 AS howdah_input_1
