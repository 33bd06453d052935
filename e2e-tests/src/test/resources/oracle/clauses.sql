-- Every clause of SELECT, and every kind of FROM item.
-- include: kinds.fixture
SELECT * FROM u NATURAL JOIN w;
SELECT * FROM u NATURAL FULL JOIN w NATURAL LEFT JOIN ref;
SELECT * FROM u NATURAL JOIN (SELECT b FROM w WHERE id = 2) x;
SELECT k, pg_typeof(k), u.k, w.k FROM u RIGHT JOIN w USING (k) FULL JOIN loc USING (k) WHERE k > 2;
SELECT k, count(*) FROM u FULL JOIN w USING (k) GROUP BY k ORDER BY k;
-- PostgreSQL would print this condition back as k = k.
SELECT k, (SELECT count(*) FROM ref FULL JOIN loc USING (k) WHERE k = j.k) FROM u FULL JOIN w USING (k) AS j;
SELECT k, (SELECT count(*) FROM ref FULL JOIN loc USING (k) WHERE k = j.k) FROM ref x FULL JOIN loc y USING (k) AS j;
SELECT * FROM (u FULL JOIN w USING (k)), (ref FULL JOIN loc USING (k)) WHERE u.id = 1;
SELECT j.*, j, row_to_json(j) FROM (u JOIN ref USING (k)) j;
SELECT j.*, row_to_json(j) FROM (u JOIN w ON u.a = w.b) j(a1, a2, a3, a4, a5) WHERE a2 < 4;
SELECT * FROM (u JOIN w ON u.a = w.b) j WHERE s = 's1';
SELECT row_to_json(j) FROM (u JOIN w ON u.a = w.b) j;
SELECT l.k, j IS NULL, j FROM loc l LEFT JOIN (u JOIN ref USING (k)) j ON j.k = l.k;
SELECT k FROM (u JOIN (SELECT 1.0 * k AS k FROM w) y USING (k)) j;
SELECT j, j.* FROM u JOIN w USING (k) AS j;
SELECT * FROM ((u JOIN w USING (k, id)) x JOIN ref USING (k)) y(key) LEFT JOIN loc ON loc.k = key;
SELECT x.*, row_to_json(x) FROM u x(id, k) JOIN w ON w.id = x.k;
-- stats: workers == 1
SELECT k FROM u x(id, k) WHERE id = 3;
SELECT * FROM (SELECT id, id, k AS id FROM u) x;
SELECT row_to_json(x) FROM (SELECT id, id, k + 1, k + 2 FROM u) x;
SELECT * FROM (SELECT FROM u) x, (SELECT count(*) FROM (SELECT FROM w) y) z;
SELECT FROM u UNION SELECT FROM w;
SELECT FROM u LIMIT 3;
SELECT * FROM (SELECT count(*) FROM u), (SELECT max(id) FROM w);
TABLE u ORDER BY id OFFSET 3 ROWS FETCH NEXT ROW ONLY;
SELECT * FROM u, ROWS FROM (generate_series(1, u.a), unnest(ARRAY['a', s]), jsonb_to_record('{"z": 1}') AS (z numeric(3,1), y varchar(3) COLLATE "C")) WITH ORDINALITY;
SELECT b FROM t, CAST(arr::text AS int[]) b;
SELECT id, b, c, d FROM u, CAST(a AS numeric(5, 1)) b, CAST(s AS varchar(1)) c, CAST(ARRAY[s] AS varchar(1)[]) d;
SELECT id, x.* FROM u, ROWS FROM (CAST(ARRAY[a] AS bigint[]), CAST(a * interval '1 s' AS interval second(0)), CAST(a AS int)) x (l, i, n);
SELECT t.id, x.* FROM t, unnest(arr, ARRAY[s]) WITH ORDINALITY x(e, f, o) JOIN u ON u.k = x.e;
SELECT t.id, x, row_to_json(x) FROM t, jsonb_to_record(j) x(a int, l int[]) JOIN u ON u.k = x.a;
SELECT g, g.g, to_json(g), u.id FROM generate_series(1, 5) g LEFT JOIN u ON u.k = g;
SELECT e, e.* FROM t, jsonb_each(j) e ORDER BY id, key;
SELECT x.* FROM t, unnest(ARRAY[p]) x FULL JOIN u ON u.id = 1 AND false;
SELECT x.*, c, z FROM t, LATERAL unnest(ARRAY[p]) x, coalesce(t.a, 9) c, CAST(t.k AS text) z, current_date, upper(t.s);
SELECT * FROM generate_series(1, (SELECT max(a) FROM u)) g JOIN w ON w.b = g;
SELECT * FROM (VALUES (1, (SELECT max(id) FROM u)), (2, NULL)) v(a, b) JOIN w ON w.k = v.a;
SELECT u.id, v.* FROM u, LATERAL (VALUES (u.a), (u.k), ((SELECT count(*) FROM w WHERE w.k = u.k))) v;
VALUES ((SELECT count(*) FROM u)), (3) ORDER BY 1 LIMIT 1;
SELECT id FROM u WHERE k IN (VALUES (1), (2) ORDER BY column1 + 1 DESC LIMIT 1);
SELECT count(*) FROM u TABLESAMPLE BERNOULLI (100) REPEATABLE (1) JOIN ONLY w TABLESAMPLE SYSTEM (50 + 50) USING (k);
SELECT count(*) FROM u x TABLESAMPLE SYSTEM ((SELECT max(k) * 20 FROM ref));
SELECT count(*) FROM u x TABLESAMPLE SYSTEM ((SELECT max(k) * 20 FROM w));
SELECT count(*) FROM ref, LATERAL (SELECT FROM u TABLESAMPLE BERNOULLI (100 * (ref.k % 2))) x;
SELECT count(*) FROM ref, u TABLESAMPLE BERNOULLI (0);
CREATE TABLE log (k int, at date) PARTITION BY RANGE (at) DISTRIBUTED BY (k);
CREATE TABLE log_1 PARTITION OF log FOR VALUES FROM ('2026-01-01') TO ('2026-02-01');
CREATE TABLE log_2 (at date, k int);
ALTER TABLE log ATTACH PARTITION log_2 DEFAULT;
INSERT INTO log SELECT g % 9, date '2026-01-01' + g FROM generate_series(1, 60) g;
SELECT tableoid::regclass, count(*), (SELECT count(*) FROM ONLY log) FROM log GROUP BY 1;
-- stats: rowsShuffled == 0
SELECT * FROM log_1 JOIN log_2 USING (k);
SELECT * FROM u, LATERAL (SELECT u.a + w.b AS x FROM w WHERE w.k = u.k) p LEFT JOIN LATERAL (SELECT * FROM t WHERE t.id = p.x + u.a) q ON true;
SELECT u.id, w.id, x.n FROM u, w LEFT JOIN LATERAL (SELECT count(*) AS n FROM t WHERE t.k = u.k AND t.a = w.b) x ON true WHERE u.id < 3;

