-- Queries in the forms that Rails, Django, Hibernate and Prisma give them, on a multi-tenant schema.
CREATE EXTENSION IF NOT EXISTS citext;
CREATE TYPE "Role" AS ENUM ('USER', 'ADMIN');
CREATE TABLE accounts (id bigserial PRIMARY KEY, name varchar NOT NULL, plan_id int) DISTRIBUTED BY (id);
CREATE TABLE users (id bigserial, account_id bigint NOT NULL REFERENCES accounts, email citext, role "Role" NOT NULL, settings jsonb,
  created_at timestamp(6), PRIMARY KEY (account_id, id), UNIQUE (account_id, email)) DISTRIBUTED BY (account_id);
CREATE TABLE posts (id bigserial, account_id bigint NOT NULL, user_id bigint, title varchar(100), tags text[], score int, deleted_at timestamptz,
  PRIMARY KEY (account_id, id), FOREIGN KEY (account_id, user_id) REFERENCES users) DISTRIBUTED BY (account_id);
CREATE TABLE plans (id int PRIMARY KEY, name text) DISTRIBUTED REPLICATED;
CREATE TABLE schema_migrations (version varchar PRIMARY KEY);
INSERT INTO plans VALUES (1, 'free'), (2, 'pro');
INSERT INTO accounts SELECT g, 'account ' || g, nullif(g % 3, 0) FROM generate_series(1, 12) g;
INSERT INTO users SELECT g, 1 + g % 10, (ARRAY['Ann', 'ann', 'BOB'])[1 + g % 3] || g / 6 || '@example.com', (enum_range(NULL::"Role"))[1 + g % 4 / 3],
  jsonb_build_object('theme', g % 2), timestamp '2026-01-01' + g * interval '40 hours' FROM generate_series(1, 60) g;
INSERT INTO posts SELECT g, 1 + g % 10, 1 + (g - 1) % 50, 'Post about ' || (ARRAY['cats', 'dogs'])[1 + g % 2], ARRAY['t' || g % 3], g % 17,
  CASE WHEN g % 11 = 0 THEN timestamptz '2026-02-01' END FROM generate_series(1, 300) g;
ANALYZE accounts, users, posts;

-- Rails
-- stats: workers == 1
SELECT 1 AS one FROM "users" WHERE "users"."account_id" = 3 AND "users"."email" = 'ANN2@example.com' AND "users"."id" != 7 LIMIT 1;
SELECT "users".* FROM "users" WHERE "users"."email" IN ('ANN2@example.com', 'bob1@example.com') ORDER BY "users"."id" ASC LIMIT 1000;
SELECT email, count(*) FROM users WHERE email LIKE 'bob%' GROUP BY email ORDER BY email;
SELECT count(*), count(DISTINCT a.email) FROM users a FULL JOIN users b ON a.email = b.email;
SELECT count(*) FROM users a JOIN users b USING (email) WHERE a.email IS DISTINCT FROM 'ANN0@example.com' AND email IN (SELECT email FROM users);
SELECT id FROM users ORDER BY email DESC, id LIMIT 20;
-- stats: workers == 1
SELECT COUNT(*) FROM (SELECT DISTINCT "posts"."id" FROM "posts" INNER JOIN "users" ON "users"."id" = "posts"."user_id" AND "users"."account_id" = "posts"."account_id"
  WHERE "posts"."account_id" = 3 AND "posts"."deleted_at" IS NULL LIMIT 100) subquery_for_count;
SELECT DISTINCT "users"."created_at" AS alias_0, "users"."id" FROM "users" LEFT OUTER JOIN "posts" ON "posts"."user_id" = "users"."id" WHERE "posts"."score" > 14 ORDER BY "users"."created_at" DESC LIMIT 5;
SELECT COUNT(*) AS "count_all", "posts"."user_id" AS "posts_user_id" FROM "posts" WHERE (tags @> ARRAY['t1']::text[]) AND 1=1 GROUP BY "posts"."user_id" HAVING (count(*) > 1);
SELECT "users"."id" FROM "users" WHERE 1=0 /*application='Shop',controller='users'*/;
SELECT pg_try_advisory_lock(7123456789012345678), pg_advisory_unlock(7123456789012345678);
SELECT a.attname, format_type(a.atttypid, a.atttypmod), pg_get_expr(d.adbin, d.adrelid), a.attnotnull, a.atttypmod, c.collname, col_description(a.attrelid, a.attnum) AS comment, attidentity, attgenerated
  FROM pg_attribute a LEFT JOIN pg_attrdef d ON a.attrelid = d.adrelid AND a.attnum = d.adnum LEFT JOIN pg_type t ON a.atttypid = t.oid
  LEFT JOIN pg_collation c ON a.attcollation = c.oid AND a.attcollation <> t.typcollation WHERE a.attrelid = '"users"'::regclass AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum;
