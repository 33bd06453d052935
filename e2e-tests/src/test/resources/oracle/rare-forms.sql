-- Forms that PostgreSQL prints back badly, or whose meaning depends on what is evaluated when.
-- include: kinds.fixture
SELECT id, CASE WHEN id < 0 THEN (SELECT sum(10 / (id - id)) FROM w) ELSE 1 END FROM u;
SELECT id, CASE WHEN id > 1 THEN (SELECT sum(10 / (id - id)) FROM w) ELSE 1 END FROM u;
SELECT coalesce(max(id), (SELECT 1 / count(*) FROM w WHERE id < 0)) FROM u;
SELECT CASE WHEN count(*) = 0 THEN EXISTS (SELECT FROM w WHERE 1 / (id - id) = 1) END FROM u;
SELECT id, CASE WHEN id < 0 THEN (SELECT max(w.id) FROM w WHERE w.b = u.a AND 1 / (w.id - w.id) = 1) END FROM u;
WITH bad AS MATERIALIZED (SELECT 1 / (id - id) AS n FROM w) SELECT CASE WHEN id < 0 THEN (SELECT max(n) FROM bad) END FROM u;
WITH bad AS (SELECT 1 / (id - id) AS n FROM w) SELECT CASE WHEN id < 0 THEN (SELECT max(n) FROM bad) END, (SELECT min(n) FROM bad) FROM u;
BEGIN;
UPDATE u SET a = CASE WHEN id < 0 THEN (SELECT max(1 / (id - id)) FROM w) ELSE a END RETURNING id, a;
SELECT id, coalesce(id, (SELECT max(1 / (id - id)) FROM w)) FROM u ORDER BY id;
DECLARE c CURSOR FOR SELECT coalesce(id, (SELECT max(1 / (id - id)) FROM w)) FROM u ORDER BY 1;
FETCH 2 FROM c;
COMMIT;
CREATE SEQUENCE draws;
SELECT coalesce(id, (SELECT nextval('draws'))) FROM u;
SELECT CASE WHEN id > 1 THEN (SELECT nextval('draws')) END FROM u;
SELECT nextval('draws');

SELECT count(*), count(u.id), count(w.id) FROM u FULL JOIN w ON true;
SELECT count(*), count(u.id), count(w.id) FROM u FULL JOIN w ON false;
SELECT count(*) FROM u FULL JOIN w ON 1 = 1;
SELECT count(*) FROM u FULL JOIN loc ON 1 = 0 WHERE u.k = 1 OR u.k IS NULL;
SELECT count(*) FROM u FULL JOIN w ON u.k < w.k;
SELECT count(*) FROM u FULL JOIN w ON u.k < w.k WHERE u.a IS NOT NULL;
SELECT count(*) FROM u FULL JOIN w ON u.k < w.k WHERE abs(w.id) > 1;
SELECT count(*) FROM u FULL JOIN w ON u.k < w.k WHERE w.id = 1 OR w.id = 3;
SELECT count(*) FROM (u FULL JOIN w ON u.k <> w.k) JOIN ref ON ref.k + 0 = w.k + 0;
SELECT count(*) FROM (SELECT u.k, w.id FROM u FULL JOIN w ON u.k < w.k) x WHERE x.k + 1 > 2;
SELECT count(*) FROM u FULL JOIN w ON u.k = w.k OR u.id = w.id WHERE u.id IN (SELECT id FROM w);
SELECT count(*) FROM (u FULL JOIN w ON u.k < w.k) LEFT JOIN u x ON x.a = u.id JOIN t ON t.a = w.b;
SELECT count(*) FROM u FULL JOIN (SELECT 1 AS one FROM w) x ON u.k = x.one;
SELECT count(*) FROM (SELECT 1 AS one FROM u) y FULL JOIN (SELECT 1 AS one FROM w) x ON y.one = x.one;
SELECT count(*) FROM u FULL JOIN w ON u.k = w.k + (SELECT min(k) FROM ref);
SELECT count(*) FROM u FULL JOIN w ON u.k = (SELECT max(k) FROM loc WHERE loc.k <= w.k);
SELECT count(*) FROM u FULL JOIN w ON (SELECT count(*) FROM ref) > 0;
SELECT count(*) FROM u FULL JOIN w ON (u.k = w.k AND u.id = 1) OR (u.k = w.k AND w.id = 2);
SELECT count(*) FROM u FULL JOIN w ON true WHERE u.k = 1 AND w.k = 1;
SELECT (SELECT count(*) FROM u FULL JOIN w ON u.k = ref.k WHERE u.id + w.id > 0) FROM ref;