SELECT id, (SELECT count(*) FROM ref LEFT JOIN w ON w.k = ref.k WHERE coalesce(w.b, 0) = u.k) FROM u;
SELECT id, (SELECT count(*) FROM t FULL JOIN w ON w.k = t.a WHERE coalesce(t.k, 2) = u.k) FROM u;
-- stats: rowsShuffled <= 8
SELECT u.id FROM u LEFT JOIN w ON w.k = u.a WHERE w.id < 4;

-- Grouping
SELECT k, a, GROUPING(k, a), count(*) FROM u GROUP BY DISTINCT ROLLUP (k, a), CUBE (a, (k, s)), GROUPING SETS ((), (k), ROLLUP (s));
SELECT a + 1, 'x', 5, count(*) FROM u GROUP BY GROUPING SETS (1, 2, 3, ());
SELECT 'x', NULL, 5, true, -1, 1.5, count(*) FROM u GROUP BY 1, 2, 3, 4, 5, 6;
SELECT 1, count(*) FROM u WHERE false GROUP BY 1;
SELECT count(*) FROM u WHERE false GROUP BY GROUPING SETS ((), (), a);
SELECT a FROM u GROUP BY ROLLUP (a) HAVING a IS NULL;
SELECT 1 FROM u HAVING true;
SELECT count(DISTINCT 10 / a) FILTER (WHERE a <> 0), avg(10 / a) FILTER (WHERE a <> 0) FROM u;
SELECT k, GROUPING(k), max(k) FROM w LEFT JOIN u USING (k) GROUP BY ROLLUP (k);
SELECT k + 1, GROUPING(k + 1, s), count(DISTINCT k) FROM (w FULL JOIN u USING (k)) j GROUP BY CUBE (k + 1, s);
SELECT a, array_agg((SELECT count(*) FROM w WHERE w.id = u.k) ORDER BY id) FROM u GROUP BY a;
SELECT mode() WITHIN GROUP (ORDER BY a), avg((SELECT count(*) FROM w WHERE w.id = u.k)) FROM u;
SELECT 1 FROM u WHERE k = 1 HAVING count(*) > 100;
SELECT a, count(DISTINCT k) FROM u GROUP BY ROLLUP (a);
SELECT count(DISTINCT k), count(DISTINCT a), sum(DISTINCT k), avg(DISTINCT k) FROM u;
SELECT a, count(DISTINCT a), sum(a), count(DISTINCT 1), count(DISTINCT s) FILTER (WHERE k > 2) FROM u GROUP BY CUBE (a);
-- stats: rowsShuffled == 0, rowsToCoordinator <= 12
SELECT a, count(DISTINCT k) FROM u GROUP BY a;
-- stats: rowsShuffled == 0, rowsToCoordinator <= 39
SELECT k, a, array_agg(id ORDER BY id) FROM u GROUP BY ROLLUP (a), k;
-- stats: workers == 1
SELECT * FROM (SELECT k, a, count(*) FROM u GROUP BY k, ROLLUP (a)) x WHERE k = 1;
SELECT t.*, count(*) FROM t JOIN u ON u.a = t.a GROUP BY t.id;
SELECT t.s, t.js::text, (SELECT max(u.id) FROM u WHERE u.k = t.k), count(*) FROM t JOIN w ON w.k = t.a GROUP BY t.id, ROLLUP (w.b);
SELECT (SELECT max(u.id)), (SELECT count(u.a) + count(*) FROM w WHERE w.k < 3) FROM u;
SELECT a, (SELECT sum(u.id + w.id) FROM w WHERE w.id = 2) FROM u WHERE id < 3;
SELECT a FROM u GROUP BY a HAVING EXISTS (SELECT FROM w WHERE w.id = max(u.id) AND w.k <> u.a);
SELECT a, (SELECT GROUPING(u.a) FROM w LIMIT 1), (SELECT count(*) FILTER (WHERE u.k > 2)) FROM u GROUP BY ROLLUP (a);
SELECT (SELECT max((SELECT w.b FROM w WHERE w.id = u.id))) FROM u;
SELECT (SELECT max(b) FROM w WHERE w.k = u.k), count(*) FROM u GROUP BY 1 ORDER BY 1;
SELECT (SELECT max(b) FROM w WHERE w.k = u.k) + 1 FROM u GROUP BY (SELECT max(b) FROM w WHERE w.k = u.k);
SELECT DISTINCT (SELECT max(b) FROM w WHERE w.k = u.k) FROM u ORDER BY 1;
SELECT k IN (SELECT k FROM w), EXISTS (SELECT FROM w WHERE w.id = u.id), count(*) FROM u GROUP BY 1, 2;
SELECT (SELECT max(b) FROM w WHERE w.k = u.k), count(*) FROM u GROUP BY ROLLUP (1);
SELECT string_agg(DISTINCT s, ',' ORDER BY s DESC), array_agg(DISTINCT a), array_agg(1 ORDER BY 1) FROM u;
SELECT array_agg(id), string_agg(s, '') FROM (SELECT * FROM u ORDER BY a, id DESC) x;
SELECT a, array_agg(id) FROM (SELECT * FROM u ORDER BY a, id DESC) x GROUP BY a;
SELECT array_agg(id) FROM (SELECT id FROM (SELECT * FROM u ORDER BY id DESC) x WHERE a > 0 LIMIT 5) y;
SELECT id, row_number() OVER () FROM (SELECT * FROM u ORDER BY id DESC) x;
WITH x AS MATERIALIZED (SELECT id FROM u ORDER BY id DESC) SELECT array_agg(id) FROM x;

