-- Privileges hold in every kind of plan.
-- include: roles.fixture
@app: SELECT name FROM staff WHERE shop = 1 AND id = 1;
@app: SELECT count(*) FROM staff;
@app: SELECT * FROM regions;
@app: SELECT * FROM notes;
@app: EXPLAIN SELECT * FROM staff;
@app: SELECT 1 FROM (SELECT pay FROM staff) s WHERE false;
@app: INSERT INTO staff (shop) VALUES (1);
@app: DELETE FROM badges WHERE badge = 99;

-- Columns.
@owner: GRANT SELECT (id, shop, name) ON staff TO @app;
@owner: GRANT SELECT ON badges, notes TO @app;
@app: SELECT name FROM staff WHERE shop = 1 AND id = 1;
@app: SELECT name FROM staff WHERE id = 2;
@app: SELECT count(*), max(name) FROM staff;
@app: SELECT s.name, badge FROM staff s JOIN badges b ON b.holder = s.id WHERE badge < 4;
@app: SELECT count(DISTINCT a.name || b.name) FROM staff a JOIN staff b ON a.id = b.id + 1;
@app: SELECT note, count(*) FROM staff JOIN notes USING (shop) GROUP BY note;
@app: SELECT pay FROM staff WHERE shop = 1;
@app: SELECT id FROM (SELECT id, pay FROM staff) s WHERE id = 1;
@app: SELECT s FROM staff s WHERE id = 1;
@app: SELECT ctid FROM staff WHERE id = 1;
@app: SELECT id FROM staff ORDER BY pay LIMIT 1;
@app: SELECT id FROM staff WHERE id < 3 FOR UPDATE;
@app: UPDATE staff SET name = 'x';
@owner: GRANT UPDATE (name, shop), INSERT (shop, name) ON staff TO @app;
@app: SELECT id FROM staff WHERE id < 4 FOR UPDATE;
@app: SELECT id FROM staff WHERE id < 4 FOR KEY SHARE;
@app: UPDATE staff SET name = 'x' WHERE shop = 1 AND id = 1;
@app: UPDATE staff SET name = 'y' WHERE id = 2 RETURNING name;
@app: UPDATE staff SET name = name || '!' WHERE id < 9;
@app: UPDATE staff s SET name = 'b' || badge FROM badges WHERE holder = s.id AND badge > 25 RETURNING name;
@app: UPDATE staff SET shop = shop + 1 WHERE id BETWEEN 3 AND 6 RETURNING id, shop;
@app: UPDATE staff SET name = pay WHERE id = 1;
@app: UPDATE staff SET pay = 1 WHERE id = 1;
@app: UPDATE staff SET name = 'z' WHERE id = 1 RETURNING pay;
@app: INSERT INTO staff (shop, name) VALUES (1, 'new') RETURNING id;
@app: INSERT INTO staff (shop, name) SELECT badge, 'many' FROM badges WHERE badge = 5;
@app: INSERT INTO staff (shop, name) VALUES (77, 'lost');
@app: INSERT INTO staff (shop, pay) VALUES (1, 1);
@app: SELECT nextval(pg_get_serial_sequence('staff', 'id'));
@app: MERGE INTO staff s USING badges b ON s.id = b.holder AND badge = 9 WHEN MATCHED THEN UPDATE SET name = 'merged';
@app: MERGE INTO staff s USING badges b ON s.id = b.holder WHEN MATCHED THEN DELETE;
SELECT * FROM staff WHERE id < 31 OR id >= 5000;

-- Keys are checked, and act, as their tables' owner.
@owner: GRANT INSERT ON badges TO @guest;
@owner: GRANT DELETE, SELECT (id) ON staff TO @guest;
@owner: GRANT DELETE, INSERT, SELECT (region) ON regions TO @guest;
@guest: INSERT INTO badges VALUES (100, 7);
@guest: INSERT INTO badges VALUES (101, 99999);
@guest: INSERT INTO badges VALUES (102, 7) RETURNING n;
@guest: DELETE FROM staff WHERE id = 7;
@guest: DELETE FROM staff WHERE id IN (SELECT 8 UNION SELECT 9);
@guest: INSERT INTO regions VALUES (3, 'east', 'e');
@guest: DELETE FROM regions WHERE region = 1;
SELECT (SELECT count(*) FROM staff), (SELECT count(*) FROM badges), count(*) FROM shops JOIN regions USING (region);
@owner: GRANT ALL ON staff TO @app;
@app: INSERT INTO staff VALUES (2, 4, 'twin', 1);
@app: INSERT INTO staff VALUES (2, 4, 'twin', 1) ON CONFLICT (id) DO UPDATE SET pay = 3 RETURNING *;

-- LOCK finds its tables by the role's search path, and takes no snapshot.
@app: BEGIN;
@app: LOCK staff IN SHARE MODE;
@app: LOCK notes;
@app: ROLLBACK;
@app: BEGIN ISOLATION LEVEL REPEATABLE READ;
@app: LOCK staff IN ROW EXCLUSIVE MODE;
@owner: UPDATE staff SET pay = 7 WHERE shop < 5 AND id < 20;
@app: SELECT sum(pay) FROM staff;
@app: COMMIT;

-- A REVOKE reaches kept plans, also in a block.
@app: PREPARE lookup AS SELECT pay FROM staff WHERE shop = $1 AND id = 2;
@app: EXECUTE lookup(2);
@app: BEGIN;
@app: SELECT sum(n) FROM badges;
@owner: REVOKE ALL ON staff, badges FROM @app;
@app: SELECT sum(n) FROM badges;
@app: ROLLBACK;
@app: EXECUTE lookup(2);
GRANT @owner TO @app;
@app: EXECUTE lookup(2);
REVOKE @owner FROM @app;
@app: EXECUTE lookup(2);

