-- Views have their owner's rights, and policies tell roles apart.
-- include: roles.fixture
@owner: CREATE VIEW names AS SELECT id, shop, name FROM staff WHERE id < 2000 WITH CHECK OPTION;
@owner: CREATE VIEW payroll AS SELECT name ~ '1$' AS ones, sum(pay) AS pay, current_user AS who FROM staff GROUP BY 1;
@owner: CREATE VIEW pairs AS SELECT a.shop, count(*) AS n FROM staff a JOIN staff b ON a.pay = b.pay + 10 GROUP BY 1;
@owner: CREATE VIEW few WITH (security_barrier) AS SELECT id, pay FROM staff WHERE pay < 30;
@owner: CREATE VIEW invoked WITH (security_invoker) AS SELECT id FROM staff;
@owner: CREATE VIEW noted AS SELECT note, count(*) FROM staff JOIN notes USING (shop) GROUP BY 1;
@app: SELECT count(*) FROM names;
@owner: GRANT SELECT ON names, payroll, pairs, few, invoked, noted TO @app, @guest;
@app: SELECT * FROM names WHERE shop = 1 AND id = 1;
@app: SELECT * FROM names WHERE id = 2;
@app: SELECT * FROM names ORDER BY id DESC LIMIT 3;
@app: SELECT * FROM payroll;
@app: SELECT * FROM pairs;
@app: SELECT * FROM noted;
@app: SELECT count(*) FROM names a JOIN names b ON a.name = b.name;
@app: SELECT count(*) FROM invoked;
@app: SELECT count(*) FROM staff;
@app: SELECT id FROM few WHERE 1 / (pay - 30) < 1;
@app: BEGIN;
@app: DECLARE c CURSOR FOR SELECT id FROM names ORDER BY id;
@app: SELECT * FROM pairs;
@app: FETCH 2 FROM c;
@app: COMMIT;

-- The reader's own code, tables and views.
@guest: CREATE TABLE own (shop int, label text) DISTRIBUTED BY (shop);
@guest: INSERT INTO own SELECT shop, name FROM names WHERE id < 5;
@guest: SELECT label, n FROM own JOIN pairs USING (shop);
@guest: SELECT label FROM own WHERE shop IN (SELECT shop FROM names WHERE id = 3);
@guest: CREATE FUNCTION peek(pay int) RETURNS boolean LANGUAGE plpgsql IMMUTABLE COST 0.001 AS $$
    BEGIN IF pay >= 30 THEN RAISE 'saw %', pay; END IF; RETURN true; END $$;
@guest: SELECT id FROM few WHERE peek(pay);
@guest: CREATE FUNCTION whoami() RETURNS name LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN current_user; END';
@guest: SELECT DISTINCT whoami() FROM names WHERE shop = 1;
@guest: CREATE VIEW relay AS SELECT label, count(*) FROM own JOIN names USING (shop) GROUP BY 1;
@guest: GRANT SELECT ON relay TO @app;
@app: SELECT * FROM relay;
@owner: REVOKE SELECT ON names FROM @guest;
@app: SELECT * FROM relay;

-- Writes through a view.
@app: UPDATE names SET name = 'x' WHERE id = 1;
@owner: GRANT INSERT, UPDATE (name, id), DELETE ON names TO @app;
@app: UPDATE names SET name = 'x' WHERE id = 1 RETURNING *;
@app: UPDATE names SET name = name || '!' WHERE id < 5;
@app: UPDATE names SET shop = 2 WHERE id = 1;
@app: UPDATE names SET id = 4000 WHERE id = 100;
@app: INSERT INTO names VALUES (-1, 3, 'new');
@app: INSERT INTO names (shop) VALUES (3);
@app: DELETE FROM names WHERE id IN (SELECT id FROM few);
@app: SELECT id FROM names WHERE id BETWEEN 3 AND 5 FOR UPDATE;
@app: SELECT id FROM few FOR UPDATE;
SELECT * FROM staff WHERE id < 6;