-- stats: rowsShuffled == 0, rowsToCoordinator <= 3
SELECT count(*) FROM (SELECT DISTINCT ON (k) * FROM u ORDER BY k, id DESC) x WHERE a > 0;
-- stats: rowsShuffled == 0, rowsToCoordinator <= 3
SELECT count(*) FROM u WHERE k IN (SELECT id FROM w ORDER BY b);

-- Windows, DISTINCT, order and limits
SELECT id, sum(a) OVER base, rank() OVER sorted, sum(id) OVER (sorted ROWS BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE TIES), lag(id, 1, -1) OVER (base ORDER BY id DESC)
  FROM u WINDOW base AS (PARTITION BY a), sorted AS (base ORDER BY id), unused AS ();
SELECT id, count(*) FILTER (WHERE a > 0) OVER (ORDER BY at RANGE BETWEEN '1 day' PRECEDING AND UNBOUNDED FOLLOWING), sum(a) OVER (ORDER BY k GROUPS (SELECT min(id) FROM u) PRECEDING) FROM t;
SELECT id, sum(a) OVER "Odd w", count(*) OVER (PARTITION BY 1 ORDER BY 2) FROM u WINDOW "Odd w" AS (PARTITION BY (SELECT max(b) FROM w WHERE w.k = u.k));
SELECT a, sum(count(*)) OVER x, rank() OVER (PARTITION BY a % 2 ORDER BY max(id)) FROM u GROUP BY a WINDOW x AS (ORDER BY min(id));
SELECT 1 FROM u WINDOW x AS (ORDER BY count(*));
SELECT id FROM u ORDER BY rank() OVER (PARTITION BY k ORDER BY id), id LIMIT 12;
SELECT DISTINCT ON (a % 2, s) id FROM u ORDER BY s, a % 2, id DESC;
SELECT DISTINCT ON (1) 'x', 5 FROM u ORDER BY 1, 2;
SELECT id AS a, a AS id FROM u ORDER BY a DESC, u.a;
SELECT a FROM u ORDER BY a FETCH FIRST (SELECT min(id) FROM w) ROWS WITH TIES;
SELECT id FROM u ORDER BY id LIMIT (SELECT count(*) FROM ref) OFFSET (SELECT min(id) FROM w);
SELECT id FROM u ORDER BY id LIMIT NULL OFFSET NULL;
SELECT id FROM u ORDER BY id LIMIT 2.5 OFFSET '1';
SELECT id FROM u ORDER BY id LIMIT 9223372036854775807 OFFSET 27;
SELECT id FROM u LIMIT -1;
SELECT id FROM u LIMIT 1 OFFSET -1;
SELECT id FROM u LIMIT 0;
SELECT id, ARRAY(SELECT id FROM w ORDER BY id LIMIT u.a OFFSET u.k) FROM u;
SELECT k FROM u UNION SELECT n FROM t WHERE id = 1 INTERSECT ALL SELECT 1.25 EXCEPT SELECT NULL ORDER BY 1;
(SELECT id FROM u ORDER BY id LIMIT 2) UNION ALL (WITH x AS (SELECT id FROM w) SELECT * FROM x) UNION ALL VALUES (7) UNION ALL (TABLE ref EXCEPT TABLE loc LIMIT 0) ORDER BY 1;
(SELECT id FROM u ORDER BY id LIMIT 2) UNION ALL (WITH x AS (SELECT id FROM w) SELECT * FROM x) UNION ALL VALUES (7) UNION (SELECT k FROM ref EXCEPT SELECT k FROM u) ORDER BY 1;
SELECT NULL, 'a' FROM u UNION SELECT a, v FROM t UNION ALL SELECT '3', c FROM t;
SELECT c FROM t UNION SELECT c::text || ' ' FROM t;
SELECT array_agg(id) FROM ((SELECT id FROM u ORDER BY id DESC) UNION ALL (SELECT id FROM w ORDER BY id)) x;

