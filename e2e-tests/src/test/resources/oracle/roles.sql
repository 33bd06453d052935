-- Roles, their members, and what they own.
CREATE ROLE @owner;
CREATE USER @app WITH NOSUPERUSER INHERIT NOCREATEROLE CONNECTION LIMIT 20 VALID UNTIL '2100-01-01' PASSWORD 'first';
CREATE ROLE @readers NOINHERIT;
CREATE ROLE @analyst IN ROLE @readers;
CREATE ROLE @manager CREATEROLE;
CREATE ROLE @app;
CREATE ROLE @bad LOGIN NOLOGIN;
CREATE ROLE @bad CONNECTION LIMIT -2;
CREATE ROLE @bad VALID UNTIL 'never';
CREATE ROLE @bad IN ROLE @nobody;
CREATE ROLE @bad SUPERUSER;
CREATE ROLE @bad BYPASSRLS;
ALTER ROLE @app REPLICATION;
ALTER ROLE @nobody LOGIN;
GRANT pg_read_all_data TO @app;
GRANT @analyst TO @readers;
GRANT @readers TO @app GRANTED BY @nobody;
SELECT rolname, rolinherit, rolcreaterole, rolcanlogin, rolconnlimit, rolvaliduntil FROM pg_roles WHERE rolname ^@ '${case}';
SELECT member::regrole FROM pg_auth_members WHERE roleid = '@readers'::regrole AND member::regrole::text ^@ '${case}';
ALTER ROLE @app SET work_mem = '5000';
ALTER ROLE @app SET lock_timeout TO '7s';
ALTER ROLE @app RESET lock_timeout;
ALTER ROLE @app SET no_such_setting = 1;
GRANT USAGE ON SCHEMA ${case} TO PUBLIC;
GRANT CREATE ON SCHEMA ${case} TO @owner;
@app: SELECT current_user, session_user, current_setting('work_mem'), current_setting('lock_timeout');
@app: SET work_mem = '6MB';
@app: RESET work_mem;
@app: SHOW work_mem;

-- Nobody becomes more than they are.
@app: SET ROLE @owner;
@app: SELECT set_config('role', '@owner', false);
@app: SET SESSION AUTHORIZATION @owner;
@app: CREATE ROLE @bad;
@app: GRANT @owner TO @app;
@app: ALTER ROLE @app CREATEROLE;
@app: ALTER ROLE @app CONNECTION LIMIT 100;
@app: ALTER ROLE @analyst PASSWORD 'stolen';
@app: ALTER ROLE @analyst SET work_mem = '1MB';
@app: DROP ROLE @analyst;
@app: DROP OWNED BY @owner;
@app: CREATE TABLE mine (k int);
@app: ALTER ROLE CURRENT_USER SET work_mem = '2MB';
-- refuse: 42501
@app: SET ROLE howdah_user;
-- refuse: 42501
SET ROLE howdah_system;
-- refuse: 42501
GRANT howdah_system TO @app;
-- refuse: 42501
GRANT howdah_user TO @app;
-- refuse: 42501
GRANT @app TO howdah_roles;
-- refuse: 42501
ALTER ROLE howdah_system PASSWORD 'known';
-- refuse: 42939
CREATE ROLE howdah_other;

-- One with CREATEROLE manages those that it makes.
@manager: CREATE ROLE @clerk;
@manager: ALTER ROLE @clerk CONNECTION LIMIT 3;
@manager: ALTER ROLE @app NOLOGIN;
@manager: SET ROLE @clerk;
@manager: GRANT @clerk TO @app WITH INHERIT FALSE;
@app: SET ROLE @clerk;
@app: SELECT current_user, session_user;
@app: RESET ROLE;
@manager: ALTER ROLE @clerk RENAME TO @teller;
@manager: REVOKE @teller FROM @app;
@app: SET ROLE @teller;
@manager: DROP ROLE @teller;
DROP ROLE IF EXISTS @teller;
DROP ROLE @teller;

-- An owner changes the schema, and places its tables.
@owner: CREATE TABLE orders (shop int, id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, total int) DISTRIBUTED BY (shop);
@owner: CREATE TABLE later (shop int, code text UNIQUE);
@owner: INSERT INTO later SELECT g, g FROM generate_series(1, 3000) g;
howdah: SELECT create_distributed_table('later', 'shop');
@owner: INSERT INTO orders (shop, total) SELECT g % 9, g FROM generate_series(1, 30) g;
@owner: ALTER TABLE orders ADD note text DEFAULT 'x', ADD FOREIGN KEY (note) REFERENCES later (code) NOT VALID;
@owner: ALTER TABLE orders VALIDATE CONSTRAINT orders_note_fkey;
@owner: ALTER TABLE orders DROP note;
@owner: ALTER DEFAULT PRIVILEGES IN SCHEMA ${case} GRANT SELECT ON TABLES TO @readers;
@owner: CREATE TABLE items (shop int, name text) DISTRIBUTED BY (shop);
@owner: INSERT INTO items VALUES (1, 'a'), (2, 'b'), (3, 'c');
@analyst: SELECT * FROM items;
@analyst: SELECT * FROM orders;
@analyst: DROP TABLE items;
@analyst: ALTER TABLE items ADD x int;
@analyst: CREATE INDEX ON items (name);
@analyst: TRUNCATE items;
-- refuse: 42501
@analyst: SELECT undistribute_table('items');
@owner: GRANT TRUNCATE ON later TO @analyst;
@analyst: TRUNCATE later;
@owner: INSERT INTO later VALUES (7, '1');

-- All of it is undone with its transaction.
BEGIN;
CREATE ROLE @brief;
GRANT SELECT ON orders TO @brief;
SET LOCAL ROLE @brief;
SELECT current_user, count(*) FROM orders;
SELECT count(*) FROM items;
ROLLBACK;
SELECT current_user = session_user, to_regrole('@brief');
SET ROLE @analyst;
SELECT current_user, count(*) FROM items;
SELECT count(*) FROM orders;
CREATE ROLE @bad;
RESET ROLE;
SELECT count(*) FROM orders;
DO $$ BEGIN IF to_regrole('@heir') IS NULL THEN CREATE ROLE @heir; END IF; END $$;

-- What a role owns can be given away, or dropped.
DROP ROLE @owner;
oracle: GRANT CREATE ON SCHEMA ${case} TO @heir;
ALTER TABLE orders OWNER TO @heir;
oracle: REVOKE CREATE ON SCHEMA ${case} FROM @heir;
@heir: CREATE TABLE mine (k int);
@heir: INSERT INTO orders OVERRIDING SYSTEM VALUE VALUES (5, 1, 1);
@heir: INSERT INTO orders (shop, total) VALUES (5, 1) RETURNING *;
@owner: SELECT count(*) FROM orders;
oracle: GRANT CREATE ON SCHEMA ${case} TO @heir;
REASSIGN OWNED BY @owner TO @heir;
SELECT tablename, tableowner FROM pg_tables WHERE schemaname = current_schema;
@heir: INSERT INTO later VALUES (8, '1');
DROP OWNED BY @owner;
DROP OWNED BY @heir;
SELECT tablename FROM pg_tables WHERE schemaname = current_schema;
