-- The tables and the first rows of TPC-C, after clauses 1.3 and 4.3 of its specification.
CREATE TABLE warehouse (
    w_id int PRIMARY KEY, w_name varchar(10), w_street_1 varchar(20), w_street_2 varchar(20), w_city varchar(20),
    w_state char(2), w_zip char(9), w_tax numeric(4, 4), w_ytd numeric(12, 2));
CREATE TABLE district (
    d_w_id int, d_id int, d_name varchar(10), d_street_1 varchar(20), d_street_2 varchar(20), d_city varchar(20),
    d_state char(2), d_zip char(9), d_tax numeric(4, 4), d_ytd numeric(12, 2), d_next_o_id int,
    PRIMARY KEY (d_w_id, d_id));
CREATE TABLE customer (
    c_w_id int, c_d_id int, c_id int, c_first varchar(16), c_middle char(2), c_last varchar(16),
    c_street_1 varchar(20), c_street_2 varchar(20), c_city varchar(20), c_state char(2), c_zip char(9),
    c_phone char(16), c_since timestamp, c_credit char(2), c_credit_lim numeric(12, 2), c_discount numeric(4, 4),
    c_balance numeric(12, 2), c_ytd_payment numeric(12, 2), c_payment_cnt int, c_delivery_cnt int, c_data varchar(500),
    PRIMARY KEY (c_w_id, c_d_id, c_id));
CREATE TABLE history (
    h_w_id int, h_d_id int, h_c_w_id int, h_c_d_id int, h_c_id int, h_date timestamp, h_amount numeric(6, 2),
    h_data varchar(24));
CREATE TABLE orders (
    o_w_id int, o_d_id int, o_id int, o_c_id int, o_entry_d timestamp, o_carrier_id int, o_ol_cnt int, o_all_local int,
    PRIMARY KEY (o_w_id, o_d_id, o_id));
CREATE TABLE new_order (no_w_id int, no_d_id int, no_o_id int, PRIMARY KEY (no_w_id, no_d_id, no_o_id));
CREATE TABLE order_line (
    ol_w_id int, ol_d_id int, ol_o_id int, ol_number int, ol_i_id int, ol_supply_w_id int, ol_delivery_d timestamp,
    ol_quantity int, ol_amount numeric(6, 2), ol_dist_info char(24),
    PRIMARY KEY (ol_w_id, ol_d_id, ol_o_id, ol_number));
CREATE TABLE item (i_id int PRIMARY KEY, i_im_id int, i_name varchar(24), i_price numeric(5, 2), i_data varchar(50));
CREATE TABLE stock (
    s_w_id int, s_i_id int, s_quantity int, s_dist_01 char(24), s_dist_02 char(24), s_dist_03 char(24),
    s_dist_04 char(24), s_dist_05 char(24), s_dist_06 char(24), s_dist_07 char(24), s_dist_08 char(24),
    s_dist_09 char(24), s_dist_10 char(24), s_ytd int, s_order_cnt int, s_remote_cnt int, s_data varchar(50),
    PRIMARY KEY (s_w_id, s_i_id));

SELECT create_distributed_table('warehouse', 'w_id');
SELECT create_distributed_table('district', 'd_w_id', colocate_with => 'warehouse');
SELECT create_distributed_table('customer', 'c_w_id', colocate_with => 'warehouse');
SELECT create_distributed_table('history', 'h_w_id', colocate_with => 'warehouse');
SELECT create_distributed_table('orders', 'o_w_id', colocate_with => 'warehouse');
SELECT create_distributed_table('new_order', 'no_w_id', colocate_with => 'warehouse');
SELECT create_distributed_table('order_line', 'ol_w_id', colocate_with => 'warehouse');
SELECT create_distributed_table('stock', 's_w_id', colocate_with => 'warehouse');
SELECT create_reference_table('item');