SELECT to_json(j), j FROM u JOIN w USING (k) AS j;
SELECT row_to_json(j.*), count(*) FROM u FULL JOIN w USING (k, id) AS j GROUP BY j.k, j.id;
SELECT j.k, (SELECT x.k FROM (SELECT j.k FROM ref FULL JOIN loc USING (k) WHERE k = j.k) x LIMIT 1) FROM u FULL JOIN w USING (k) AS j GROUP BY k;
SELECT i.k, (SELECT count(*) FROM ref FULL JOIN w USING (k) AS j WHERE j.k < i.k) FROM u RIGHT JOIN w USING (k) AS i;
SELECT generate_series(1, 3) AS n, count(*), rank() OVER (ORDER BY generate_series(1, 3)) FROM u GROUP BY n;
SELECT array_agg(DISTINCT (SELECT max(w.id) FROM w WHERE w.b = u.a) ORDER BY (SELECT max(w.id) FROM w WHERE w.b = u.a) DESC) FROM u;
SELECT k, string_agg(DISTINCT a || (SELECT count(*)::text FROM w), ',' ORDER BY a || (SELECT count(*)::text FROM w)) FROM u GROUP BY k;
SELECT 1 + (SELECT count(*) FROM w WHERE w.k = u.k), grouping((SELECT count(*) FROM w WHERE w.k = u.k)), count(*) FROM u
  GROUP BY GROUPING SETS (((SELECT count(*) FROM w WHERE w.k = u.k)), ((SELECT count(*) FROM w WHERE w.k = u.k), a), ());
SELECT (SELECT max(k) FROM w) + 1, count(*) FROM u GROUP BY CUBE ((SELECT max(k) FROM w));
CREATE FUNCTION whole() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 100; END';
SELECT count(*) FROM u TABLESAMPLE SYSTEM (whole());
SELECT loc.k, count(u.id) FROM loc LEFT JOIN u TABLESAMPLE SYSTEM (100 * (coalesce(loc.k, 0) % 2)) REPEATABLE (length(loc.label)) ON true GROUP BY 1;
SELECT (SELECT count(*) FROM w TABLESAMPLE BERNOULLI (u.id + 100)) FROM u;

PREPARE some_of(int, text) AS SELECT id, k, $2 AS label FROM u WHERE id > $1;
CREATE TABLE made AS EXECUTE some_of(1 + 1, 'x') DISTRIBUTED BY (id);
CREATE TEMP TABLE bare (a, b) AS EXECUTE some_of(0, NULL) WITH NO DATA;
SELECT * FROM made UNION ALL TABLE bare;
DROP TABLE bare;
CREATE TABLE none AS EXECUTE missing;
PREPARE wipe AS DELETE FROM made RETURNING id;
CREATE TABLE none AS EXECUTE wipe;

CREATE DOMAIN small AS int;
CREATE TYPE span AS (low int, names text[]);
CREATE TABLE odd (id int, n small, s span, c text COLLATE "C", i text COLLATE "und-x-icu") DISTRIBUTED BY (id);
INSERT INTO odd (id, n, s.low, s.names, c, i) SELECT g, g * 5, '7', '{a,b}', 'B', 'a' FROM generate_series(1, 6) g;
ALTER DOMAIN small ADD CHECK (VALUE < 10) NOT VALID;
SELECT a.n, b.s FROM odd a JOIN odd b ON b.n = a.id * 5 ORDER BY a.n;
SELECT upper(c COLLATE "POSIX") FROM odd UNION SELECT i FROM odd ORDER BY 1;
SELECT i FROM odd EXCEPT ALL SELECT c COLLATE "C" FROM odd WHERE id = 1;
CREATE VIEW just_odd AS SELECT id, c FROM ONLY odd;
INSERT INTO just_odd SELECT id + 10, 'x' FROM u RETURNING *;
CREATE VIEW ring AS WITH RECURSIVE r (n) AS (SELECT k FROM u WHERE id = 1 UNION ALL SELECT n % 2 + 1 FROM r)
  CYCLE n SET seen TO numeric '1.5' DEFAULT 0 USING path SELECT n, seen FROM r;
TABLE ring;
UPDATE loc SET label = label WHERE (SELECT count(*) FROM w WHERE w.b = loc.k) + loc.k > 1 RETURNING k;
SELECT count(*) FROM u WHERE id > 0 OR (SELECT sum(1 / (id - id)) FROM w) > 0;
INSERT INTO t (id, d) SELECT id + 1000, 1 FROM u ON CONFLICT (id) DO UPDATE SET a = (SELECT sum(1 / (id - id)) FROM w);
MERGE INTO t USING u ON t.id = u.id WHEN MATCHED AND u.id < 0 THEN UPDATE SET a = (SELECT sum(1 / (id - id)) FROM w);
SELECT DISTINCT ON (coalesce(a, (SELECT max(b) FROM w))) id FROM u ORDER BY coalesce(a, (SELECT max(b) FROM w)), id;
SELECT u.a AS j, count(*) FROM u JOIN w USING (k) AS j GROUP BY j;
SELECT count(ref.k) FROM u JOIN w USING (k) AS ref WHERE EXISTS (SELECT FROM loc, ref WHERE ref.label > '');
