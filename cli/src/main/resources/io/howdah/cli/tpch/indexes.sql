-- Without this, one PostgreSQL scans lineitem for each outer row of queries 17 and 20.
CREATE INDEX lineitem_part_supplier ON lineitem (l_partkey, l_suppkey);
CREATE INDEX orders_customer ON orders (o_custkey);
ANALYZE region, nation, supplier, customer, part, partsupp, orders, lineitem;
