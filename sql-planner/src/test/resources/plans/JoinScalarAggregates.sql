-- A correlated aggregate in a condition becomes a join, whose rows PostgreSQL can remember.
-- fires: LEFT JOIN LATERAL
SELECT id FROM orders o WHERE amount > (SELECT 2 * avg(amount) FROM orders i WHERE i.tenant = o.tenant);
-- must not: LEFT JOIN LATERAL
SELECT id FROM orders o WHERE id > 0 AND amount > (SELECT avg(1 / id) FROM orders i WHERE i.tenant = o.tenant);
-- must not: LEFT JOIN LATERAL
SELECT id FROM orders o WHERE id < 5 OR amount > (SELECT avg(amount) FROM orders i WHERE i.tenant = o.tenant);
