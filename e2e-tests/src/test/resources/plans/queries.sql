-- One query of each kind of plan, and each kind of merge.
CREATE TABLE orders (tenant int, id int, customer int, amount numeric, tags jsonb) DISTRIBUTED BY (tenant);
CREATE TABLE tenants (tenant int PRIMARY KEY, name text) DISTRIBUTED BY (tenant);
CREATE TABLE customers (customer int PRIMARY KEY, name text) DISTRIBUTED BY (customer);
CREATE TABLE notes (body text);
INSERT INTO orders SELECT g % 40, g, g % 20, g, '{}' FROM generate_series(1, 5000) g;
INSERT INTO tenants SELECT g, 'tenant' FROM generate_series(0, 39) g;
INSERT INTO customers SELECT g, 'customer' FROM generate_series(0, 19) g;
ANALYZE orders, tenants, customers;

EXPLAIN SELECT body FROM notes;
--| Plan: catalog
--| Seq Scan on notes

EXPLAIN SELECT sum(amount) FROM orders WHERE tenant = 7;
--| Plan: routed
--| Stage 1: read, 1 task on worker-1
--|   SQL: SELECT groups.c1 FROM (SELECT sum(orders.amount) FROM orders AS orders WHERE (orders.tenant = ('7'::integer))) AS groups(c1)
--|   Rows: to the client

EXPLAIN SELECT name, sum(amount) FROM orders JOIN tenants USING (tenant) GROUP BY tenant, name;
--| Plan: pushed down
--| Stage 1: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT groups.c2, groups.c3 FROM (SELECT orders.tenant, tenants.name, sum(orders.amount) FROM (orders AS orders INNER JOIN tenants AS tenants ON (orders.tenant = tenants.tenant)) GROUP BY 1, 2) AS groups(c1, c2, c3)
--|   Rows: to the client

EXPLAIN SELECT id, name FROM orders JOIN customers USING (customer);
--| Plan: moved
--| Stage 1: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT customers.customer, customers.name FROM customers AS customers
--|   Rows: broadcast to stage 2
--|   Why: the join is not on the distribution key of colocated tables: it is on orders.customer = customers.customer, but one side is distributed by orders.tenant and the other distributed by customers.customer
--| Stage 2: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT orders.id, howdah_input_1.c2 FROM (orders AS orders INNER JOIN stage_1 AS howdah_input_1 ON (orders.customer = howdah_input_1.c1))
--|   Rows: to the client

EXPLAIN SELECT avg(amount) FROM orders;
--| Plan: gathered
--| Stage 1: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT partial.c1, partial.c2 FROM (SELECT sum(orders.amount), count(orders.amount) FROM orders AS orders) AS partial(c1, c2)
--|   Rows: gathered for stage 2
--|   Why: the groups are not on the distribution key: all rows must come together, but are distributed by orders.tenant
--| Stage 2: read, 1 task on catalog
--|   SQL: SELECT groups.c1 FROM (SELECT (sum(howdah_input_1.c1) / sum(howdah_input_1.c2)) FROM stage_1 AS howdah_input_1) AS groups(c1)
--|   Rows: to the client

EXPLAIN SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY amount) FROM orders WHERE id > 10;
--| Plan: gathered
--| Stage 1: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT orders.amount FROM orders AS orders WHERE (orders.id > ('10'::integer))
--|   Rows: gathered for stage 2
--|   Why: percentile_disc() needs all rows of its group
--| Stage 2: read, 1 task on catalog
--|   SQL: SELECT groups.c1 FROM (SELECT percentile_disc(0.5::double precision) WITHIN GROUP (ORDER BY howdah_input_1.c1) FROM stage_1 AS howdah_input_1 GROUP BY ()) AS groups(c1)
--|   Rows: to the client

EXPLAIN UPDATE orders SET amount = 0 WHERE id = 3;
--| Plan: pushed down
--| Note: If it meets a lock, it starts again and locks its rows in worker order
--| Stage 1: update, 2 tasks on worker-1, worker-2
--|   SQL: UPDATE orders AS orders SET amount = ('0'::integer) WHERE (SELECT howdah.signal()) AND (orders.id = ('3'::integer))

EXPLAIN SELECT id FROM orders ORDER BY amount LIMIT 5 OFFSET 10;
--| Plan: pushed down
--| Stage 1: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT orders.id, orders.amount FROM orders AS orders ORDER BY 2 LIMIT LEAST(( 5 )::bigint::numeric + GREATEST(( 10 )::bigint, 0), 9223372036854775807)::bigint
--|   Rows: to the client
--|   Merge: streaming, keys compared by the coordinator

EXPLAIN SELECT id FROM orders ORDER BY tags FETCH FIRST 5 ROWS WITH TIES;
--| Plan: pushed down
--| Stage 1: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT orders.id, orders.tags FROM orders AS orders ORDER BY 2 FETCH FIRST (5) ROWS WITH TIES
--|   Rows: to the client
--|   Merge: streaming, keys compared by the catalog

SET howdah.enable_streaming_sorted_merge = off;
EXPLAIN SELECT id FROM orders ORDER BY amount;
--| Plan: pushed down
--| Stage 1: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT orders.id, orders.amount FROM orders AS orders ORDER BY 2
--|   Rows: to the client
--|   Merge: eager, keys compared by the coordinator

SET howdah.enable_sorted_merge = off;
EXPLAIN SELECT id FROM orders ORDER BY amount;
--| Plan: gathered
--| Stage 1: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT partial.c1, partial.c2 FROM (SELECT orders.id, orders.amount FROM orders AS orders) AS partial(c1, c2)
--|   Rows: gathered for stage 2
--|   Why: an order or a limit spans all workers
--| Stage 2: read, 1 task on catalog
--|   SQL: SELECT howdah_input_1.c1 FROM stage_1 AS howdah_input_1 ORDER BY howdah_input_1.c2
--|   Rows: to the client
--|   Merge: none, the catalog sorts
