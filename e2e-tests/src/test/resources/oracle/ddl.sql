-- DDL leaves the rows that one PostgreSQL would have.
CREATE TABLE items (shop int, n int, PRIMARY KEY (shop, n)) DISTRIBUTED BY (shop);
INSERT INTO items SELECT g % 10, g FROM generate_series(1, 200) g;
CREATE TABLE config (value int);
INSERT INTO config VALUES (42);
CREATE FUNCTION configured() RETURNS int LANGUAGE sql STABLE AS 'SELECT value FROM config';
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'fired'; END $$;
CREATE TRIGGER refuse BEFORE UPDATE ON items FOR EACH ROW EXECUTE FUNCTION refuse();
CREATE SEQUENCE tickets START 1000;
CREATE DOMAIN stamp AS timestamptz DEFAULT now();

BEGIN;
ALTER TABLE items ADD COLUMN created timestamptz NOT NULL DEFAULT now() CHECK (created IS NOT NULL), ADD touched stamp,
  ADD level int CONSTRAINT d DEFAULT CASE WHEN configured() IS NOT NULL THEN configured() ELSE NULL END NOT NULL;
SELECT count(*) FROM items WHERE created = now() AND touched = now() AND level = 42;
COMMIT;
ALTER TABLE config ADD COLUMN copy int DEFAULT configured();
ALTER TABLE items ADD id bigserial, ADD UNIQUE (shop, id);
ALTER TABLE items ADD ident int GENERATED ALWAYS AS IDENTITY (START 5), ADD ticket int CONSTRAINT ticketed NOT NULL DEFAULT nextval('tickets');
ALTER TABLE items ADD token uuid DEFAULT gen_random_uuid(), ADD state text DEFAULT 'old', ALTER state SET DEFAULT 'new';
ALTER TABLE items ADD COLUMN IF NOT EXISTS id serial;
INSERT INTO items (shop, n) VALUES (1, 1000) RETURNING id, ident, ticket, state, level;
SELECT count(DISTINCT id), max(id), count(DISTINCT ident), max(ident), count(DISTINCT ticket), max(ticket), count(DISTINCT token),
  count(*) FILTER (WHERE state = 'old') FROM items;
INSERT INTO items (shop, n, ticket) VALUES (1, 1001, NULL);
UPDATE items SET state = 'x';
INSERT INTO items (shop, n, ident) VALUES (1, 1001, 1);
UPDATE items SET ident = 1;
ALTER TABLE items DROP CONSTRAINT ticketed;
DROP TRIGGER refuse ON items;

-- Types and sequences.
ALTER TABLE items ALTER shop TYPE bigint USING shop::bigint, ALTER ident TYPE smallint, ALTER state TYPE varchar(5) USING upper(state);
-- stats: workers == 1
SELECT count(*), min(state) FROM items WHERE shop = 3;
-- refuse: 0A000
ALTER TABLE items ALTER shop TYPE text;
-- refuse: 0A000
ALTER TABLE items ALTER shop TYPE bigint USING shop + 1;
-- refuse: 0A000
ALTER TABLE items ALTER created TYPE timestamptz USING now();
ALTER SEQUENCE tickets RESTART 7 MAXVALUE 5000 OWNED BY items.ticket;
ALTER SEQUENCE tickets RENAME TO stubs;
ALTER TABLE items ALTER ident SET MAXVALUE 900 RESTART WITH 800;
INSERT INTO items (shop, n) VALUES (2, 1002) RETURNING ticket, ident;
TRUNCATE items RESTART IDENTITY;
INSERT INTO items (shop, n) VALUES (1, 1), (2, 2), (3, 3) RETURNING id, ident, ticket;
ALTER TABLE items DROP COLUMN ticket;
CREATE SEQUENCE stubs;

-- Temporary objects stay on the catalog, also beside permanent ones of the same name.
CREATE TABLE shadowed (id int) DISTRIBUTED BY (id);
INSERT INTO shadowed SELECT generate_series(1, 10);
CREATE TEMP TABLE shadowed AS SELECT * FROM shadowed WHERE id < 4;
CREATE INDEX ON shadowed (id);
ALTER TABLE shadowed ADD note text;
CREATE VIEW over_temporary AS TABLE shadowed;
SELECT count(*) FROM over_temporary;
ANALYZE shadowed, items;
VACUUM shadowed, items;
TRUNCATE shadowed;
-- refuse: 0A000
CREATE TABLE alike (LIKE shadowed);
CREATE TABLE spare (id int);
DROP TABLE shadowed, spare CASCADE;
SELECT * FROM shadowed ORDER BY 1;
CREATE TABLE spare (id int);

-- Maintenance.
ANALYZE items (shop);
VACUUM (FULL, ANALYZE) items;
CREATE UNIQUE INDEX CONCURRENTLY one_each ON items (shop, n, id);
CREATE INDEX CONCURRENTLY IF NOT EXISTS one_each ON items (n);
CREATE INDEX CONCURRENTLY one_each ON items (n);
CREATE INDEX CONCURRENTLY ON config (value);
REINDEX INDEX CONCURRENTLY one_each;
REINDEX TABLE items;
CLUSTER items USING one_each;
DROP INDEX CONCURRENTLY one_each;
DROP INDEX CONCURRENTLY one_each;
DROP INDEX config_value_idx;
INSERT INTO items (shop, n) VALUES (3, 4);
-- A build that fails on one worker leaves nothing for IF NOT EXISTS to find.
-- refuse: 23505
CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS one_each ON items (shop);
DELETE FROM items WHERE n = 4;
CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS one_each ON items (shop);
INSERT INTO items (shop, n) VALUES (3, 4);
BEGIN;
VACUUM items;
ROLLBACK;
BEGIN READ ONLY;
ALTER TABLE items ADD COLUMN no int;
ROLLBACK;

LOCK items;
1: BEGIN;
1: LOCK items IN SHARE MODE;
2: SELECT count(*) FROM items;
2&: DELETE FROM items WHERE shop = 1;
1: COMMIT;
2<: ;
-- DDL on different tables does not wait.
1: BEGIN;
1: CREATE TABLE mine (id int) DISTRIBUTED BY (id);
2: CREATE TABLE yours (id int) DISTRIBUTED BY (id);
1: COMMIT;

-- refuse: 0A000
ALTER TABLE U&"it\0065ms" ADD position serial;
-- DDL that reaches a key from afar.
CREATE TYPE pair AS (a int, b int);
CREATE TABLE pairs OF pair DISTRIBUTED BY (a);
-- refuse: 0A000
ALTER TYPE pair DROP ATTRIBUTE a CASCADE;
-- refuse: 0A000
ALTER TYPE pair ALTER ATTRIBUTE a TYPE text CASCADE;

CREATE TABEL typo (id int);
CREATE ROLE intruder;
ALTER TABLE nothing ADD id int;
ALTER TABLE IF EXISTS nothing ADD id int;
ALTER TABLE items ADD;
TRUNCATE;
LOCK;
CREATE TABLE broken AS SELECT (;
CREATE INDEX CONCURRENTLY ON items (nothing);
-- refuse: 0A000
ALTER ROLE CURRENT_USER SET work_mem = '1GB';
-- refuse: 0A000
CREATE PUBLICATION changes;
