-- The consistency conditions of TPC-C's clause 3.3.2. Each query counts what breaks its condition.

-- 1. A warehouse's payments are those of its districts.
SELECT count(*) FROM warehouse LEFT JOIN (SELECT d_w_id, sum(d_ytd) AS paid FROM district GROUP BY 1) d ON d_w_id = w_id
WHERE w_ytd IS DISTINCT FROM paid;

-- 2. A district's next order follows its last order, and its last new order if it has any.
SELECT count(*) FROM district
LEFT JOIN (SELECT o_w_id, o_d_id, max(o_id) AS newest FROM orders GROUP BY 1, 2) o ON o_w_id = d_w_id AND o_d_id = d_id
LEFT JOIN (SELECT no_w_id, no_d_id, max(no_o_id) AS newest FROM new_order GROUP BY 1, 2) n
    ON no_w_id = d_w_id AND no_d_id = d_id
WHERE d_next_o_id - 1 IS DISTINCT FROM o.newest OR d_next_o_id - 1 <> n.newest;

-- 3. A district's new orders have no gap.
SELECT count(*)
FROM (SELECT 1 FROM new_order GROUP BY no_w_id, no_d_id HAVING max(no_o_id) - min(no_o_id) + 1 <> count(*)) gaps;

-- 4. A district has as many order lines as its orders say.
SELECT count(*) FROM (SELECT o_w_id, o_d_id, sum(o_ol_cnt) AS lines FROM orders GROUP BY 1, 2) o
FULL JOIN (SELECT ol_w_id, ol_d_id, count(*) AS lines FROM order_line GROUP BY 1, 2) l
    ON ol_w_id = o_w_id AND ol_d_id = o_d_id
WHERE o.lines IS DISTINCT FROM l.lines;

-- 5. An order is new exactly if it has no carrier.
SELECT count(*) FROM orders LEFT JOIN new_order ON no_w_id = o_w_id AND no_d_id = o_d_id AND no_o_id = o_id
WHERE (o_carrier_id IS NULL) = (no_o_id IS NULL);

-- 6. An order has as many lines as it says.
SELECT count(*) FROM orders
FULL JOIN (SELECT ol_w_id, ol_d_id, ol_o_id, count(*) AS lines FROM order_line GROUP BY 1, 2, 3) l
    ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
WHERE o_ol_cnt IS DISTINCT FROM lines;

-- 7. A line is delivered exactly if its order has a carrier.
SELECT count(*) FROM order_line JOIN orders ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
WHERE (ol_delivery_d IS NULL) <> (o_carrier_id IS NULL);

-- 8. A warehouse's payments are in the history.
SELECT count(*) FROM warehouse LEFT JOIN (SELECT h_w_id, sum(h_amount) AS paid FROM history GROUP BY 1) h ON h_w_id = w_id
WHERE w_ytd IS DISTINCT FROM paid;

-- 9. So are a district's.
SELECT count(*) FROM district
LEFT JOIN (SELECT h_w_id, h_d_id, sum(h_amount) AS paid FROM history GROUP BY 1, 2) h ON h_w_id = d_w_id AND h_d_id = d_id
WHERE d_ytd IS DISTINCT FROM paid;

-- 10. A customer owes what was delivered, less the payments in the history.
SELECT count(*) FROM customer
LEFT JOIN (SELECT o_w_id, o_d_id, o_c_id, sum(ol_amount) AS delivered
           FROM orders JOIN order_line ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
           WHERE ol_delivery_d IS NOT NULL GROUP BY 1, 2, 3) o ON o_w_id = c_w_id AND o_d_id = c_d_id AND o_c_id = c_id
LEFT JOIN (SELECT h_c_w_id, h_c_d_id, h_c_id, sum(h_amount) AS paid FROM history GROUP BY 1, 2, 3) h
    ON h_c_w_id = c_w_id AND h_c_d_id = c_d_id AND h_c_id = c_id
WHERE c_balance IS DISTINCT FROM coalesce(delivered, 0) - paid;

-- 11. The orders that are not new are those that were loaded so. The clause leaves out those delivered since.
SELECT count(*) FROM (SELECT o_w_id, o_d_id, count(*) AS placed FROM orders GROUP BY 1, 2) o
JOIN (SELECT c_w_id, c_d_id, sum(c_delivery_cnt) AS delivered FROM customer GROUP BY 1, 2) c
    ON c_w_id = o_w_id AND c_d_id = o_d_id
LEFT JOIN (SELECT no_w_id, no_d_id, count(*) AS waiting FROM new_order GROUP BY 1, 2) n
    ON no_w_id = o_w_id AND no_d_id = o_d_id
WHERE placed - coalesce(waiting, 0) <> ${delivered} + delivered;

-- 12. A customer has paid or owes what was delivered.
SELECT count(*) FROM customer
LEFT JOIN (SELECT o_w_id, o_d_id, o_c_id, sum(ol_amount) AS delivered
           FROM orders JOIN order_line ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
           WHERE ol_delivery_d IS NOT NULL GROUP BY 1, 2, 3) o ON o_w_id = c_w_id AND o_d_id = c_d_id AND o_c_id = c_id
WHERE c_balance + c_ytd_payment IS DISTINCT FROM coalesce(delivered, 0);
