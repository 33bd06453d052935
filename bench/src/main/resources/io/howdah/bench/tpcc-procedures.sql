-- TPC-C's transactions as stored routines. Each keeps to one warehouse, but for the two that are named remote.
CREATE FUNCTION find_customer(w int, d int, id int, last_name text) RETURNS int LANGUAGE plpgsql STABLE AS $$
    DECLARE namesakes int[];
    BEGIN
        IF id > 0 THEN RETURN id; END IF;
        SELECT array_agg(c_id ORDER BY c_first) INTO namesakes FROM customer
        WHERE c_w_id = w AND c_d_id = d AND c_last = last_name;
        RETURN namesakes[(cardinality(namesakes) + 1) / 2];
    END $$;

CREATE FUNCTION take_stock(w int, d int, wanted int, quantity int, remote int) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE label text;
    BEGIN
        UPDATE stock SET s_quantity = s_quantity - quantity + CASE WHEN s_quantity >= quantity + 10 THEN 0 ELSE 91 END,
            s_ytd = s_ytd + quantity, s_order_cnt = s_order_cnt + 1, s_remote_cnt = s_remote_cnt + remote
        WHERE s_w_id = w AND s_i_id = wanted
        RETURNING (ARRAY[s_dist_01, s_dist_02, s_dist_03, s_dist_04, s_dist_05, s_dist_06, s_dist_07, s_dist_08,
            s_dist_09, s_dist_10])[d] INTO label;
        RETURN label;
    END $$;

-- A line that has a label has been taken from its supplier's stock.
CREATE FUNCTION enter_order(w int, d int, c int, items int[], suppliers int[], quantities int[], labels text[])
RETURNS numeric LANGUAGE plpgsql AS $$
    DECLARE discount numeric; state_tax numeric; local_tax numeric; o int; price numeric; label text; total numeric := 0;
    BEGIN
        SELECT c_discount, w_tax INTO STRICT discount, state_tax FROM customer JOIN warehouse ON w_id = c_w_id
        WHERE c_w_id = w AND c_d_id = d AND c_id = c;
        UPDATE district SET d_next_o_id = d_next_o_id + 1 WHERE d_w_id = w AND d_id = d
        RETURNING d_next_o_id - 1, d_tax INTO o, local_tax;
        INSERT INTO orders VALUES (w, d, o, c, localtimestamp, NULL, cardinality(items), (w = ALL (suppliers))::int);
        INSERT INTO new_order VALUES (w, d, o);
        FOR i IN 1 .. cardinality(items) LOOP
            SELECT i_price INTO STRICT price FROM item WHERE i_id = items[i];
            label := coalesce(labels[i], take_stock(w, d, items[i], quantities[i], 0));
            INSERT INTO order_line
            VALUES (w, d, o, i, items[i], suppliers[i], NULL, quantities[i], price * quantities[i], label);
            total := total + price * quantities[i];
        END LOOP;
        RETURN total * (1 - discount) * (1 + state_tax + local_tax);
    END $$;

CREATE FUNCTION enter_remote_order(w int, d int, c int, items int[], suppliers int[], quantities int[])
RETURNS numeric LANGUAGE plpgsql AS $$
    DECLARE labels text[]; line record;
    BEGIN
        FOR line IN SELECT * FROM unnest(items, suppliers, quantities) WITH ORDINALITY l (item, supplier, quantity, i)
            WHERE supplier <> w LOOP
            labels[line.i] := take_stock(line.supplier, d, line.item, line.quantity, 1);
        END LOOP;
        RETURN enter_order(w, d, c, items, suppliers, quantities, labels);
    END $$;

CREATE FUNCTION charge(w int, d int, id int, last_name text, amount numeric) RETURNS int LANGUAGE plpgsql AS $$
    DECLARE c int := find_customer(w, d, id, last_name);
    BEGIN
        UPDATE customer SET c_balance = c_balance - amount, c_ytd_payment = c_ytd_payment + amount,
            c_payment_cnt = c_payment_cnt + 1,
            c_data = CASE WHEN c_credit = 'BC' THEN left(ARRAY[c, d, w, amount]::text || c_data, 500) ELSE c_data END
        WHERE c_w_id = w AND c_d_id = d AND c_id = c;
        RETURN c;
    END $$;

