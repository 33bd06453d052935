-- A foreign table has privileges as any other, and is read with the user mapping of the role whose rights apply.
-- include: segments.fixture
CREATE ROLE @owner;
CREATE ROLE @app;
CREATE ROLE @guest;
GRANT USAGE ON SCHEMA ${case} TO PUBLIC;
howdah: CREATE USER MAPPING FOR @app SERVER ${case}_east OPTIONS (${login});
howdah: CREATE USER MAPPING FOR @app SERVER ${case}_west OPTIONS (${login});
howdah: CREATE USER MAPPING FOR @owner SERVER ${case}_east OPTIONS (${login});
howdah: CREATE USER MAPPING FOR @owner SERVER ${case}_west OPTIONS (${login});
-- refuse: 42710
CREATE USER MAPPING FOR @app SERVER ${case}_east;
-- refuse: 42704
ALTER USER MAPPING FOR @guest SERVER ${case}_east OPTIONS (user 'nobody');
howdah: DROP USER MAPPING IF EXISTS FOR nobody SERVER ${case}_east;

-- Privileges.
@app: SELECT count(*) FROM sales;
GRANT SELECT (id, shop) ON sales TO @app;
@app: SELECT shop, count(*), max(id) FROM sales GROUP BY shop;
@app: SELECT id FROM sales WHERE amount > 10;
@app: SELECT s FROM sales s WHERE id = 1;
GRANT SELECT ON TABLE sales, shops TO @app, @guest;
-- stats: rowsFromSegments == 3
@app: SELECT count(*), sum(amount) FROM sales JOIN shops USING (gp_foreign_server, shop);
REVOKE SELECT ON shops FROM @app;
@app: SELECT count(*), sum(amount) FROM sales JOIN shops USING (gp_foreign_server, shop);
howdah: ALTER FOREIGN TABLE shops OWNER TO @owner;
GRANT CREATE ON SCHEMA ${case} TO @owner;
oracle: ALTER TABLE shops OWNER TO @owner;
@owner: SELECT count(*) FROM shops;
@owner: GRANT SELECT (shop) ON shops TO @app;
@app: SELECT max(shop) FROM shops;
@owner: REVOKE ALL ON shops FROM @app;

-- Only the admin token defines anything, whoever owns the table or may use the server.
howdah: GRANT USAGE ON FOREIGN SERVER ${case}_east, ${case}_west TO @owner, PUBLIC WITH GRANT OPTION;
howdah: REVOKE ALL ON FOREIGN SERVER ${case}_east FROM PUBLIC;
howdah: ALTER SERVER ${case}_east OWNER TO @owner;
GRANT USAGE ON FOREIGN SERVER nowhere TO @app;
-- refuse: 42704
GRANT USAGE ON FOREIGN SERVER ${case}_east TO nobody;
-- refuse: 42501
@owner: ALTER USER MAPPING FOR CURRENT_USER SERVER ${case}_east OPTIONS (SET user 'nobody');
-- refuse: 42501
@owner: ALTER SERVER ${case}_east OPTIONS (SET port '1');
-- refuse: 42501
@owner: ALTER FOREIGN TABLE shops OPTIONS (table_name 'sales');
-- refuse: 42501
@owner: IMPORT FOREIGN SCHEMA public FROM SERVER ${case}_east INTO ${case};
-- refuse: 42501
@owner: SELECT * FROM howdah.user_mapping;
-- refuse: 42501
@owner: SELECT * FROM howdah.user_mappings(gen_random_uuid());

-- A role's own mapping comes before PUBLIC's, and no other role's counts.
@guest: SELECT count(*) FROM sales WHERE gp_foreign_server = '${case}_north';
-- refuse: 42704
@guest: SELECT count(*) FROM sales;
howdah: CREATE USER MAPPING FOR @guest SERVER ${case}_north OPTIONS (user 'nobody');
-- refuse: 08001
@guest: SELECT count(*) FROM sales WHERE gp_foreign_server = '${case}_north';
SELECT count(*) FROM sales;
SET ROLE @guest;
-- refuse: 42704
SELECT count(*) FROM sales;
RESET ROLE;

