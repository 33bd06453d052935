-- A tenant's policy, or a function that names the tenant, keeps a statement to one worker.
CREATE ROLE @owner;
CREATE ROLE @app;
CREATE ROLE @auditor;
GRANT ALL ON SCHEMA ${case} TO PUBLIC;
@owner: CREATE TABLE files (org bigint, id int, name text, PRIMARY KEY (org, id)) DISTRIBUTED BY (org);
@owner: CREATE TABLE orgs (org int PRIMARY KEY, name text) DISTRIBUTED BY (org);
@owner: CREATE TABLE labels (id int, label text);
@owner: INSERT INTO files SELECT g % 8, g, 'f' || g FROM generate_series(1, 80) g;
@owner: INSERT INTO orgs SELECT g, 'o' || g FROM generate_series(0, 7) g;
@owner: INSERT INTO labels SELECT g, 'l' || g FROM generate_series(1, 20) g;
@owner: GRANT ALL ON files, orgs, labels TO PUBLIC;
@owner: CREATE FUNCTION tenant() RETURNS bigint LANGUAGE sql STABLE RETURN current_setting('app.org')::bigint;
@owner: CREATE FUNCTION tenant_or_null() RETURNS int LANGUAGE plpgsql STABLE AS $$
BEGIN RETURN current_setting('app.org')::int; EXCEPTION WHEN OTHERS THEN RETURN NULL; END $$;
@owner: CREATE VIEW mine AS SELECT * FROM files WHERE org = tenant() WITH CHECK OPTION;
@owner: GRANT ALL ON mine TO @app;

-- Functions, with no setting and then with one.
@app: SELECT count(*) FROM files WHERE org = tenant_or_null();
@app: SET app.org = '5';
-- stats: workers == 1, tasks == 1
@app: SELECT count(*), min(org) FROM files WHERE org = tenant();
-- stats: workers == 1, tasks == 1
@app: SELECT count(*), min(o.name) FROM files JOIN orgs o USING (org) WHERE org = (SELECT tenant_or_null());
-- stats: workers == 1, tasks == 1
@app: SELECT count(*), min(org) FROM mine;
-- stats: workers == 1, tasks == 1
@app: INSERT INTO files VALUES (tenant(), 100, 'new');
-- stats: workers == 1, tasks == 1
@app: UPDATE files SET name = name || '!' WHERE org = tenant();
-- stats: workers == 1
@app: DELETE FROM mine WHERE id = 100;
@app: INSERT INTO mine VALUES (6, 101, 'not mine');
@app: SET app.org = '6';
-- stats: workers == 1, tasks == 1
@app: SELECT count(*), min(org) FROM files WHERE org = tenant();
@app: SELECT count(*) FROM files, tenant() t, now() WITH ORDINALITY, ROWS FROM (tenant(), current_setting('app.org')) r (a, b) WHERE org = t;
@owner: CREATE FUNCTION tagged(text) RETURNS text LANGUAGE sql STABLE RETURN $1 || current_setting('app.org');
@app: SELECT upper(tagged('é' COLLATE "C")) FROM orgs;
@app: SET app.org = 'none';
@app: SELECT count(*) FROM files WHERE org = tenant();
@app: SELECT count(*) FROM files WHERE CASE WHEN id < 0 THEN org = tenant() END;

-- A policy, whose plan serves every tenant.
@owner: ALTER TABLE files ENABLE ROW LEVEL SECURITY;
@owner: CREATE POLICY own ON files TO @app, @auditor USING (org = current_setting('app.org')::bigint);
@auditor: SELECT count(*) FROM files;
@auditor: SELECT count(*) FROM files WHERE false;
@app: SELECT count(*) FROM files;
@app: SET app.org = '1';
-- stats: workers == 1, tasks == 1
@app: SELECT count(*), min(org) FROM files;
@app: SET app.org = ' 2';
-- stats: workers == 1, tasks == 1
@app: SELECT count(*), min(org) FROM files;
@app: BEGIN;
@app: SELECT set_config('app.org', '3', true);
-- stats: workers == 1, tasks == 1
@app: SELECT count(*), min(org) FROM files;
@app: SAVEPOINT s;
@app: SET LOCAL app.org = '4';
-- stats: workers == 1, tasks == 1
@app: SELECT count(*), min(org) FROM files;
@app: ROLLBACK TO s;
-- stats: workers == 1, tasks == 1
@app: UPDATE files SET name = 'three';
@app: COMMIT;
-- stats: workers == 1, tasks == 1
@app: SELECT o.name, count(*) FROM files JOIN orgs o USING (org) GROUP BY 1;
@app: SELECT label, name FROM labels JOIN files USING (id);
@app: SELECT o.name, count(id) FROM orgs o LEFT JOIN files USING (org) GROUP BY 1;
@app: SELECT org FROM orgs o WHERE NOT EXISTS (SELECT FROM files WHERE org = o.org);
@app: SELECT count(*) FROM files WHERE org = 5;
-- stats: workers == 1, tasks == 1
@app: SELECT id FROM files ORDER BY id LIMIT 2 FOR UPDATE;
-- stats: workers == 1, tasks == 1
@app: INSERT INTO files SELECT org, id + 100, name FROM files;
-- stats: workers == 1, tasks == 1
@app: DELETE FROM files WHERE id > 100;
@app: MERGE INTO files f USING (VALUES (2, 2), (5, 5)) v (org, id) ON (f.org, f.id) = (v.org, v.id) WHEN MATCHED THEN UPDATE SET name = 'merged';
-- stats: workers == 1
@app: MERGE INTO files f USING orgs o ON f.org = o.org WHEN MATCHED AND id = 10 THEN UPDATE SET name = o.name;
@app: INSERT INTO files VALUES (5, 200, 'not mine');
@app: UPDATE files SET org = 5, id = id + 300;

