-- The merge that is stored before its first row is sent.
howdah: SET howdah.enable_streaming_sorted_merge = off;
-- include: ordering.fixture
-- stats: merge == eager
SELECT order_id FROM orders ORDER BY amount, order_id;
-- stats: merge == eager
SELECT order_id FROM orders ORDER BY attrs, order_id;
-- stats: merge == eager, rowsToCoordinator <= 40
SELECT order_id FROM orders ORDER BY placed OFFSET 5 FETCH FIRST 5 ROWS WITH TIES;
-- stats: merge == none
SELECT order_id FROM orders WHERE tenant_id = 1 ORDER BY placed;