-- WITH
WITH RECURSIVE r(id, k) AS (SELECT id, k FROM w WHERE id = 2 UNION ALL SELECT w.id, w.k FROM r JOIN w ON w.id = r.k * 2 + 2)
  SEARCH DEPTH FIRST BY id, k SET seq CYCLE id SET seen TO 'y' DEFAULT 'n' USING path SELECT * FROM r ORDER BY seq;
WITH RECURSIVE r AS (SELECT id, k FROM w WHERE id = 2 UNION ALL SELECT w.id, w.k FROM r JOIN w ON w.id = r.k * 2 + 2 WHERE NOT r.seen)
  SEARCH BREADTH FIRST BY id SET seq CYCLE id USING path SELECT 1;
WITH RECURSIVE r AS (SELECT id, k FROM w WHERE id = 2 UNION ALL SELECT w.id, w.k FROM r JOIN w ON w.id = r.k * 2 + 2)
  SEARCH BREADTH FIRST BY id SET seq CYCLE id SET seen USING path SELECT r.*, u.s FROM r JOIN u USING (id);
WITH RECURSIVE early AS (SELECT * FROM late WHERE n > 1), late(n) AS (SELECT min(a) FROM u UNION SELECT n + 1 FROM late WHERE n < (SELECT max(b) FROM w) + 2) SELECT * FROM early JOIN u ON u.k = n;
WITH RECURSIVE n(i) AS (SELECT min(id) FROM u UNION ALL SELECT i + 1 FROM n) SELECT * FROM n LIMIT 5;
SELECT id, (WITH RECURSIVE n(i) AS (SELECT u.a UNION SELECT w.b FROM n JOIN w ON w.k = n.i) SELECT count(*) FROM n) FROM u;
WITH u AS (SELECT * FROM u WHERE a = 1), w AS (WITH u AS (SELECT k FROM u) SELECT * FROM u) SELECT * FROM u JOIN w USING (k), (WITH w AS (SELECT 1) TABLE w) z;
WITH x(p) AS (SELECT k, a FROM u), unused AS (SELECT 1 / 0 FROM w) SELECT * FROM x, x y WHERE x.p = y.a AND EXISTS (SELECT FROM x z WHERE z.a = y.p);
WITH x AS (SELECT (k, a) AS r FROM u) SELECT count(*) FROM x JOIN x y USING (r);
SELECT id, (WITH x AS MATERIALIZED (SELECT b FROM w WHERE w.k = u.k) SELECT count(*) FROM x, x y) FROM u;
CREATE RECURSIVE VIEW chain(id) AS SELECT min(id) FROM w UNION SELECT w.id FROM chain JOIN w ON w.id = chain.id * 2;
SELECT * FROM chain a JOIN chain b USING (id) JOIN u USING (id);

