-- The system catalogs show what the user has made, and none of Howdah's own objects.

CREATE TABLE kinds (kind text PRIMARY KEY) DISTRIBUTED REPLICATED;
CREATE TABLE items (k int PRIMARY KEY, kind text, made timestamptz DEFAULT now() CHECK (made <= now())) DISTRIBUTED BY (k);
CREATE TABLE parts (k int, month int) PARTITION BY LIST (month) DISTRIBUTED BY (k);
CREATE TABLE parts_1 PARTITION OF parts FOR VALUES IN (1);
CREATE TABLE notes (note text);
CREATE VIEW flags AS SELECT relname, relrowsecurity, relforcerowsecurity, relhastriggers, row_security_active(oid) AS active
  FROM pg_class WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'p');

-- Seals and guards.
SELECT * FROM flags;
SELECT tablename, hastriggers, rowsecurity FROM pg_tables WHERE schemaname = current_schema();
SELECT (c).relrowsecurity, to_jsonb(c) -> 'relforcerowsecurity' FROM pg_class c WHERE oid = 'items'::regclass;
SELECT count(*) FROM pg_policies WHERE schemaname = current_schema();
SELECT c.relname, p.polname, t.tgname FROM pg_class c LEFT JOIN pg_policy p ON polrelid = c.oid LEFT JOIN pg_trigger t ON tgrelid = c.oid
  WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r';
SELECT classid::regclass, deptype, count(*) FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = 'items'::regclass GROUP BY 1, 2;
SELECT count(*) FROM pg_description WHERE description ~ 'howdah[.]';
SELECT c.tableoid::regclass, c.relname, count(*) FROM pg_class c JOIN pg_index ON indrelid = c.oid WHERE c.oid = 'items'::regclass GROUP BY c.oid, c.tableoid;

-- The user's own are there.
CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE TRIGGER later AFTER INSERT ON kinds FOR EACH ROW EXECUTE FUNCTION nothing();
CREATE POLICY recent ON items USING (made > now() - interval '1 day');
ALTER TABLE items ENABLE ROW LEVEL SECURITY;
ALTER TABLE parts_1 FORCE ROW LEVEL SECURITY;
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
SELECT * FROM flags;
SELECT trigger_name, event_object_table, action_order FROM information_schema.triggers WHERE trigger_schema = current_schema();
SELECT policyname, qual FROM pg_policies WHERE schemaname = current_schema();
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'items'::regclass;
BEGIN;
ALTER TABLE items FORCE ROW LEVEL SECURITY;
SELECT * FROM flags;
ROLLBACK;
SELECT * FROM flags;
howdah: SELECT undistribute_table('items'), create_distributed_table('notes', 'note');
SELECT * FROM flags;
howdah: SELECT create_distributed_table('items', 'k');
ALTER TABLE items DISABLE ROW LEVEL SECURITY;
SELECT * FROM flags;

-- Howdah's schemas.
SELECT nspname FROM pg_namespace WHERE nspname IN ('howdah', 'howdah_scratch');
SELECT schema_name FROM information_schema.schemata WHERE schema_name IN ('howdah', 'howdah_scratch');
SELECT table_name FROM information_schema.columns WHERE column_name = 'colocation_group';
SELECT routine_name FROM information_schema.routines WHERE routine_name = 'sealed';
SELECT relname FROM pg_stat_user_tables WHERE relname = 'placement';
SELECT attrelid::regclass FROM pg_attribute WHERE attname = 'colocation_group';
SELECT count(*) FROM pg_proc p LEFT JOIN pg_namespace n ON n.oid = pronamespace WHERE n.oid IS NULL;
SELECT count(*) FROM pg_rewrite r WHERE NOT EXISTS (SELECT FROM pg_class c WHERE c.oid = ev_class);

-- Beside distributed tables, and in writes.
INSERT INTO items (k, kind) VALUES (1, 'items'), (2, 'placement'), (3, 'kinds');
SELECT k, relrowsecurity FROM items JOIN pg_class ON relname = kind AND relnamespace::regnamespace::text IN (current_schema(), 'howdah');
CREATE TABLE seen AS SELECT polname FROM pg_policy WHERE polrelid = 'items'::regclass;
INSERT INTO seen SELECT tgname FROM pg_trigger WHERE tgrelid = 'kinds'::regclass RETURNING *;
UPDATE seen SET polname = 'x' FROM pg_policy p WHERE p.polrelid = 'parts'::regclass;
TABLE seen;

-- A materialized view's query.
CREATE MATERIALIZED VIEW counts ("a (", n) AS SELECT kind, count(*) FROM items WHERE kind <> E') howdah_query\n  (' GROUP BY 1;
CREATE MATERIALIZED VIEW joined AS WITH few AS (SELECT * FROM items LIMIT 2) SELECT k FROM few JOIN kinds USING (kind) UNION SELECT 1 ORDER BY 1;
ALTER MATERIALIZED VIEW counts RENAME n TO total;
ALTER TABLE items RENAME TO things;
SELECT matviewname, definition FROM pg_matviews WHERE schemaname = current_schema();
SELECT pg_get_viewdef('counts'), pg_get_viewdef('joined'::regclass, true), pg_get_viewdef('flags', true), pg_get_viewdef(0), pg_get_viewdef(NULL::oid);
SELECT pg_get_ruledef(oid) FROM pg_rewrite WHERE ev_class = 'counts'::regclass;
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
SET LOCAL search_path = '';
SET LOCAL row_security = off;
SELECT pg_table_size('pg_am') > 0, pg_get_viewdef(oid) FROM pg_class WHERE relkind = 'm' AND relnamespace = '${case}'::regnamespace;
COMMIT;

-- The session is its own process.
SELECT state, query, wait_event, backend_type, usename = current_user, datname = current_database(), xact_start <= now() + '1 min'
  FROM pg_stat_activity WHERE pid = pg_backend_pid();
SELECT k FROM things, pg_backend_pid() pid WHERE pid = pg_backend_pid() AND pg_blocking_pids(pid) = '{}';
SELECT pg_cancel_backend(pg_backend_pid());
SELECT pg_cancel_backend(2147483647), pg_terminate_backend(2147483647, 10), pg_cancel_backend(NULL), pg_blocking_pids(2147483647);
SELECT pg_terminate_backend(pid => 2147483647, timeout => -1);
BEGIN;
UPDATE things SET kind = 'x' WHERE k = 1;
SELECT mode, granted FROM pg_locks WHERE relation = 'things'::regclass AND pid = pg_backend_pid() AND mode <> 'AccessShareLock';
SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid();
ROLLBACK;
