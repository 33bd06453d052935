-- In a correlated subquery, a reference table drops rows before they move.
-- fires: to input\d+\n.*customers AS c INNER JOIN countries
SELECT name FROM tenants t WHERE EXISTS (SELECT FROM customers c JOIN countries n USING (country) WHERE n.rate = 5 AND c.name = t.name);
-- must not: to input\d+\n.*customers AS c INNER JOIN countries
SELECT name FROM tenants t WHERE EXISTS (SELECT FROM customers c JOIN countries n USING (country) WHERE c.name = t.name);