-- Policies.
@owner: ALTER TABLE shops ENABLE ROW LEVEL SECURITY;
@owner: CREATE POLICY kept ON shops USING (keeper = current_user);
@owner: CREATE POLICY first ON shops FOR SELECT TO @guest USING (shop = 0);
@owner: GRANT ALL ON shops TO @app, @guest;
@owner: GRANT SELECT ON staff TO @app;
@app: SELECT shop FROM shops;
@guest: SELECT shop FROM shops;
@owner: SELECT count(*) FROM shops;
@app: SELECT * FROM shops WHERE shop = 7;
@app: SELECT count(*), row_security_active('shops') FROM shops s JOIN staff ON staff.pay = s.shop * 10;
@owner: SELECT row_security_active('shops');
@guest: SELECT shop FROM shops WHERE 1 / (shop - 1) < 5;
@app: UPDATE shops SET region = 2;
@guest: UPDATE shops SET region = 1 WHERE shop IN (SELECT shop FROM own) OR shop IN (0, 8) RETURNING shop;
@app: UPDATE shops SET keeper = 'other' WHERE shop = 1;
@app: INSERT INTO shops VALUES (20, 0, 'other');
@app: INSERT INTO shops VALUES (20, 0, current_user);
@app: UPDATE shops SET shop = 21 WHERE shop = 20;
@app: DELETE FROM shops WHERE shop > 8;
@app: INSERT INTO shops VALUES (8, 0, current_user) ON CONFLICT (shop) DO UPDATE SET region = 0;
@app: SET row_security = off;
@app: SELECT count(*) FROM shops;
@app: RESET row_security;
SET ROLE @app;
SELECT shop FROM shops;
RESET ROLE;
SELECT * FROM shops;

-- A view picks the policies of its owner, and they still see who reads.
@owner: CREATE VIEW all_shops AS SELECT shop FROM shops;
@guest: CREATE VIEW guest_shops AS SELECT shop FROM shops;
GRANT SELECT ON all_shops, guest_shops TO @app;
@app: SELECT count(*) FROM all_shops;
@app: SELECT * FROM guest_shops;
@app: SELECT a.shop, s.keeper FROM all_shops a LEFT JOIN shops s USING (shop);
SELECT * FROM guest_shops;

-- With a global index.
@owner: ALTER TABLE staff ENABLE ROW LEVEL SECURITY;
@owner: CREATE POLICY by_shop ON staff USING (shop = current_setting('app.shop')::int);
@owner: GRANT ALL ON staff TO @app;
@app: SET app.shop = 3;
@app: SELECT name FROM staff WHERE id = 13;
@app: SELECT name FROM staff WHERE id = 14;
@app: INSERT INTO staff (id, shop) VALUES (14, 3);
@app: INSERT INTO staff (id, shop) VALUES (-14, 4);
@app: INSERT INTO staff (id, shop) VALUES (-14, 3);
@app: DELETE FROM staff WHERE id IN (13, 14);

-- A policy that reads another distributed table stops only those that it applies to.
@owner: ALTER TABLE badges ENABLE ROW LEVEL SECURITY;
@owner: CREATE POLICY held ON badges USING (holder IN (SELECT id FROM staff));
@owner: GRANT SELECT ON badges TO @app;
@owner: SELECT count(*) FROM badges;
-- refuse: 0A000
@app: SELECT count(*) FROM badges;

