-- A table that must move for a join is aggregated first.

-- fires: ByHash to input1\n.*count\(o.id\)
SELECT c.name, count(o.id), avg(o.amount) FROM customers c LEFT JOIN orders o ON o.customer = c.customer AND o.id > 5 GROUP BY c.name;
--| stages:
--|   READ on Workers, ByHash to input1
--|     SELECT COALESCE(pg_catalog.hashint8(( partial_9.c1 )::bigint), '-2147483648'::integer), partial_9.c1, partial_9.c2, partial_9.c3, partial_9.c4 FROM (SELECT o.customer, count(o.id), sum(o.amount), count(o.amount) FROM orders AS o WHERE (o.id > 5) GROUP BY 1) AS partial_9(c1, c2, c3, c4)
--|   READ on Workers, ByHash to input2
--|     SELECT COALESCE(pg_catalog.hashtext(( partial_10.c1 )::text COLLATE C), '-2147483648'::integer), partial_10.c1, partial_10.c2, partial_10.c3, partial_10.c4 FROM (SELECT c.name, sum(partial.c2), sum(partial.c3), sum(partial.c4) FROM (customers AS c LEFT JOIN (SELECT howdah_input_1.c1, COALESCE( sum(howdah_input_1.c2) , 0)::bigint, sum(howdah_input_1.c3), COALESCE( sum(howdah_input_1.c4) , 0)::bigint FROM input1 AS howdah_input_1 GROUP BY 1) AS partial(c1, c2, c3, c4) ON (partial.c1 = c.customer)) GROUP BY 1) AS partial_10(c1, c2, c3, c4)
--|   READ on Workers, to the client
--|     SELECT groups.c1, groups.c2, groups.c3 FROM (SELECT groups_8.c1, COALESCE( groups_8.c2 , 0)::bigint, (groups_8.c3 / groups_8.c4) FROM (SELECT howdah_input_2.c1, sum(howdah_input_2.c2), sum(howdah_input_2.c3), sum(howdah_input_2.c4) FROM input2 AS howdah_input_2 GROUP BY 1) AS groups_8(c1, c2, c3, c4)) AS groups(c1, c2, c3)

-- fires: ByHash to input1\n.*count\(\*\)
SELECT c.country, count(*), max(o.placed) FROM orders o JOIN customers c USING (customer) GROUP BY 1;
--| stages:
--|   READ on Workers, ByHash to input1
--|     SELECT COALESCE(pg_catalog.hashint8(( partial_9.c1 )::bigint), '-2147483648'::integer), partial_9.c1, partial_9.c2, partial_9.c3 FROM (SELECT o.customer, count(*), max(o.placed) FROM orders AS o GROUP BY 1) AS partial_9(c1, c2, c3)
--|   READ on Workers, Broadcast to input2
--|     SELECT partial_10.c1, partial_10.c2, partial_10.c3 FROM (SELECT c.country, sum(partial.c2), max(partial.c3) FROM ((SELECT howdah_input_1.c1, COALESCE( sum(howdah_input_1.c2) , 0)::bigint, max(howdah_input_1.c3) FROM input1 AS howdah_input_1 GROUP BY 1) AS partial(c1, c2, c3) INNER JOIN customers AS c ON (partial.c1 = c.customer)) GROUP BY 1) AS partial_10(c1, c2, c3)
--|   READ on Catalog, to the client
--|     SELECT groups.c1, groups.c2, groups.c3 FROM (SELECT groups_8.c1, COALESCE( groups_8.c2 , 0)::bigint, groups_8.c3 FROM (SELECT howdah_input_2.c1, sum(howdah_input_2.c2), max(howdah_input_2.c3) FROM input2 AS howdah_input_2 GROUP BY 1) AS groups_8(c1, c2, c3)) AS groups(c1, c2, c3)

-- must not: ByHash to input1\n.*count\(\*\)
SELECT c.name, count(*) FROM customers c LEFT JOIN orders o USING (customer) GROUP BY c.name;
--| stages:
--|   READ on Workers, ByHash to input1
--|     SELECT COALESCE(pg_catalog.hashint8(( o.customer )::bigint), '-2147483648'::integer), o.customer FROM orders AS o WHERE ( o.customer IS NOT NULL)
--|   READ on Workers, ByHash to input2
--|     SELECT COALESCE(pg_catalog.hashtext(( partial.c1 )::text COLLATE C), '-2147483648'::integer), partial.c1, partial.c2 FROM (SELECT c.name, count(*) FROM (customers AS c LEFT JOIN input1 AS howdah_input_1 ON (c.customer = howdah_input_1.c1)) GROUP BY 1) AS partial(c1, c2)
--|   READ on Workers, to the client
--|     SELECT groups.c1, groups.c2 FROM (SELECT howdah_input_2.c1, COALESCE( sum(howdah_input_2.c2) , 0)::bigint FROM input2 AS howdah_input_2 GROUP BY 1) AS groups(c1, c2)

-- must not: to input1\n.*sum\(
SELECT c.name, sum(100 / o.amount) FROM customers c JOIN orders o USING (customer) GROUP BY c.name;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT c.customer, c.name FROM customers AS c
--|   READ on Workers, ByHash to input2
--|     SELECT COALESCE(pg_catalog.hashtext(( partial.c1 )::text COLLATE C), '-2147483648'::integer), partial.c1, partial.c2 FROM (SELECT howdah_input_1.c2, sum((100::numeric / o.amount)) FROM (input1 AS howdah_input_1 INNER JOIN orders AS o ON (howdah_input_1.c1 = o.customer)) GROUP BY 1) AS partial(c1, c2)
--|   READ on Workers, to the client
--|     SELECT groups.c1, groups.c2 FROM (SELECT howdah_input_2.c1, sum(howdah_input_2.c2) FROM input2 AS howdah_input_2 GROUP BY 1) AS groups(c1, c2)

-- must not: to input1\n.*sum\(
SELECT c.country, sum(o.amount) FROM customers c JOIN orders o USING (customer) WHERE c.name = 'customer 7' GROUP BY 1;
--| stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT c.customer, c.country FROM customers AS c WHERE (c.name = 'customer 7'::text)
--|   READ on Workers, Broadcast to input2
--|     SELECT partial.c1, partial.c2 FROM (SELECT howdah_input_1.c2, sum(o.amount) FROM (input1 AS howdah_input_1 INNER JOIN orders AS o ON (howdah_input_1.c1 = o.customer)) GROUP BY 1) AS partial(c1, c2)
--|   READ on Catalog, to the client
--|     SELECT groups.c1, groups.c2 FROM (SELECT howdah_input_2.c1, sum(howdah_input_2.c2) FROM input2 AS howdah_input_2 GROUP BY 1) AS groups(c1, c2)