SELECT a.attname FROM (SELECT indrelid, indkey, generate_subscripts(indkey, 1) idx FROM pg_index WHERE indrelid = '"posts"'::regclass AND indisprimary) i
  JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[i.idx] ORDER BY i.idx;
SELECT c.relname FROM pg_class c LEFT JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = ANY (current_schemas(false)) AND c.relkind IN ('r', 'v', 'm', 'p', 'f');
SELECT t2.oid::regclass::text AS to_table, c.conname, c.confdeltype, c.convalidated, c.conkey FROM pg_constraint c JOIN pg_class t1 ON c.conrelid = t1.oid JOIN pg_class t2 ON c.confrelid = t2.oid
  JOIN pg_namespace t3 ON c.connamespace = t3.oid WHERE c.contype = 'f' AND t1.relname = 'posts' AND t3.nspname = ANY (current_schemas(false)) ORDER BY c.conname;

-- Django
-- stats: rowsShuffled == 0
SELECT "accounts"."id", "accounts"."name", COUNT("posts"."id") FILTER (WHERE "posts"."deleted_at" IS NULL) AS "n",
  (SELECT U0."email" FROM "users" U0 WHERE U0."account_id" = ("accounts"."id") ORDER BY U0."created_at" DESC LIMIT 1) AS "latest"
  FROM "accounts" LEFT OUTER JOIN "posts" ON ("accounts"."id" = "posts"."account_id") GROUP BY "accounts"."id", 4 ORDER BY 3 DESC, 1;
-- stats: workers == 1
SELECT "users"."id" FROM "users" WHERE ("users"."account_id" = 4 AND NOT EXISTS(SELECT 1 AS "a" FROM "posts" U1 WHERE (U1."account_id" = ("users"."account_id") AND U1."user_id" = ("users"."id")) LIMIT 1));
SELECT DATE_TRUNC('month', "users"."created_at" AT TIME ZONE 'UTC') AS "month", COUNT(DISTINCT "users"."account_id") FROM "users"
  WHERE UPPER("users"."email"::text) LIKE UPPER('%ann%') AND ("users"."settings" -> 'theme') = '1'::jsonb GROUP BY 1 ORDER BY 1;
SELECT * FROM (SELECT "posts"."id" AS "col1", ROW_NUMBER() OVER (PARTITION BY "posts"."user_id" ORDER BY "posts"."id" DESC) AS "qual0" FROM "posts" WHERE "posts"."user_id" IN (1, 2, 3) ORDER BY "posts"."id" DESC) "qualify" WHERE ("qual0" > 0 AND "qual0" <= 2) ORDER BY 1;
SELECT "posts"."id", ts_rank(to_tsvector('english'::regconfig, COALESCE("posts"."title", '')), plainto_tsquery('english'::regconfig, 'cat')) AS "rank" FROM "posts"
  WHERE to_tsvector('english'::regconfig, "posts"."title") @@ plainto_tsquery('english'::regconfig, 'cat') ORDER BY 2 DESC, 1 LIMIT 3;
SELECT c.conname, array(SELECT attname FROM unnest(c.conkey) WITH ORDINALITY cols(colid, arridx) JOIN pg_attribute AS ca ON cols.colid = ca.attnum WHERE ca.attrelid = c.conrelid ORDER BY cols.arridx), c.contype, cl.reloptions
  FROM pg_constraint AS c JOIN pg_class AS cl ON c.conrelid = cl.oid WHERE cl.relname = 'users' AND pg_catalog.pg_table_is_visible(cl.oid);

-- Hibernate
-- stats: workers == 1
select u1_0.id,a1_0.name,p1_0.name from users u1_0 join accounts a1_0 on a1_0.id=u1_0.account_id left join plans p1_0 on p1_0.id=a1_0.plan_id where (u1_0.account_id,u1_0.id)=(3,2);
-- stats: workers == 1
select u1_0.id from users u1_0 where (u1_0.account_id,u1_0.id) in ((3,2),(3,12),(3,22)) order by u1_0.id offset 1 rows fetch first 5 rows only;
select p1_0.id from posts p1_0 where p1_0.title like 'Post%' escape '' and (p1_0.account_id,p1_0.user_id) in (select u1_0.account_id,u1_0.id from users u1_0 where u1_0.role='ADMIN');
select column_name, data_type, is_nullable, character_maximum_length from information_schema.columns where table_schema = current_schema and table_name = 'posts' order by ordinal_position;

