-- A common table expression keeps only the rows that some reader wants.
-- fires: FROM orders AS orders WHERE \(\(orders.customer = 1\) OR \(orders.customer = 2\)\)
WITH s AS (SELECT customer, sum(amount) AS total FROM orders GROUP BY 1) SELECT a.total - b.total FROM s a, s b WHERE a.customer = 1 AND b.customer = 2;
-- must not: FROM orders AS orders WHERE
WITH s AS (SELECT customer, sum(amount) AS total FROM orders GROUP BY 1) SELECT a.total - b.total FROM s a, s b WHERE a.customer = 1;
-- must not: FROM orders AS orders WHERE
WITH s AS (SELECT customer, random() AS drawn FROM orders) SELECT a.drawn - b.drawn FROM s a, s b WHERE a.customer = 1 AND b.customer = 2;