-- The owner is exempt until row security is forced, and a view has its owner's policies.
@owner: SET app.org = '7';
@owner: SELECT org, count(*), max(name) FROM files GROUP BY 1;
@owner: CREATE VIEW every AS SELECT * FROM files;
@owner: CREATE VIEW invoked WITH (security_invoker) AS SELECT * FROM files;
@owner: GRANT SELECT ON every, invoked TO @app;
@app: SELECT count(*) FROM every;
-- stats: workers == 1, tasks == 1
@app: SELECT count(*) FROM invoked;
@owner: ALTER TABLE files FORCE ROW LEVEL SECURITY;
@owner: CREATE POLICY next ON files TO @owner USING (org::text = (tenant() + 1)::text);
-- stats: workers == 1
@app: SELECT count(*), min(org) FROM every;
-- A new column's values reach every tenant's rows.
@owner: SET app.org = '2';
@owner: ALTER TABLE files ADD COLUMN number serial;
@owner: SELECT count(*) FROM files;
@owner: ALTER TABLE files NO FORCE ROW LEVEL SECURITY;
@owner: SELECT count(DISTINCT number), min(number) FROM files;
@owner: ALTER TABLE files DROP COLUMN number;

-- Permissive policies widen, for their own roles and commands. Restrictive ones narrow.
@owner: CREATE POLICY audit ON files FOR SELECT TO @auditor USING (true);
@auditor: SET app.org = '4';
@auditor: SELECT count(*) FROM files;
-- stats: workers == 1
@auditor: UPDATE files SET name = 'four';
@owner: CREATE POLICY purge ON files FOR DELETE TO @app USING (id > 75);
@app: DELETE FROM files;
@owner: CREATE POLICY support ON files FOR SELECT USING (current_setting('app.support', true) = 'on');
-- stats: workers == 1, tasks == 1
@app: SELECT count(*) FROM files;
@app: SET app.support = 'on';
@app: SELECT count(*) FROM files;
@owner: CREATE POLICY listed ON files AS RESTRICTIVE TO @auditor USING (org = ANY (string_to_array(current_setting('app.orgs'), ',')::bigint[]));
@auditor: SET app.orgs = '6';
-- stats: workers == 1, tasks == 1
@auditor: SELECT org, count(*) FROM files GROUP BY 1;
@auditor: SET app.orgs = '0,1,3,5,6,7';
@auditor: SELECT org, count(*) FROM files GROUP BY 1;
@owner: DROP POLICY support ON files;
-- A key update that reads no column finds rows that its role cannot select.
@owner: CREATE POLICY adopt ON files FOR UPDATE TO @app USING (id IN (4, 5));
@app: SET app.org = '9';
@app: UPDATE files SET org = 9;
@app: SELECT id FROM files;
@owner: DROP POLICY adopt ON files;
@app: SET app.org = '2';

-- Other ways to write it.
@owner: ALTER POLICY own ON files USING (org = (SELECT tenant_or_null()) AND id > 0);
-- stats: workers == 1, tasks == 1
@app: SELECT count(*), min(org) FROM files;
@owner: ALTER POLICY own ON files USING (NULLIF(current_setting('app.org', true), '')::int = org);
-- stats: workers == 1, tasks == 1
@app: SELECT count(*), min(org) FROM files;
@app: RESET app.org;
-- stats: workers == 1, tasks == 1
@app: SELECT count(*), min(org) FROM files;
@owner: CREATE TABLE inbox (reader text, note text) DISTRIBUTED BY (reader);
@owner: INSERT INTO inbox VALUES ('@app', 'a'), ('@auditor', 'b'), ('nobody', 'c');
@owner: ALTER TABLE inbox ENABLE ROW LEVEL SECURITY;
@owner: CREATE POLICY own ON inbox USING (reader = current_user);
@owner: GRANT SELECT ON inbox TO PUBLIC;
-- stats: workers == 1, tasks == 1
@app: SELECT note FROM inbox;
-- stats: workers == 1, tasks == 1
@auditor: SELECT note FROM inbox;

-- The setting or the policy may change after the statement has been planned.
@app: SET app.org = '1';
@app: BEGIN;
@app: DECLARE c CURSOR FOR SELECT org, id FROM files ORDER BY id;
@app: FETCH 2 FROM c;
@app: COMMIT;
@owner: CREATE FUNCTION count_for(o int) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN PERFORM set_config('app.org', o::text, true); RETURN (SELECT sum(id) FROM files); END $$;
@app: SELECT count_for(g) FROM generate_series(0, 7) g;
@app: BEGIN ISOLATION LEVEL REPEATABLE READ;
@app: SELECT 1;
@owner: ALTER POLICY own ON files USING (id > 0);
@app: SELECT count(*) FROM files;
@app: COMMIT;
@owner: SELECT org, count(*), max(name) FROM files GROUP BY 1;
