-- Few rows that look up many, off the key: only the matches move.
CREATE TABLE few (id int PRIMARY KEY, kind int, a int, b text) DISTRIBUTED BY (id);
CREATE TABLE tags (id int, tag text) DISTRIBUTED BY (id);
CREATE TABLE few_local (id int, a int);
CREATE TABLE few_copied (id int, a int) DISTRIBUTED REPLICATED;
CREATE TABLE many (id int, a bigint, b varchar(10), x numeric) DISTRIBUTED BY (id);
INSERT INTO few SELECT g, g % 100, nullif(g * 7 % 2100, 21), 'b' || g % 3 FROM generate_series(1, 2000) g;
INSERT INTO tags SELECT g, 't' || g % 200 FROM generate_series(1, 2000) g;
INSERT INTO few_local SELECT g, nullif(g * 301, 602) FROM generate_series(1, 9) g;
INSERT INTO few_copied SELECT g, nullif(g * 301, 602) FROM generate_series(1, 9) g;
INSERT INTO many SELECT g, nullif(g % 2000, 5), 'b' || g % 3, g % 7 FROM generate_series(1, 12000) g;
ANALYZE few, tags, few_local, few_copied, many;

-- stats: rowsShuffled <= 300
SELECT id, (SELECT sum(x) FROM many WHERE many.a = few.a) FROM few WHERE kind = 3;
-- stats: rowsShuffled <= 300
SELECT id FROM few WHERE kind = 3 AND 1 < (SELECT count(*) FROM many WHERE many.a = few.a AND many.b = few.b);
-- stats: rowsShuffled <= 300
SELECT id FROM few WHERE kind = 3 AND NOT EXISTS (SELECT FROM many WHERE many.a = few.a);
-- stats: rowsShuffled <= 300
SELECT id FROM few WHERE kind = 3 AND 4 NOT IN (SELECT x FROM many WHERE many.a = few.a);
-- stats: rowsShuffled <= 300
SELECT few.id, m.id FROM few, LATERAL (SELECT id FROM many WHERE many.a = few.a ORDER BY id LIMIT 2) m WHERE kind = 3;
-- stats: rowsShuffled <= 300
SELECT few.id, many.id FROM few LEFT JOIN many ON many.a = few.a WHERE kind = 3;
-- stats: rowsShuffled <= 300, rowsToCoordinator <= 300
SELECT id, (SELECT max(id) FROM many WHERE many.a = few_local.a) FROM few_local;
-- stats: rowsShuffled <= 300, rowsToCoordinator <= 300
SELECT id, (SELECT max(id) FROM many WHERE many.a = few_copied.a) FROM few_copied;

-- The outer table's condition is a subquery, and the rows that it drops must raise no error.
-- stats: rowsShuffled <= 300
SELECT id FROM few WHERE id IN (SELECT id FROM tags WHERE tag = 't1') AND a < 2000 AND a <> 5
  AND 60 / (SELECT count(*) FROM many WHERE many.a = few.a) = 10;

-- The column comes from either side of an outer join.
SELECT t.id, (SELECT count(*) FROM many WHERE many.a = f.a) FROM tags t LEFT JOIN few f ON f.id = t.id AND f.kind = 3 WHERE t.id < 300;
SELECT f.id, (SELECT count(*) FROM many WHERE many.a = f.a) FROM few f LEFT JOIN tags t ON f.id = t.id AND f.kind = 3 WHERE f.id < 300;
SELECT f.id, t.id, (SELECT count(*) FROM many WHERE many.a = f.a) FROM few f FULL JOIN tags t ON f.id = t.id AND f.kind = 3 WHERE f.id < 300;

-- These need rows that the equality does not match.
SELECT id, (SELECT count(*) FROM many WHERE many.a = few.a OR many.id < 3) FROM few WHERE kind = 3;
SELECT id, (SELECT count(*) FROM many LEFT JOIN few_copied c ON many.a = few.a) FROM few WHERE id = 3 OR id = 4;
SELECT id, (SELECT count(*) FROM (SELECT a FROM many ORDER BY id LIMIT 100) m WHERE m.a = few.a) FROM few WHERE kind = 3;

-- EXISTS and IN need each value once.
-- stats: rowsShuffled <= 4100
SELECT count(*) FROM few WHERE NOT EXISTS (SELECT FROM many WHERE many.a = few.id);
SELECT count(*) FROM few WHERE id IN (SELECT a FROM many);
SELECT count(*) FROM few WHERE EXISTS (SELECT FROM many WHERE many.a = few.id OFFSET 5);
SELECT count(*) FROM few WHERE EXISTS (SELECT FROM many WHERE many.a = few.id HAVING count(*) > 5);

UPDATE few SET b = (SELECT max(id)::text FROM many WHERE many.a = few.a) WHERE kind = 3;
DELETE FROM few WHERE kind = 4 AND EXISTS (SELECT FROM many WHERE many.a = few.a);
SELECT * FROM few WHERE kind IN (3, 4);

-- A join's key, and a materialized query's output, are computed only for the rows that pass the filters.
SELECT count(*) FROM few JOIN tags ON 60 / kind = tags.id WHERE kind IN (1, 2, 3, 4, 5);
SELECT count(*) FROM (SELECT 60 / kind AS n FROM few WHERE kind IN (1, 2, 3, 4, 5)) q JOIN tags ON n = id;
WITH s AS MATERIALIZED (SELECT 60 / kind AS n FROM few WHERE kind IN (1, 2, 3, 4, 5)) SELECT count(*) FROM s WHERE n = 30;
WITH s AS (SELECT n FROM (SELECT 60 / kind AS n FROM few WHERE kind IN (1, 2, 3, 4, 5)) q) SELECT count(*) FROM s a, s b WHERE a.n = 30 AND b.n = 20;