CREATE FUNCTION letters(shortest int, longest int) RETURNS text LANGUAGE sql
RETURN rpad('', random(shortest, longest), gen_random_uuid()::text);
CREATE FUNCTION zip() RETURNS text LANGUAGE sql RETURN to_char(random(0, 9999), 'FM0000') || '11111';
CREATE FUNCTION brand() RETURNS text LANGUAGE sql
RETURN overlay(letters(26, 50) PLACING CASE WHEN random() < 0.1 THEN 'ORIGINAL' ELSE '' END FROM random(1, 19));

INSERT INTO item
SELECT i, random(1, 10000), letters(14, 24), random(1.00, 100.00), brand() FROM generate_series(1, ${items}) i;
INSERT INTO warehouse
SELECT w, letters(6, 10), letters(10, 20), letters(10, 20), letters(10, 20), letters(2, 2), zip(),
    random(0.0000, 0.2000), 100 * ${customers}
FROM generate_series(1, ${warehouses}) w;
INSERT INTO stock
SELECT w, i, random(10, 100), letters(24, 24), letters(24, 24), letters(24, 24), letters(24, 24), letters(24, 24),
    letters(24, 24), letters(24, 24), letters(24, 24), letters(24, 24), letters(24, 24), 0, 0, 0, brand()
FROM generate_series(1, ${warehouses}) w, generate_series(1, ${items}) i;
INSERT INTO district
SELECT w, d, letters(6, 10), letters(10, 20), letters(10, 20), letters(10, 20), letters(2, 2), zip(),
    random(0.0000, 0.2000), 10 * ${customers}, ${customers} + 1
FROM generate_series(1, ${warehouses}) w, generate_series(1, 10) d;
INSERT INTO customer
SELECT w, d, c, letters(8, 16), 'OE', s[1 + n / 100] || s[1 + n / 10 % 10] || s[1 + n % 10], letters(10, 20),
    letters(10, 20), letters(10, 20), letters(2, 2), zip(), random(1000000000000000, 9999999999999999), now(),
    CASE WHEN random() < 0.1 THEN 'BC' ELSE 'GC' END, 50000, random(0.0000, 0.5000), -10, 10, 1, 0, letters(300, 500)
FROM (SELECT w, d, c, string_to_array('${syllables}', ' ') AS s,
          CASE WHEN c <= 1000 THEN c - 1 ELSE ((random(0, 255) | random(0, 999)) + ${name constant}) % 1000 END AS n
      FROM generate_series(1, ${warehouses}) w, generate_series(1, 10) d, generate_series(1, ${customers}) c) named;
INSERT INTO history
SELECT w, d, w, d, c, now(), 10, letters(12, 24)
FROM generate_series(1, ${warehouses}) w, generate_series(1, 10) d, generate_series(1, ${customers}) c;
INSERT INTO orders
SELECT w, d, o, row_number() OVER (PARTITION BY w, d ORDER BY random()), now(),
    CASE WHEN o <= ${delivered} THEN random(1, 10) END, random(5, 15), 1
FROM generate_series(1, ${warehouses}) w, generate_series(1, 10) d, generate_series(1, ${customers}) o;
INSERT INTO new_order SELECT o_w_id, o_d_id, o_id FROM orders WHERE o_carrier_id IS NULL;
INSERT INTO order_line
SELECT o_w_id, o_d_id, o_id, n, random(1, ${items}), o_w_id, CASE WHEN o_id <= ${delivered} THEN o_entry_d END, 5,
    CASE WHEN o_id <= ${delivered} THEN 0 ELSE random(0.01, 9999.99) END, letters(24, 24)
FROM orders, generate_series(1, o_ol_cnt) n;

CREATE INDEX ON customer (c_w_id, c_d_id, c_last, c_first);
CREATE INDEX ON orders (o_w_id, o_d_id, o_c_id, o_id);
VACUUM ANALYZE warehouse, district, customer, history, orders, new_order, order_line, item, stock;