-- Routines.
@owner: CREATE FUNCTION payroll() RETURNS bigint LANGUAGE sql STABLE AS 'SELECT sum(pay) FROM staff';
@owner: CREATE FUNCTION pay_of(s int, i int) RETURNS int LANGUAGE sql STABLE SECURITY DEFINER AS 'SELECT pay FROM staff WHERE shop = s AND id = i';
@owner: CREATE FUNCTION raise(by int) RETURNS text LANGUAGE plpgsql SECURITY DEFINER AS $$ DECLARE n int; r record; BEGIN
    UPDATE staff SET pay = pay + by WHERE id < 20; GET DIAGNOSTICS n = ROW_COUNT;
    INSERT INTO notes VALUES (n, current_user);
    FOR r IN SELECT shop FROM shops ORDER BY shop LIMIT 2 LOOP UPDATE shops SET keeper = session_user WHERE shop = r.shop; END LOOP;
    BEGIN INSERT INTO staff (id, shop) VALUES (2, 0); EXCEPTION WHEN unique_violation THEN n := -n; END;
    RETURN concat_ws(' ', n, payroll(), current_user, session_user); END $$;
@owner: CREATE PROCEDURE add_table(name text) LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN EXECUTE format('CREATE TABLE %I (k int)', name); END $$;
@owner: CREATE FUNCTION climb() RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN PERFORM FROM staff; SET ROLE @owner; END $$;
@app: SELECT payroll();
@app: SELECT pay_of(2, 2);
@app: SELECT raise(5);
@app: SELECT current_user;
@app: SELECT climb();
@app: CALL add_table('made');
SELECT tableowner FROM pg_tables WHERE tablename = 'made' AND schemaname = current_schema;
SELECT * FROM notes;
@owner: ALTER FUNCTION payroll SECURITY DEFINER;
@app: SELECT payroll();
@owner: REVOKE EXECUTE ON ROUTINE payroll, pay_of, add_table FROM PUBLIC;
@app: SELECT payroll();
@app: SELECT pay_of(2, 2);
@app: CALL add_table('denied');
@app: DO $$ BEGIN PERFORM FROM staff; END $$;

-- A trigger runs as whoever writes, unless it is SECURITY DEFINER.
@owner: CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO notes VALUES (NEW.badge, current_user); RETURN NULL; END $$;
@owner: CREATE TRIGGER audit AFTER INSERT ON badges FOR EACH ROW EXECUTE FUNCTION audit();
@guest: INSERT INTO badges VALUES (200, 2);
@owner: GRANT INSERT ON notes TO @guest;
@guest: INSERT INTO badges VALUES (201, 2);
@owner: ALTER FUNCTION audit SECURITY DEFINER;
@guest: INSERT INTO badges VALUES (202, 2);
SELECT * FROM notes WHERE shop >= 200;
@owner: CREATE MATERIALIZED VIEW totals AS SELECT current_user AS who, sum(pay) FROM staff;
@app: REFRESH MATERIALIZED VIEW totals;
@owner: GRANT MAINTAIN, SELECT ON totals TO @app;
@app: REFRESH MATERIALIZED VIEW totals;
@app: TABLE totals;

-- A role cannot stand in for PostgreSQL's own names, which Howdah uses with other roles' rights.
-- refuse: 0A000
@guest: CREATE FUNCTION unnest(oid[]) RETURNS oid LANGUAGE sql RETURN 1;
-- refuse: 0A000
@guest: CREATE TEMP TABLE pg_proc (oid oid);
-- refuse: 0A000
@guest: CREATE DOMAIN pg_temp.text AS int;

-- Views over a schema that is closed to their readers.
CREATE SCHEMA ${case}_closed AUTHORIZATION @owner;
@owner: CREATE TABLE ${case}_closed.keys (k int, v int) DISTRIBUTED BY (k);
@owner: CREATE FUNCTION ${case}_closed.twice(n int) RETURNS int IMMUTABLE RETURN n * 2;
@owner: CREATE VIEW open_keys AS TABLE ${case}_closed.keys;
@owner: CREATE VIEW doubled AS SELECT ${case}_closed.twice(shop) FROM shops;
@owner: GRANT ALL ON open_keys, doubled, shops TO @app;
@app: INSERT INTO open_keys SELECT g, g FROM generate_series(1, 9) g;
@app: UPDATE open_keys SET k = k + 1;
@app: SELECT * FROM open_keys WHERE k = 4;
@app: SELECT * FROM doubled;
DROP SCHEMA ${case}_closed CASCADE;

-- A view lends its table, and not its sequence.
@owner: CREATE TABLE tickets (id serial, seat int) DISTRIBUTED BY (id);
@owner: ALTER TABLE tickets ADD CHECK (seat > 0);
@owner: CREATE VIEW seats AS TABLE tickets;
@owner: GRANT ALL ON seats TO @guest;
@guest: INSERT INTO seats (seat) VALUES (1);
@owner: GRANT USAGE ON tickets_id_seq TO @guest;
@guest: INSERT INTO seats (seat) VALUES (1), (2) RETURNING *;
@guest: UPDATE seats SET seat = seat + 1 WHERE id = 1;
@guest: UPDATE seats SET seat = seat + 1 WHERE id = 1;
@guest: UPDATE seats SET seat = seat + 1 WHERE id = 1;
@guest: SELECT * FROM seats;
@guest: BEGIN ISOLATION LEVEL REPEATABLE READ;
@guest: SELECT 1;
@owner: REVOKE ALL ON seats FROM @guest;
@guest: SELECT * FROM seats;
@guest: ROLLBACK;