-- Names
CREATE TABLE "Odd ""T"".x" ("select" int, "FROM" text, "a b?" int, "$1" int, "é" int, value int, "end" int, "year" int, "precision" int, "*" int) DISTRIBUTED BY (value);
INSERT INTO "Odd ""T"".x" SELECT g, 'f', g % 2, g, g, g, g, g, g, g FROM generate_series(1, 9) g;
SELECT *, "WHERE" FROM "Odd ""T"".x" "WHERE" JOIN u "ORDER" ON "ORDER".a = "a b?";
SELECT "a b?" AS "AS", max("$1") "UNION", min("*") FROM "Odd ""T"".x" GROUP BY 1 ORDER BY "AS";
SELECT value, "end", year, "precision", "FROM", year::text::interval year FROM "Odd ""T"".x" a FULL JOIN "Odd ""T"".x" b USING (value, "end", year, "precision", "FROM");
SELECT old.id, new.id, excluded.id, howdah.k, howdah_input_1.k FROM u old JOIN w new ON new.k = old.a JOIN u excluded ON excluded.a = new.b, ref howdah, loc howdah_input_1 WHERE howdah.k = 1 AND old.id = 1;
SELECT groups.c1, sub.c2 FROM (SELECT a AS c1 FROM u GROUP BY a) groups JOIN (SELECT b AS c2 FROM w) sub ON c1 = c2;
SELECT count(*) FROM u a_name_that_is_as_long_as_any_name_may_be_in_postgresql_63_bytes WHERE k IN (SELECT k FROM w a_name_that_is_as_long_as_any_name_may_be_in_postgresql_63_bytes);
SELECT E'a\\b\n''', $x$ $1 ' $x$, U&'\00e9', '?', '; END' /* ; */ FROM u JOIN w USING (k) WHERE s <> E'\\' AND u.id = 1;