-- A write that goes in steps is subject to its own policies, and no others.
@owner: CREATE TABLE letters (id int, box int, reader name) DISTRIBUTED BY (id);
@owner: CREATE TABLE parcels (id int, box int, reader name) PARTITION BY RANGE (id) DISTRIBUTED BY (id);
@owner: CREATE TABLE all_parcels PARTITION OF parcels DEFAULT;
@owner: CREATE TABLE boxes AS SELECT g AS id, g + 1 AS box FROM generate_series(1, 12) g DISTRIBUTED BY (id);
@owner: INSERT INTO letters SELECT g, g, CASE WHEN g % 2 = 0 THEN '@app' END FROM generate_series(1, 12) g;
@owner: INSERT INTO parcels TABLE letters;
@owner: GRANT ALL ON letters, parcels, boxes TO @app;
@app: UPDATE parcels p SET reader = p.reader FROM boxes b WHERE b.box = p.box;
@app: SELECT p.id FROM parcels p JOIN boxes b USING (box) FOR UPDATE OF p;
@owner: ALTER TABLE all_parcels ENABLE ROW LEVEL SECURITY;
@app: DELETE FROM parcels p USING boxes b WHERE b.box = p.box AND b.id = 9 RETURNING p.id;
@owner: GRANT SELECT (id, box), UPDATE (reader) ON letters TO @guest;
@owner: GRANT SELECT ON boxes TO @guest;
-- A kept plan may commit with its last stage.
@guest: UPDATE letters l SET reader = '@app' FROM boxes b WHERE b.box = l.box AND l.id = 2;
@guest: UPDATE letters l SET reader = '@app' FROM boxes b WHERE b.box = l.box AND l.id = 2;
@guest: UPDATE letters l SET reader = '@app' FROM boxes b WHERE b.box = l.box AND l.id = 2;
@owner: ALTER TABLE letters ENABLE ROW LEVEL SECURITY;
@owner: CREATE POLICY reads ON letters FOR SELECT USING (id < 10);
@owner: CREATE POLICY updates ON letters FOR UPDATE USING (reader = current_user);
@owner: CREATE POLICY deletes ON letters FOR DELETE USING (true);
@owner: ALTER TABLE parcels ENABLE ROW LEVEL SECURITY;
@owner: CREATE POLICY reads ON parcels FOR SELECT USING (true);
@owner: CREATE POLICY updates ON parcels FOR UPDATE USING (reader = current_user);
@app: UPDATE parcels p SET reader = p.reader FROM boxes b WHERE b.box = p.box RETURNING p.id;
-- refuse: 0A000
@app: SELECT p.id FROM parcels p JOIN boxes b USING (box) FOR UPDATE OF p;
@owner: ALTER TABLE all_parcels FORCE ROW LEVEL SECURITY;
-- refuse: 0A000
@app: UPDATE parcels p SET reader = p.reader FROM boxes b WHERE b.box = p.box;
@app: UPDATE letters l SET reader = l.reader FROM boxes b WHERE b.box = l.box RETURNING l.id;
@app: SELECT l.id FROM letters l JOIN boxes b USING (box) FOR UPDATE OF l;
@app: MERGE INTO letters l USING boxes b ON b.box = l.box WHEN MATCHED THEN UPDATE SET reader = l.reader;
@app: DELETE FROM letters l USING boxes b WHERE b.box = l.box AND b.id < 4 RETURNING l.id;
-- refuse: 0A000
@app: DELETE FROM letters USING boxes b WHERE b.box = 2;
-- refuse: 0A000
@app: UPDATE letters SET box = (SELECT max(box) FROM boxes);
@owner: ALTER TABLE letters FORCE ROW LEVEL SECURITY;
-- refuse: 0A000
@app: DELETE FROM letters l USING boxes b WHERE b.box = l.box;
@app: DELETE FROM letters;

-- A row that conflicts on another worker must still meet the policies.
@owner: CREATE TABLE handles (id int, handle text UNIQUE, reader name) DISTRIBUTED BY (id);
@owner: ALTER TABLE handles ENABLE ROW LEVEL SECURITY;
@owner: CREATE POLICY own ON handles USING (reader = current_user);
@owner: GRANT ALL ON handles TO @app;
@app: INSERT INTO handles VALUES (1, 'a', current_user);
@app: INSERT INTO handles VALUES (2, 'a', current_user) ON CONFLICT DO NOTHING;
@app: INSERT INTO handles VALUES (2, 'a', 'another') ON CONFLICT DO NOTHING;

-- What a dump's restore does.
SET row_security = off;
INSERT INTO regions VALUES (9, 'far');
RESET row_security;
CREATE ROLE @stranger;
REVOKE USAGE ON SCHEMA ${case} FROM PUBLIC;
oracle: GRANT CREATE ON SCHEMA ${case} TO @stranger;
ALTER TABLE boxes OWNER TO @stranger;
ALTER TABLE boxes ADD PRIMARY KEY (id);
SELECT tableowner, (SELECT count(*) FROM boxes) FROM pg_tables WHERE (schemaname, tablename) = (current_schema, 'boxes');
