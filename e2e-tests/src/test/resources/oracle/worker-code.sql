-- Code on a worker gets what one PostgreSQL would give it, or its statement is refused.
CREATE TABLE posts (blog int, id int, note text, at timestamptz) DISTRIBUTED BY (blog);
INSERT INTO posts SELECT g % 5, g FROM generate_series(1, 20) g;
CREATE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.at := statement_timestamp(); RETURN NEW; END';
CREATE TRIGGER mark BEFORE UPDATE ON posts FOR EACH ROW EXECUTE FUNCTION mark();
UPDATE posts SET id = id RETURNING at = statement_timestamp();
CREATE OR REPLACE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS
  'BEGIN NEW.note := TG_RELID::regclass::text || (SELECT relnatts FROM pg_class WHERE oid = TG_RELID); RETURN NEW; END';
UPDATE posts SET id = id WHERE id = 1 RETURNING note;
CREATE OR REPLACE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.note := TG_RELID; RETURN NEW; END';
UPDATE posts SET id = id;
CREATE FUNCTION xact() RETURNS text LANGUAGE sql RETURN pg_current_xact_id()::text;
CREATE OR REPLACE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.note := xact(); RETURN NEW; END';
UPDATE posts SET id = id;
CREATE VIEW clock AS SELECT now();
CREATE OR REPLACE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.at := (TABLE clock); RETURN NEW; END';
UPDATE posts SET id = id;
CREATE OR REPLACE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'SELECT now()' INTO NEW.at; RETURN NEW; END $$;
howdah: SELECT declare_shard_local('mark()');
UPDATE posts SET id = id;
CREATE OR REPLACE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN SET LOCAL app.seen = 'y'; RETURN NEW; END $$;
BEGIN;
UPDATE posts SET id = id;
SELECT current_setting('app.seen', true);
COMMIT;
SELECT current_setting('app.seen', true);
CREATE OR REPLACE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM set_config('app.last', NEW.id::text, false); RETURN NEW; END $$;
UPDATE posts SET id = id WHERE blog = 1 AND id = 6;
SELECT DISTINCT current_setting('app.last', true) FROM posts;
-- refuse: 0A000
UPDATE posts SET id = id;

-- A setting whose name is computed reaches the code that spells it, even code that comes later.
CREATE FUNCTION put(k text, v text) RETURNS text LANGUAGE sql RETURN set_config('ctx.' || k, v, false);
SELECT put('who', 'bo'), put('blog', '3');
CREATE OR REPLACE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.note := current_setting('ctx.who', true); RETURN NEW; END $$;
UPDATE posts SET id = id WHERE id < 4 RETURNING note;
CREATE POLICY own ON posts USING (blog = current_setting('ctx.blog', true)::int);
ALTER TABLE posts ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
SELECT id FROM posts;
SET row_security = off;
SELECT id FROM posts;
ALTER TABLE posts NO FORCE ROW LEVEL SECURITY;
SELECT count(*) FROM posts;
CREATE MATERIALIZED VIEW counted AS SELECT count(*) FROM posts;
REFRESH MATERIALIZED VIEW counted;
CREATE TABLE copied AS SELECT blog, id FROM posts;
ALTER TABLE copied ADD PRIMARY KEY (blog, id);
CREATE TABLE likes (blog int, id int);
ALTER TABLE likes ADD FOREIGN KEY (blog, id) REFERENCES copied;
PREPARE one AS SELECT id FROM posts WHERE blog = $1;
EXECUTE one(1);
SHOW row_security;
RESET row_security;
CREATE OR REPLACE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.note := current_setting('ctx.' || 'why', true); RETURN NEW; END $$;
UPDATE posts SET id = id;
DROP TRIGGER mark ON posts;

-- IMMUTABLE is only a claim, and operators and casts lead to code too.
CREATE TABLE rates AS SELECT 2 AS rate;
CREATE FUNCTION rated(int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN $1 * (SELECT count(*) FROM posts); END';
SELECT rated(id) FROM posts;
CREATE OPERATOR @#@ (RIGHTARG = int, FUNCTION = rated);
SELECT @#@ id FROM posts WHERE blog = 1;
CREATE TYPE share AS (n int);
CREATE FUNCTION to_share(int) RETURNS share LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN ROW(rated($1)); END';
CREATE CAST (int AS share) WITH FUNCTION to_share;
-- refuse: 0A000
SELECT id::share FROM posts;
CREATE OR REPLACE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.note := NEW.id::share; RETURN NEW; END';
CREATE TRIGGER mark BEFORE UPDATE ON posts FOR EACH ROW EXECUTE FUNCTION mark();
-- refuse: 0A000
UPDATE posts SET id = id;
CREATE FUNCTION tell(int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_notify('c', 'x'); RETURN $1; END $$;
howdah: SELECT declare_shard_local('tell(int)');
-- refuse: 0A000
SELECT tell(blog) FROM posts;
DROP TRIGGER mark ON posts;

-- A parameter may have a table's name.
CREATE FUNCTION twice(posts int) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT abs(posts) + greatest(0, posts)';
-- stats: workers == 1, tasks == 1
SELECT twice(id) FROM posts WHERE blog = 1;

DROP FUNCTION put;
CREATE OR REPLACE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS
  $$ BEGIN NEW.note := current_setting('ctx.' || TG_ARGV[0], true) || CAST(TG_RELID AS regclass); RETURN NEW; END $$;
CREATE TRIGGER mark BEFORE UPDATE ON posts FOR EACH ROW EXECUTE FUNCTION mark('how');
1: SELECT set_config('ctx.how', 'so', false);
1: UPDATE posts SET id = id WHERE id = 1 RETURNING note;
2: SELECT set_config(key, value, false) FROM json_each_text('{"ctx.how": "thus"}');
-- refuse: 0A000
2: UPDATE posts SET id = id WHERE id = 1 RETURNING note;