-- A filter from outside must not see the rows that a barrier hides.
CREATE VIEW safe WITH (security_barrier) AS SELECT * FROM u WHERE a + (SELECT min(k) FROM w) <> 0;
SELECT id FROM safe WHERE 10 / a > 3;
SELECT safe.id FROM safe JOIN w ON 10 / safe.a = w.k;
SELECT id FROM w WHERE EXISTS (SELECT FROM safe WHERE 10 / safe.a = w.k AND 10 / a > 1);
CREATE VIEW safe_key WITH (security_barrier) AS SELECT * FROM u WHERE a <> 0;
-- stats: workers == 1
SELECT id FROM safe_key WHERE k = 3 AND 10 / a > 1;

-- Statements that share a plan
SELECT id FROM u WHERE k = 1;
SELECT id FROM u WHERE k = 2;
SELECT id FROM u WHERE k = 2.0;
SELECT id FROM u WHERE k = 2.5;
SELECT id FROM u WHERE k = -2;
SELECT id FROM u WHERE k = 99999999999999999999;
SELECT id FROM u WHERE k = '3';
SELECT id FROM u WHERE k = ' 3 ';
SELECT id FROM u WHERE k = 'x';
SELECT id FROM u WHERE false AND a = 'x';
SELECT id FROM t WHERE c = 'c1 ' AND v = 'v1' AND m = 'fine' AND bits = '001' AND d = -1 OR p = '(1,y1)'::pair OR iv = '1 day 2 min';
SELECT id FROM t WHERE m = 'nope';
SELECT a + 1 FROM u WHERE a + 1 > 1 GROUP BY a + 1;
SELECT DISTINCT ON (a + 1) a FROM u ORDER BY a + 1;
SELECT count(*) FILTER (WHERE a = 1), a = 1 FROM u GROUP BY a = 1;
SELECT DISTINCT count(*) FILTER (WHERE a = 1) FROM u GROUP BY k ORDER BY count(*) FILTER (WHERE a = 1);
SELECT * FROM (VALUES (1, 'a'), (2.5, NULL), (3000000000, '7')) v JOIN u ON u.k = v.column1;