-- Prisma
SELECT "users"."id", "users"."role"::text FROM "users" WHERE ("users"."role" = CAST('ADMIN'::text AS "Role") AND "users"."id" >= (SELECT "users"."id" FROM "users" WHERE ("users"."account_id", "users"."id") = (3, 12))) ORDER BY "users"."id" ASC LIMIT 5 OFFSET 1;
-- stats: rowsShuffled == 0, rowsToCoordinator <= 12
SELECT "t1"."id", "account_users"."__prisma_data__" AS "users" FROM "accounts" AS "t1" LEFT JOIN LATERAL (SELECT COALESCE(JSONB_AGG("__prisma_data__"), '[]') AS "__prisma_data__"
  FROM (SELECT "t4"."__prisma_data__" FROM (SELECT JSONB_BUILD_OBJECT('id', "t3"."id", 'role', "t3"."role"::text) AS "__prisma_data__", "t3"."id"
  FROM (SELECT "t2".* FROM "users" AS "t2" WHERE "t1"."id" = "t2"."account_id") AS "t3") AS "t4" ORDER BY "t4"."id" LIMIT 3) AS "t5") AS "account_users" ON true ORDER BY "t1"."id";
-- stats: workers == 1
SELECT "accounts"."id", COALESCE("aggr"."_aggr_count_posts", 0) FROM "accounts" LEFT JOIN (SELECT "posts"."account_id", COUNT(*) AS "_aggr_count_posts" FROM "posts" WHERE 1=1 GROUP BY "posts"."account_id") AS "aggr"
  ON ("accounts"."id" = "aggr"."account_id") WHERE "accounts"."id" = 5 LIMIT 1 OFFSET 0;
-- stats: rowsShuffled == 0, rowsToCoordinator <= 3
SELECT COUNT(*) AS "_count$_all" FROM (SELECT "posts"."id" FROM "posts" WHERE 1=1 OFFSET 0) AS "sub";
-- stats: rowsToCoordinator <= 12
SELECT "accounts"."id" FROM "accounts" WHERE ("accounts"."id") NOT IN (SELECT "t1"."account_id" FROM "posts" AS "t1" WHERE ("t1"."score" > 15 AND "t1"."account_id" IS NOT NULL));

-- psql
SELECT c.relname, pg_catalog.array_to_string(c.reloptions || array(SELECT 'toast.' || x FROM pg_catalog.unnest(tc.reloptions) x), ', '), CASE WHEN c.reloftype = 0 THEN '' ELSE c.reloftype::pg_catalog.regtype::pg_catalog.text END
  FROM pg_catalog.pg_class c LEFT JOIN pg_catalog.pg_class tc ON (c.reltoastrelid = tc.oid) WHERE c.relname OPERATOR(pg_catalog.~) '^(posts)$' COLLATE pg_catalog.default AND pg_catalog.pg_table_is_visible(c.oid);
SELECT attname, most_common_vals IS NULL FROM pg_stats WHERE schemaname = current_schema AND tablename = 'schema_migrations';

-- Advisory locks and temporary tables
BEGIN;
SELECT id, pg_try_advisory_xact_lock(4242, id::int) FROM accounts WHERE id < 4;
SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND classid = 4242 AND pid = pg_backend_pid();
1: SELECT id FROM accounts WHERE id < 6 AND pg_try_advisory_xact_lock(4242, id::int);
COMMIT;
BEGIN;
SELECT id FROM (SELECT id FROM accounts ORDER BY id) x WHERE pg_try_advisory_xact_lock(4243, id::int) LIMIT 2;
COMMIT;
BEGIN;
SELECT id, pg_try_advisory_xact_lock(4244, id::int) FROM accounts ORDER BY id LIMIT 2;
SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND classid = 4244 AND pid = pg_backend_pid();
COMMIT;
CREATE TEMPORARY TABLE wanted (user_id bigint, note text);
INSERT INTO wanted VALUES (1, 'a'), (2, 'b'), (999, NULL);
SELECT w.note, count(p.id) FROM wanted w LEFT JOIN posts p USING (user_id) GROUP BY 1;
SELECT p.id, w FROM posts p JOIN wanted w USING (user_id);
SELECT id FROM posts WHERE account_id = 2 AND user_id IN (SELECT user_id FROM wanted);
CREATE TEMPORARY VIEW best AS SELECT * FROM posts WHERE score = 16;
SELECT b FROM best b;
SELECT b, w.note FROM best b LEFT JOIN wanted w USING (user_id);
CREATE TEMPORARY TABLE plans AS SELECT account_id AS id, max(score) AS name FROM posts GROUP BY 1;
SELECT * FROM accounts JOIN plans USING (id);
DROP TABLE plans, wanted;
DROP VIEW best;
