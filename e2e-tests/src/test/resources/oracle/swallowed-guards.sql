-- No handler can swallow the error of one of Howdah's guards.
CREATE TABLE items (org bigint, id int, note text, PRIMARY KEY (org, id)) DISTRIBUTED BY (org);
CREATE TABLE units (unit text) DISTRIBUTED REPLICATED;
CREATE TABLE trail (id int);
INSERT INTO items SELECT 1 + g % 8, g FROM generate_series(1, 80) g;

-- On the catalog, which runs an operator's function by itself.
CREATE FUNCTION item_count(int) RETURNS bigint LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN (SELECT count(*) FROM items); EXCEPTION WHEN OTHERS OR assert_failure THEN RETURN 0; END $$;
CREATE OPERATOR @@@ (RIGHTARG = int, FUNCTION = item_count);
CREATE FUNCTION run(code text) RETURNS void LANGUAGE plpgsql AS $$ BEGIN EXECUTE format('DO %L', code); END $$;
CREATE OPERATOR ### (RIGHTARG = text, FUNCTION = run);
-- Howdah steps through the function of an operator only if that has no namesake.
CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = int4pl);
CREATE OPERATOR @@@ (LEFTARG = int, RIGHTARG = int, FUNCTION = int4pl);
-- refuse: 0A000
SELECT @@@ 0;
-- refuse: 0A000
SELECT id, @@@ 0 FROM items ORDER BY id;
-- refuse: 0A000
SELECT CASE WHEN g = 5000 THEN @@@ 0 END FROM generate_series(1, 5000) g;
-- refuse: 0A000
INSERT INTO trail SELECT @@@ 0;
-- refuse: 0A000
CREATE TABLE counted AS SELECT @@@ 0;
-- refuse: 0A000
SELECT ### $$ BEGIN UPDATE items SET note = 'lost'; EXCEPTION WHEN OTHERS THEN RAISE WARNING 'skipped'; END $$;
-- refuse: 0A000
SELECT ### $$ BEGIN TRUNCATE items; EXCEPTION WHEN OTHERS OR assert_failure THEN NULL; END $$;
-- refuse: 0A000
SELECT ### $$ BEGIN DELETE FROM items; EXCEPTION WHEN OTHERS OR assert_failure THEN RAISE division_by_zero; END $$;
-- refuse: 0A000
SELECT ### $$ BEGIN LOOP BEGIN DELETE FROM items; EXIT; EXCEPTION WHEN OTHERS THEN NULL; END; END LOOP; END $$;
BEGIN;
INSERT INTO trail VALUES (-1);
SAVEPOINT before;
DECLARE counts CURSOR FOR SELECT @@@ 0;
-- refuse: 0A000
FETCH counts;
ROLLBACK TO before;
COMMIT;
DELETE FROM trail RETURNING id;

-- On a worker.
CREATE FUNCTION keep_trail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO trail VALUES (NEW.id); RETURN NULL; EXCEPTION WHEN OTHERS OR assert_failure THEN RETURN NULL; END $$;
howdah: SELECT declare_shard_local('keep_trail()');
CREATE TRIGGER keep_trail BEFORE INSERT OR UPDATE ON items FOR EACH ROW EXECUTE FUNCTION keep_trail();
-- refuse: 0A000
UPDATE items SET note = 'lost' WHERE org = 1;
-- refuse: 0A000
UPDATE items SET note = 'lost' RETURNING id;
-- refuse: 0A000
INSERT INTO items SELECT id, id + 100, 'lost' FROM items;
DROP TRIGGER keep_trail ON items;

CREATE CONSTRAINT TRIGGER keep_trail AFTER UPDATE ON items INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION keep_trail();
-- refuse: 0A000
UPDATE items SET note = 'lost' WHERE org = 1;
-- refuse: 0A000
UPDATE items SET note = 'lost';
DROP TRIGGER keep_trail ON items;

CREATE FUNCTION add_unit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO units VALUES ('kg'); RETURN NULL; EXCEPTION WHEN feature_not_supported OR assert_failure THEN RETURN NULL; END $$;
howdah: SELECT declare_shard_local('add_unit()');
CREATE TRIGGER add_unit BEFORE UPDATE ON items FOR EACH ROW EXECUTE FUNCTION add_unit();
-- refuse: 0A000
UPDATE items SET note = 'lost' WHERE org = 1;
DROP TRIGGER add_unit ON items;

CREATE FUNCTION scatter() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO items SELECT generate_series(100, 130), 0; RETURN NULL; EXCEPTION WHEN OTHERS OR assert_failure THEN RETURN NULL; END $$;
howdah: SELECT declare_shard_local('scatter()');
CREATE TRIGGER scatter AFTER UPDATE ON items FOR EACH ROW EXECUTE FUNCTION scatter();
-- refuse: 0A000
UPDATE items SET note = 'lost' WHERE org = 2 AND id = 1;
DROP TRIGGER scatter ON items;

CREATE FUNCTION trail_count() RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT count(*) FROM trail); EXCEPTION WHEN OTHERS OR assert_failure THEN RETURN 0; END $$;
howdah: SELECT declare_shard_local('trail_count()');
-- refuse: 0A000
SELECT id, trail_count() FROM items;
-- refuse: 0A000
SELECT id, trail_count() FROM items WHERE org = 1;

SELECT count(*), count(note) FROM items;

-- The user's own errors can still be caught.
DO $$ BEGIN ASSERT false; EXCEPTION WHEN assert_failure THEN INSERT INTO trail VALUES (1); END $$;
DO $$ BEGIN RAISE feature_not_supported; EXCEPTION WHEN OTHERS THEN INSERT INTO trail VALUES (2); END $$;
SELECT id FROM trail ORDER BY id;
