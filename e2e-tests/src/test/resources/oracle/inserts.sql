-- INSERT stores what one PostgreSQL would, on the worker that owns the stored key.
CREATE DOMAIN positive AS int CHECK (VALUE > 0) DEFAULT 7;
CREATE TYPE pair AS (a int, b text);
CREATE TABLE items (id bigint GENERATED ALWAYS AS IDENTITY, tenant int NOT NULL DEFAULT 3, code varchar(3), n positive, tags int[], p pair,
  made date DEFAULT current_date, twice int GENERATED ALWAYS AS (tenant * 2) STORED, PRIMARY KEY (tenant, id)) DISTRIBUTED BY (tenant);
INSERT INTO items DEFAULT VALUES RETURNING *;
INSERT INTO items (tenant, code) VALUES (9, 'a'), (1, 'b'), (8, DEFAULT), (2, 'd'), (7, 'e'), (DEFAULT, 'f'), (6, 'g') RETURNING id, tenant, code, twice;
-- RETURNING keeps the order of VALUES, which ORMs rely on.
-- returns: [["19"], ["11"], ["18"], ["12"], ["17"], ["13"]]
INSERT INTO items (tenant) VALUES (19), (11), (18), (12), (17), (13) RETURNING tenant;
INSERT INTO items (id, tenant) VALUES (1, 1);
INSERT INTO items (id, tenant) OVERRIDING SYSTEM VALUE VALUES (500, 1), (501, 2) RETURNING id;
INSERT INTO items (id, tenant) OVERRIDING USER VALUE VALUES (500, 1), (501, 2) RETURNING id;
INSERT INTO items (tenant, twice) VALUES (4, DEFAULT), (5, DEFAULT) RETURNING twice;
INSERT INTO items (tenant, tags[2], p.b) VALUES (4, 5, 'x'), (5, 6, 'y') RETURNING tags, p;
INSERT INTO items (tenant, code) VALUES (4.5, 12), (5.4, true::int), ('6', 'ab   ') RETURNING tenant, code;
INSERT INTO items (tenant, code, made) SELECT g, 'lit', '2026-01-02' FROM generate_series(20, 24) g RETURNING id, tenant, code, made;
INSERT INTO items (tenant, n) SELECT tenant + 30, NULL FROM items WHERE tenant = 20 RETURNING tenant, n;
SELECT tenant, code, n, tags, p, twice FROM items;
SELECT count(*) FROM items WHERE tenant = 5;
INSERT INTO items (tenant, code) VALUES (1, 'fine'), (2, 'ok');
INSERT INTO items (tenant, n) VALUES (1, 1), (2, 0);
INSERT INTO items (tenant) VALUES (1), (NULL);
INSERT INTO items (tenant) VALUES ('one');
INSERT INTO items (tenant) VALUES (99999999999);
SELECT count(*) FROM items;

-- Keys that change as they are stored.
CREATE TABLE short (k varchar(2) PRIMARY KEY) DISTRIBUTED BY (k);
INSERT INTO short VALUES ('ab    ');
INSERT INTO short VALUES ('cd  '), ('ef   '), ('gh     '), ('ij ');
SELECT (SELECT count(*) FROM short WHERE k = 'ab'), (SELECT count(*) FROM short WHERE k = 'cd'), (SELECT count(*) FROM short WHERE k = 'gh');
CREATE TABLE fine (k numeric(8,3)) DISTRIBUTED BY (k);
CREATE TABLE coarse (k numeric(8,0)) DISTRIBUTED BY (k);
INSERT INTO fine SELECT g / 7.0 FROM generate_series(1, 70) g;
INSERT INTO coarse SELECT k FROM fine;
INSERT INTO coarse VALUES (3.2);
SELECT (SELECT count(*) FROM coarse WHERE k = 3), (SELECT count(*) FROM coarse WHERE k = 4), (SELECT count(*) FROM coarse WHERE k = 5);
CREATE TABLE serials (id serial PRIMARY KEY, v text) DISTRIBUTED BY (id);
INSERT INTO serials (v) VALUES ('a') RETURNING id;
INSERT INTO serials VALUES (DEFAULT, 'b'), (100, 'c'), (DEFAULT, 'd') RETURNING *, currval('serials_id_seq') > 0;
SELECT lastval();

