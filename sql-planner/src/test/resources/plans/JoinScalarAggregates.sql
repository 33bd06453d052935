-- A correlated aggregate in a condition becomes a join, whose rows PostgreSQL can remember.

-- fires: LEFT JOIN LATERAL
SELECT id FROM orders o WHERE amount > (SELECT 2 * avg(amount) FROM orders i WHERE i.tenant = o.tenant);
--| stages:
--|   READ on Workers, to the client
--|     SELECT o.id FROM (orders AS o LEFT JOIN LATERAL (SELECT * FROM (SELECT avg(i.amount) FROM orders AS i WHERE (i.tenant = o.tenant)) AS howdah_barrier OFFSET 0) AS groups(c1) ON true) WHERE (o.amount > COALESCE((2::numeric * groups.c1), NULL))

-- must not: LEFT JOIN LATERAL
SELECT id FROM orders o WHERE id > 0 AND amount > (SELECT avg(1 / id) FROM orders i WHERE i.tenant = o.tenant);
--| stages:
--|   READ on Workers, to the client
--|     SELECT o.id FROM orders AS o WHERE (o.id > 0) AND (o.amount > (SELECT groups.c1 FROM LATERAL (SELECT avg((1 / i.id)) FROM orders AS i WHERE (i.tenant = o.tenant)) AS groups(c1)))

-- must not: LEFT JOIN LATERAL
SELECT id FROM orders o WHERE id < 5 OR amount > (SELECT avg(amount) FROM orders i WHERE i.tenant = o.tenant);
--| stages:
--|   READ on Workers, to the client
--|     SELECT o.id FROM orders AS o WHERE ((o.id < 5) OR (o.amount > CASE WHEN $-1 IS NULL OR howdah.rethrow( $-1 ) THEN (SELECT groups.c1 FROM LATERAL (SELECT avg(i.amount) FROM orders AS i WHERE (i.tenant = o.tenant)) AS groups(c1)) END))