-- A view's tables are read with its owner's mappings, even by a role that may read them itself.
@owner: CREATE VIEW titles AS SELECT shop, title, gp_foreign_server AS server FROM shops;
@owner: CREATE VIEW few WITH (security_barrier) AS SELECT shop, title FROM shops WHERE shop > 3;
@owner: CREATE VIEW own WITH (security_invoker) AS SELECT shop, title FROM shops;
@owner: CREATE FUNCTION shop_count() RETURNS bigint LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN RETURN (SELECT count(*) FROM shops); END $$;
@owner: GRANT SELECT ON titles, few, own TO PUBLIC;
@guest: SELECT * FROM titles;
@guest: SELECT shop_count();
-- refuse: 42704
@guest: SELECT * FROM own;
-- refuse: 42704
@guest: SELECT count(*) FROM titles t JOIN shops s ON s.gp_foreign_server = t.server AND s.shop = t.shop;
@app: SELECT * FROM own;
@app: SELECT server, count(*) FROM titles GROUP BY server;
@app: SELECT title FROM few WHERE 12 / (shop - 3) > 1;
@app: SELECT title, sum(amount) FROM titles t JOIN sales s ON s.gp_foreign_server = t.server AND s.shop = t.shop GROUP BY title;

-- Keys and values are read with the rights of the view that they are in, and a fallback runs with them too.
@owner: CREATE TABLE chosen (shop int) DISTRIBUTED BY (shop);
@owner: INSERT INTO chosen VALUES (1), (12);
@owner: CREATE VIEW joined AS SELECT title FROM shops JOIN chosen USING (shop);
@owner: CREATE VIEW picked AS SELECT title FROM shops WHERE shop IN (TABLE chosen) AND shop < (SELECT max(shop) FROM chosen) AND title ~ 't ';
@owner: GRANT SELECT ON joined, picked TO PUBLIC;
@guest: CREATE FUNCTION pg_temp.shout(text) RETURNS text LANGUAGE sql AS $$ SELECT $1 || '!' $$;
-- stats: rowsFromSegments == 3
@guest: SELECT * FROM joined;
@guest: SELECT * FROM picked;
-- stats: rowsFromSegments == 5
@guest: SELECT pg_temp.shout(title) FROM (TABLE joined UNION ALL TABLE picked) titled;
@app: SELECT count(*) FROM sales WHERE id IN (TABLE chosen);
@app: SELECT count(*) FROM sales JOIN picked ON title = 'east ' || id;
@guest: ANALYZE shops;
@owner: ANALYZE shops;
CREATE ROLE @stranger;
SET ROLE @stranger;
-- returns: [["{}"]]
howdah: SELECT DISTINCT distinct_values FROM howdah.foreign_stats WHERE relation::text IN ('shops', '${case}.shops');
-- refuse: 42501
TABLE howdah.foreign_statistics;
RESET ROLE;
howdah: ALTER USER MAPPING FOR @owner SERVER ${case}_west OPTIONS (SET user 'nobody');
-- refuse: 08001
SELECT * FROM titles;
SELECT * FROM own;

-- A mapping follows its role's new name, holds the role, and goes with what that owns.
CREATE ROLE ${case}_old;
howdah: CREATE USER MAPPING FOR ${case}_old SERVER ${case}_east OPTIONS (${login});
ALTER ROLE ${case}_old RENAME TO ${case}_new;
howdah: REASSIGN OWNED BY ${case}_new TO @app;
-- refuse: 2BP01
DROP ROLE ${case}_new;
BEGIN;
GRANT SELECT ON sales TO ${case}_new;
SET LOCAL ROLE ${case}_new;
SELECT count(*) FROM sales WHERE gp_foreign_server = '${case}_east';
ROLLBACK;
DROP OWNED BY ${case}_new;
-- refuse: 42704
DROP USER MAPPING FOR ${case}_new SERVER ${case}_east;
DROP ROLE ${case}_new;
DROP OWNED BY @owner CASCADE;
SELECT * FROM shops;
howdah: DROP SERVER ${case}_east, ${case}_west, ${case}_north CASCADE;