-- ON CONFLICT.
CREATE TABLE counts (k int PRIMARY KEY, n int, seen timestamptz) DISTRIBUTED BY (k);
INSERT INTO counts SELECT g, 1 FROM generate_series(1, 10) g;
INSERT INTO counts AS c VALUES (5, 2), (50, 2), (6, 3) ON CONFLICT (k) DO UPDATE SET n = c.n + excluded.n, k = excluded.k, seen = now() WHERE c.k <> 6 RETURNING k, old.n, new.n, seen = now();
-- returns: [["61"], ["60"], ["63"], ["62"]]
INSERT INTO counts VALUES (61, 0), (1, 0), (60, 0), (2, 0), (63, 0), (3, 0), (62, 0) ON CONFLICT DO NOTHING RETURNING k;
INSERT INTO counts VALUES (1, 0), (1, 0), (2, 0) ON CONFLICT (k) DO UPDATE SET n = 0;
INSERT INTO counts VALUES (1, 0), (2, 0), (3, 0) ON CONFLICT (k) DO UPDATE SET n = (SELECT max(k) FROM counts) RETURNING k, n;
INSERT INTO counts VALUES (4, 0) ON CONFLICT (k) DO UPDATE SET (n, seen) = (SELECT count(*), NULL::timestamptz FROM items WHERE tenant = excluded.k) RETURNING k, n;
INSERT INTO counts SELECT k, n FROM counts WHERE k < 8 ON CONFLICT (k) DO UPDATE SET n = counts.n * 2;
CREATE UNIQUE INDEX ON serials (id, v) WHERE v = 'a';
INSERT INTO serials VALUES (1, 'a') ON CONFLICT (id, v) WHERE v = 'a' DO NOTHING;
INSERT INTO counts VALUES (70, 1), (71, 1) RETURNING k, (SELECT count(*) FROM counts), counts.*::text;
SELECT k, n FROM counts;

-- Every placement as the target and as the source.
CREATE TABLE loc (k int, n int);
CREATE TABLE ref (id serial PRIMARY KEY, k int, n int) DISTRIBUTED REPLICATED;
CREATE TABLE any_worker (k int, n int DEFAULT 4) DISTRIBUTED RANDOMLY;
INSERT INTO loc SELECT k, n FROM counts RETURNING *;
INSERT INTO ref (k, n) SELECT k, n FROM counts ORDER BY k RETURNING *;
INSERT INTO any_worker DEFAULT VALUES;
INSERT INTO any_worker SELECT k, n FROM counts;
INSERT INTO any_worker SELECT k, n FROM ref UNION ALL SELECT * FROM loc;
INSERT INTO counts SELECT k + 100, max(n) FROM any_worker WHERE k IS NOT NULL GROUP BY k;
INSERT INTO counts SELECT k + 200, n FROM counts WHERE false;
SELECT count(*), sum(a.n), count(r.id) FROM any_worker a LEFT JOIN ref r USING (k);
SELECT count(*), sum(n) FROM counts WHERE k = 105;
WITH new AS (INSERT INTO serials (v) VALUES ('parent') RETURNING id) INSERT INTO counts SELECT id + 300, g FROM new, generate_series(1, 1) g RETURNING k, n;
WITH a AS (INSERT INTO loc VALUES (1, 1) RETURNING k), b AS (INSERT INTO counts VALUES (400, 1)) SELECT (SELECT count(*) FROM a), (SELECT count(*) FROM loc), (SELECT count(*) FROM counts);
WITH RECURSIVE r(k) AS (SELECT 500 UNION ALL SELECT k + 1 FROM r WHERE k < 505) INSERT INTO counts SELECT k, 0 FROM r;
SELECT count(*) FROM counts;
