-- The DDL of DO blocks, procedures and functions reaches the workers.
CREATE TABLE posts (blog int, id int, PRIMARY KEY (blog, id)) DISTRIBUTED BY (blog);
INSERT INTO posts SELECT g % 5, g FROM generate_series(1, 20) g;
DO $$ BEGIN CREATE TYPE mood AS ENUM ('calm', 'loud'); EXCEPTION WHEN duplicate_object THEN NULL; END $$;
DO $$ BEGIN CREATE TYPE mood AS ENUM ('calm', 'loud'); EXCEPTION WHEN duplicate_object THEN NULL; END $$;
DO $$ BEGIN IF NOT EXISTS (SELECT FROM information_schema.columns WHERE table_schema = current_schema AND column_name = 'mood') THEN
  ALTER TABLE posts ADD mood mood DEFAULT 'calm'; END IF; END $$;
SELECT mood, count(*) FROM posts GROUP BY 1;
DO $$ BEGIN ALTER TABLE posts ADD CONSTRAINT small CHECK (id < 20); END $$;
DO $$ BEGIN CREATE INDEX by_mood ON posts (mood); END $$;
DO $$ BEGIN DROP INDEX by_mood; END $$;
CREATE INDEX by_mood ON posts (mood);
CREATE VIEW some_posts AS SELECT id FROM posts WHERE id < 3;
DO $$ BEGIN CREATE OR REPLACE VIEW some_posts AS SELECT id FROM posts WHERE id < 9; END $$;
SELECT count(*) FROM some_posts;
DO $$ BEGIN CREATE TABLE seeded (id serial, name text); INSERT INTO seeded (name) VALUES ('once'); END $$;
howdah: SELECT create_distributed_table('seeded', 'id');
TABLE seeded;
CREATE POLICY own ON posts USING (blog = current_setting('app.blog')::int);
DO $$ BEGIN ALTER TABLE posts ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; END $$;

-- Settings that code makes reach the workers.
DO $$ BEGIN PERFORM set_config('app.blog', '1', false); END $$;
SELECT min(blog), count(*) FROM posts;
CREATE PROCEDURE enter(blog int, OUT entered text) LANGUAGE plpgsql AS $$ BEGIN entered := set_config('app.blog', blog::text, false); END $$;
CALL enter(2, NULL);
SELECT min(blog), count(*) FROM posts;
CREATE FUNCTION tag() RETURNS void LANGUAGE plpgsql AS $$ BEGIN SET app.tag = 3; END $$;
SELECT tag();
ALTER POLICY own ON posts USING (blog = current_setting('app.tag')::int);
SELECT min(blog), count(*) FROM posts;
ALTER TABLE posts DISABLE ROW LEVEL SECURITY;

CREATE FUNCTION scratch() RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN
  CREATE TEMP TABLE work ON COMMIT DROP AS SELECT generate_series(1, 3); RETURN (SELECT count(*) FROM work); END $$;
SELECT scratch();
CREATE FUNCTION build() RETURNS void LANGUAGE plpgsql AS $$ BEGIN CREATE TABLE built (id int); END $$;
SELECT build();
-- refuse: 0A000
DO $$ BEGIN ALTER ROLE CURRENT_USER SET work_mem = '1GB'; END $$;
DO $$ BEGIN ALTER TABLE posts ADD UNIQUE (id); END $$;
DO $$ BEGIN ALTER TABLE posts ADD position serial; END $$;
DO $$ BEGIN EXECUTE format('CREATE TABLE %I ()', gen_random_uuid()); END $$;
DO $$ BEGIN CREATE TABLE rebuilt (id int); BEGIN DELETE FROM posts WHERE id > 15; EXCEPTION WHEN OTHERS THEN NULL; END; END $$;
CREATE TABLE flags (name text) DISTRIBUTED REPLICATED;
DO $$ BEGIN ALTER TABLE flags DISABLE TRIGGER USER; INSERT INTO flags VALUES ('unseen'); ALTER TABLE flags ENABLE TRIGGER USER; END $$;
SELECT count(*), count(DISTINCT position), to_regclass('built'), to_regclass('rebuilt') FROM posts;
SELECT DISTINCT name FROM posts, flags;
