-- No merge: the catalog sorts.
howdah: SET howdah.enable_sorted_merge = off;
-- include: ordering.fixture
-- stats: merge == none
SELECT order_id FROM orders ORDER BY amount, order_id;
-- stats: merge == none
SELECT order_id FROM orders ORDER BY attrs, order_id;
-- stats: merge == none, rowsToCoordinator <= 40
SELECT order_id FROM orders ORDER BY placed OFFSET 5 FETCH FIRST 5 ROWS WITH TIES;
-- stats: merge == none
SELECT order_id FROM orders WHERE tenant_id = 1 ORDER BY placed;
