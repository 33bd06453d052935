-- The default merge.
-- include: ordering.fixture
-- stats: merge == streaming
SELECT order_id FROM orders ORDER BY amount, order_id;
-- stats: merge == streaming
SELECT order_id FROM orders ORDER BY attrs, order_id;
-- stats: merge == streaming, rowsToCoordinator <= 40
SELECT order_id FROM orders ORDER BY placed OFFSET 5 FETCH FIRST 5 ROWS WITH TIES;
-- stats: merge == none
SELECT order_id FROM orders WHERE tenant_id = 1 ORDER BY placed;