CREATE FUNCTION receive(w int, d int, payers_w int, payers_d int, c int, amount numeric) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE state text; town text;
    BEGIN
        UPDATE warehouse SET w_ytd = w_ytd + amount WHERE w_id = w RETURNING w_name INTO state;
        UPDATE district SET d_ytd = d_ytd + amount WHERE d_w_id = w AND d_id = d RETURNING d_name INTO town;
        INSERT INTO history VALUES (w, d, payers_w, payers_d, c, localtimestamp, amount, state || '    ' || town);
        RETURN town;
    END $$;

CREATE FUNCTION pay(w int, d int, id int, last_name text, amount numeric) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE c int := charge(w, d, id, last_name, amount);
    BEGIN
        RETURN receive(w, d, w, d, c, amount);
    END $$;

CREATE FUNCTION pay_remotely(w int, d int, payers_w int, payers_d int, id int, last_name text, amount numeric)
RETURNS text LANGUAGE plpgsql AS $$
    DECLARE c int := charge(payers_w, payers_d, id, last_name, amount);
    BEGIN
        RETURN receive(w, d, payers_w, payers_d, c, amount);
    END $$;

CREATE FUNCTION order_status(w int, d int, id int, last_name text)
RETURNS TABLE (balance numeric, item int, supplier int, quantity int, amount numeric, delivered timestamp)
LANGUAGE plpgsql STABLE AS $$
    DECLARE c int := find_customer(w, d, id, last_name); owed numeric; o int;
    BEGIN
        SELECT c_balance INTO STRICT owed FROM customer WHERE c_w_id = w AND c_d_id = d AND c_id = c;
        SELECT o_id INTO o FROM orders WHERE o_w_id = w AND o_d_id = d AND o_c_id = c ORDER BY o_id DESC LIMIT 1;
        RETURN QUERY SELECT owed, ol_i_id, ol_supply_w_id, ol_quantity, ol_amount::numeric, ol_delivery_d FROM order_line
        WHERE ol_w_id = w AND ol_d_id = d AND ol_o_id = o;
    END $$;

CREATE PROCEDURE deliver(w int, carrier int) LANGUAGE plpgsql AS $$
    DECLARE o int; c int; total numeric;
    BEGIN
        FOR d IN 1 .. 10 LOOP
            SELECT no_o_id INTO o FROM new_order WHERE no_w_id = w AND no_d_id = d ORDER BY no_o_id LIMIT 1 FOR UPDATE;
            CONTINUE WHEN NOT FOUND;
            DELETE FROM new_order WHERE no_w_id = w AND no_d_id = d AND no_o_id = o;
            UPDATE orders SET o_carrier_id = carrier WHERE o_w_id = w AND o_d_id = d AND o_id = o RETURNING o_c_id INTO c;
            UPDATE order_line SET ol_delivery_d = localtimestamp WHERE ol_w_id = w AND ol_d_id = d AND ol_o_id = o;
            SELECT sum(ol_amount) INTO total FROM order_line WHERE ol_w_id = w AND ol_d_id = d AND ol_o_id = o;
            UPDATE customer SET c_balance = c_balance + total, c_delivery_cnt = c_delivery_cnt + 1
            WHERE c_w_id = w AND c_d_id = d AND c_id = c;
        END LOOP;
    END $$;

CREATE FUNCTION stock_level(w int, d int, threshold int) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
    DECLARE next_order int;
    BEGIN
        SELECT d_next_o_id INTO next_order FROM district WHERE d_w_id = w AND d_id = d;
        RETURN (SELECT count(DISTINCT s_i_id) FROM order_line JOIN stock ON s_w_id = ol_w_id AND s_i_id = ol_i_id
            WHERE ol_w_id = w AND ol_d_id = d AND ol_o_id >= next_order - 20 AND ol_o_id < next_order
                AND s_quantity < threshold);
    END $$;
