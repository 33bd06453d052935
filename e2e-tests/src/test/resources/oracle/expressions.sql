-- Every form of expression, mostly over rows that have moved.
-- include: kinds.fixture
SELECT t.* FROM t FULL JOIN u ON u.a = t.a AND u.id < 3;
SELECT t, u, t IS NULL, u IS NOT NULL, (t).p, (u.*)::text FROM t FULL JOIN u ON u.id = t.a;
SELECT row_to_json(t), to_jsonb(u.*), ROW(t.*, 1)::text, count(*) OVER () FROM t JOIN u ON u.id = t.a;
SELECT row_to_json(x) FROM (SELECT id, s AS "Odd name", p FROM t) x JOIN u ON u.a = x.id;
SELECT x, count(*) FROM (SELECT k, a FROM t) x GROUP BY x ORDER BY x;
SELECT (k, a), ROW(s) FROM t ORDER BY 1, 2;
SELECT DISTINCT (k, m) FROM t;
SELECT count(DISTINCT (k, a)), count(DISTINCT t), count(t.*) FROM (SELECT k, a FROM t) t;
SELECT count(DISTINCT (k, a)), count(DISTINCT p), count(DISTINCT arr), min(arr), max(m) FROM t;
SELECT json_agg(x ORDER BY x.id) FROM (SELECT id, s FROM u) x;
SELECT array_agg(u ORDER BY id), jsonb_object_agg(id, s) FROM u;
SELECT id FROM t WHERE (k, a) > (3, 1) AND (k, id) <> (4, 4) AND ROW(k, a) IS NOT NULL AND (k, a) IS DISTINCT FROM (5, 0);
SELECT id FROM t WHERE (id, k) IN ((1, 1), (2, 2), (30, 3));
SELECT id FROM t WHERE (k, a) = (SELECT k, a FROM u WHERE id = 1);
SELECT id FROM t WHERE (k, a) < (SELECT u.k, u.a FROM u WHERE u.id = t.id);
SELECT id FROM t WHERE (k, a) <> (SELECT u.k, u.a FROM u WHERE u.id = t.id);
SELECT id FROM t WHERE (k, a) >= ALL (SELECT k, a FROM u WHERE k < 4);
SELECT id, (k, a) <> ANY (SELECT k, a FROM u WHERE k = 1), (k, a) = ALL (SELECT k, a FROM u WHERE id = 1) FROM t;
SELECT id FROM t WHERE p IN (SELECT p FROM t WHERE id < 3);
SELECT id FROM t WHERE ROW(k) IN (SELECT k FROM u) AND ROW(a) < ANY (SELECT k FROM u);
SELECT id FROM t WHERE s LIKE ANY (SELECT left(s, 0) || 'a%' FROM u) AND s NOT ILIKE ALL (ARRAY['x%', 'y%']);
SELECT id FROM t WHERE k = ANY ((SELECT array_agg(a) FROM u)::int[]) AND a = ANY (ARRAY(SELECT k FROM u));
SELECT id FROM t WHERE id = ANY ('{{1,2},{3,4}}') OR id = ANY (ARRAY[[5, 6], [7, 8]]) OR id = ANY (ARRAY[]::int[]);
SELECT arr[1], arr[1:2], arr[:1], arr[u.a:], (arr || 5)[4], j['l'][0], (p).x, (p).*, (ARRAY[p])[1].y FROM t JOIN u ON u.id = t.a;
SELECT (SELECT arr FROM t WHERE t.id = u.id)[2], (ARRAY(SELECT id FROM t ORDER BY n DESC))[u.id], (SELECT p FROM t WHERE id = 1).y FROM u;
SELECT (p).x, arr[1], count(*) FROM t GROUP BY 1, 2;
SELECT (p).x, (p).y, count(*) FROM t GROUP BY p;
SELECT s FROM t ORDER BY s COLLATE "unicode", id;
SELECT s COLLATE "unicode" AS s, count(*) FROM t GROUP BY 1 ORDER BY 1 DESC;
SELECT min(s COLLATE "unicode"), max(x), COLLATION FOR (min(x)) FROM (SELECT s, s COLLATE "unicode" AS x FROM t) q;
SELECT x FROM (SELECT s COLLATE "unicode" AS x FROM t UNION SELECT s FROM u) q ORDER BY x;
SELECT x FROM (SELECT s COLLATE "unicode" AS x FROM t UNION ALL SELECT label FROM loc) q WHERE x < 'B' ORDER BY x;
CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
SELECT count(*) FROM t GROUP BY s COLLATE blind;
SELECT count(*), count(DISTINCT x.s COLLATE blind) FROM t x FULL JOIN t y ON x.s = y.s COLLATE blind;
SELECT id FROM t ORDER BY m USING >, r USING <, id;
SELECT id FROM t ORDER BY s USING ~>~ NULLS LAST, id LIMIT 7;
SELECT at AT TIME ZONE 'Asia/Tokyo', at AT LOCAL, extract(hour FROM at), date_trunc('day', at, 'UTC'), (at, iv) OVERLAPS (at, at), iv::interval day to hour,
  at::timestamp(0), at::time(2) with time zone, f::double precision, bits::bit varying(2), v::varchar(1), c::"char", n::numeric(5, -1) FROM t JOIN u ON u.id = t.a;
SELECT substring(t.s FROM 1 FOR 1), substring(t.s SIMILAR '%#"b#"' ESCAPE '#'), trim(LEADING 'a' FROM t.s), trim(t.s), position('b' IN t.s),
  overlay(t.s PLACING 'x' FROM 1), normalize(t.s, NFD), t.s IS NFC NORMALIZED, t.s SIMILAR TO 'a%', t.s LIKE 'a!%' ESCAPE '!' FROM t JOIN u ON u.id = t.a;
SELECT -t.a, +t.a, @ t.a, ~ t.a, |/ t.id, - (-t.a), 2 ^ -t.a, -1, -1.5, 1e3, '-0'::float8, B'101' & bits, t.a BETWEEN SYMMETRIC 3 AND 1, j ? 'a', j ?| '{a}', j #>> '{l,0}',
  j @? '$.l[*] ? (@ > 3)', NOT t.a > 1, (t.a > 1) IS UNKNOWN, greatest(t.a, u.k), nullif(t.a, 1) FROM t JOIN u ON u.id = t.a;
SELECT CASE t.a WHEN 1 THEN 'one' WHEN u.k THEN CASE WHEN t.k > 2 THEN 'in' END END::varchar(2), CASE m WHEN 'sad' THEN 1 ELSE 2.5 END FROM t JOIN u ON u.id = t.a;
SELECT concat_ws('-', VARIADIC arr), format('%s', VARIADIC ARRAY[t.s]), make_interval(days => t.a, mins => u.a), num_nulls(t.a, t.k) FROM t JOIN u ON u.id = t.a;
SELECT make_interval(days => k), extract(day FROM make_interval(days => k)) FROM t FULL JOIN u USING (id) JOIN (SELECT 1 AS days, 2 AS day) x ON true FULL JOIN (SELECT 1 AS days, 2 AS day) y USING (days, day), LATERAL (SELECT 1) z WHERE false;
SELECT c, v, d, pg_typeof(d), c || '|', c = 'c1  ', c::text = v, by, f, r * int4range(1, 9) FROM t FULL JOIN u ON u.id = t.a;
SELECT x.d, pg_typeof(x.d), count(*) FROM (SELECT d FROM u LEFT JOIN t ON t.id = u.k) x GROUP BY ROLLUP (x.d);
SELECT count(*) FROM t x JOIN t y ON x.c = y.c::varchar || ' ' AND x.m = y.m AND x.r && y.r;
SELECT count(*) FROM t x FULL JOIN t y ON x.c = (y.c::text || ' ')::char(6);
SELECT count(*) FROM t x FULL JOIN t y ON x.m = y.m AND x.p = y.p;
SELECT count(*) FROM t x FULL JOIN t y ON x.n = y.id;
SELECT count(*) FROM t x FULL JOIN t y ON x.at::date = y.at;
SELECT count(*) FROM t x FULL JOIN t y ON x.iv = y.id * interval '24 hours 2 min';
SELECT range_agg(r), bit_or(bits), avg(iv), sum(iv), avg(n), stddev(n), variance(a), avg(f), corr(f, a), bool_or(a > 3), sum(d), sum(n::money) FROM t;
SELECT mode() WITHIN GROUP (ORDER BY a), percentile_cont(ARRAY[0.25, 0.5]) WITHIN GROUP (ORDER BY n DESC), rank(2, 'b') WITHIN GROUP (ORDER BY a, s) FILTER (WHERE id > 3) FROM t;
SELECT k, percentile_disc(k / 10.0) WITHIN GROUP (ORDER BY id) FROM t GROUP BY k;

-- JSON and XML
SELECT JSON_OBJECT('a': t.a, 'u' VALUE u.s ABSENT ON NULL WITH UNIQUE KEYS RETURNING jsonb), JSON_ARRAY(t.a, js FORMAT JSON NULL ON NULL RETURNING varchar(90)),
  JSON(js::text WITH UNIQUE KEYS), JSON_SCALAR(n), JSON_SERIALIZE(js RETURNING bytea), js IS JSON OBJECT WITH UNIQUE KEYS, t.s IS NOT JSON FROM t JOIN u ON u.id = t.a;
SELECT JSON_EXISTS(j, '$.l[*] ? (@ > $x)' PASSING u.k AS x FALSE ON ERROR), JSON_VALUE(j, '$.q' RETURNING numeric(4,1) DEFAULT -1 ON EMPTY DEFAULT t.id ON ERROR),
  JSON_QUERY(j, '$.l[*]' WITH CONDITIONAL WRAPPER EMPTY ARRAY ON EMPTY), JSON_QUERY(j, '$.a' RETURNING text OMIT QUOTES) FROM t JOIN u ON u.id = t.a;
SELECT k, JSON_ARRAYAGG(a ORDER BY id DESC NULL ON NULL RETURNING jsonb) FILTER (WHERE id > 2), JSON_OBJECTAGG(id: s RETURNING jsonb) FROM t GROUP BY k;
SELECT id, JSON_ARRAYAGG(a) OVER (PARTITION BY k ORDER BY id), JSON_OBJECTAGG(id: a) OVER (ORDER BY id ROWS 1 PRECEDING) FROM t;
SELECT JSON_ARRAY(SELECT id FROM t ORDER BY id), JSON_ARRAY(SELECT s FROM u WHERE false RETURNING jsonb);
SELECT id, JSON_ARRAY(SELECT u.id FROM u WHERE u.k = t.k ORDER BY 1) FROM t;
SELECT t.id, x.* FROM t, JSON_TABLE(j, '$' PASSING t.k AS k COLUMNS (o FOR ORDINALITY, a numeric(3,1) PATH '$.a' DEFAULT 0 ON EMPTY, e bool EXISTS PATH '$.q',
  NESTED PATH '$.l[*]' COLUMNS (id int PATH '$', "Q" jsonb PATH '$' WITH WRAPPER))) x JOIN u ON u.id = x.id;
SELECT * FROM JSON_TABLE((SELECT jsonb_agg(id) FROM u), '$[*]' COLUMNS (id int PATH '$')) LEFT JOIN w USING (id);
SELECT x.* FROM t, JSON_TABLE(j, '$.l[*]' COLUMNS (v int PATH '$', o FOR ORDINALITY)) AS x(first);
SELECT xmlelement(NAME row, xmlattributes(t.id AS id, u.s), xmlforest(t.a, n AS "N"), xmlcomment('c')), xmlconcat(xmlpi(NAME php, u.s), xmlparse(CONTENT u.s)),
  xmlserialize(CONTENT xmlelement(NAME a) AS varchar(20) INDENT), xmlroot(xmlelement(NAME b), VERSION '1.0', STANDALONE YES), xmlelement(NAME c) IS DOCUMENT,
  xmlexists('//a' PASSING BY REF xmlelement(NAME a)) FROM t JOIN u ON u.id = t.a;
SELECT xmlagg(xmlelement(NAME i, id) ORDER BY id) FROM t;
SELECT x.* FROM t, XMLTABLE(XMLNAMESPACES('urn:a' AS p), '/r' PASSING xmlelement(NAME r, xmlforest(t.id, t.a)) COLUMNS o FOR ORDINALITY, id int PATH 'id' NOT NULL, a int DEFAULT t.k) x JOIN u ON u.a = x.a;

-- Users' own functions, operators, aggregates and casts
CREATE FUNCTION near(x int, y int DEFAULT 1) RETURNS bool LANGUAGE sql IMMUTABLE RETURN abs(x - y) <= 1;
CREATE OPERATOR ~~~ (LEFTARG = int, RIGHTARG = int, FUNCTION = near);
CREATE FUNCTION listed(x int, y int) RETURNS bool LANGUAGE sql STABLE RETURN EXISTS (SELECT FROM loc WHERE k = x + y);
CREATE OPERATOR <+> (LEFTARG = int, RIGHTARG = int, FUNCTION = listed);
CREATE AGGREGATE total(int) (SFUNC = int4pl, STYPE = int, INITCOND = 0);
SELECT t.id, near(y => t.a, x => u.a), near(t.k) FROM t JOIN u ON t.k ~~~ u.id;
SELECT id FROM t WHERE a ~~~ ALL (SELECT b FROM w WHERE b > 0) AND k ~~~ ANY (ARRAY[1, 2]);
SELECT t.id FROM t JOIN u ON t.k <+> u.id;
SELECT id FROM t WHERE a <+> ANY (SELECT b FROM w);
SELECT k, total(a), total(DISTINCT a), total(total(a)) OVER (ORDER BY k) FROM t GROUP BY k;
CREATE FUNCTION label(t) RETURNS text LANGUAGE sql IMMUTABLE RETURN $1.s || $1.id;
SELECT t.label, label(t) FROM t JOIN u ON u.id = t.a;
CREATE VIEW narrow AS SELECT id, s FROM u;
CREATE FUNCTION caption(narrow) RETURNS text LANGUAGE sql IMMUTABLE RETURN $1.s || $1.id;
SELECT caption(x), x, pg_typeof(x)::text, row_to_json(x) FROM w LEFT JOIN narrow x ON x.id = w.k;
CREATE FUNCTION mood_of(int) RETURNS mood LANGUAGE sql STABLE RETURN (SELECT CASE WHEN count(*) > 0 THEN 'glad' ELSE 'sad' END::mood FROM loc WHERE k = $1);
CREATE CAST (int AS mood) WITH FUNCTION mood_of(int);
SELECT id, id::mood FROM t;
DROP CAST (int AS mood);
CREATE FUNCTION pairs(int) RETURNS SETOF pair LANGUAGE sql STABLE AS 'SELECT k, label FROM loc WHERE k < $1';
SELECT id, (pairs(k)).* FROM t;
SELECT id, x.* FROM t LEFT JOIN pairs(t.k) x ON true;

-- Functions that return sets
SELECT id, unnest(arr), generate_series(1, a) FROM t ORDER BY 1, 2, 3 LIMIT 11;
SELECT unnest(arr), count(*) FROM t GROUP BY 1;
SELECT unnest(arr), array_agg(id ORDER BY id) FROM t GROUP BY 1;
SELECT id, count(*) OVER (PARTITION BY unnest(arr)) FROM t;
SELECT k, generate_series(1, count(*)) FROM t GROUP BY k;
SELECT DISTINCT unnest(arr) FROM t;
SELECT DISTINCT ON (k) k, generate_series(1, 2) FROM t ORDER BY k, id LIMIT 3;
SELECT count(*) FROM (SELECT id, unnest(arr) FROM t) x;
SELECT jsonb_each(j) FROM t ORDER BY 1;

-- System columns and values that only the catalog knows
SELECT tableoid::regclass, count(*), count(DISTINCT ctid), bool_and(xmin::text <> '0') FROM t GROUP BY 1;
SELECT c.relname, count(*) FROM t JOIN pg_class c ON c.oid = t.tableoid GROUP BY 1;
SELECT id, 'u'::regclass, current_schema = current_schema(), at < now(), at < current_date + 9999, age(at) < '999 years' FROM t;
SELECT count(DISTINCT x), count(DISTINCT y) FROM (SELECT now() AS x, localtimestamp(3) AS y FROM t) q;
SELECT count(*) FROM t WHERE 'now'::timestamptz = now() AND 'today' = current_date;
SELECT count(*) FROM t WHERE 'now'::text::timestamptz = now();
SELECT count(*) FROM t WHERE 'pg_monitor'::regrole IS NOT NULL;
SELECT CAST('pg_monitor' AS regrole), 'pg_monitor'::regrole::text, count(*) FROM ref;
SELECT count(DISTINCT r) FROM (SELECT (SELECT random()) AS r FROM t) x;
SELECT count(DISTINCT r) FROM t, (SELECT random() AS r) x;
SELECT count(DISTINCT r) FROM t, random() r;
WITH x AS (SELECT id, random() AS r FROM t) SELECT count(*) FROM x JOIN x y USING (r);
SELECT count(*) FROM (SELECT id, random() AS r FROM t) x JOIN u ON u.id = x.id WHERE r = r;

-- Subqueries that PostgreSQL never runs
SELECT CASE WHEN count(*) > 0 THEN 0 ELSE (SELECT id FROM u) END FROM t;
SELECT id FROM t WHERE EXISTS (SELECT 1 / (a - a) FROM u WHERE u.k = t.k);
SELECT (SELECT id FROM u) FROM t;
SELECT (SELECT id FROM u WHERE u.k = t.k) FROM t;

-- Values that must keep their meaning when they move
CREATE MATERIALIZED VIEW mv AS SELECT k, count(*) AS n FROM u GROUP BY k;
SELECT mv, t.id FROM mv JOIN t USING (k);
SELECT c.relname, c.relkind, c.relacl, c.oid::regclass FROM pg_class c JOIN t ON t.id = c.relnatts AND c.oid = 'u'::regclass;
SELECT c::text IS NULL FROM pg_attrdef c JOIN t ON t.id = c.adnum AND c.adrelid = 'u'::regclass;
SELECT x.oid = 'u'::regclass FROM (SELECT 'u'::regclass AS oid) x, u;
SELECT count(*) FROM (SELECT oid::regclass AS r FROM pg_class WHERE oid IN ('u'::regclass, 'w'::regclass)) x JOIN (SELECT tableoid AS o FROM u) y ON x.r = y.o;
SELECT count(*) FROM u WHERE tableoid = 'u'::regclass;
SELECT count(*) FROM u WHERE tableoid IN (SELECT oid FROM pg_class);
SELECT id FROM t WHERE a <> 0 AND 10 / a IN (SELECT k FROM u);
SELECT DISTINCT NULL, 'x' FROM u;
SELECT pg_sleep(0), id FROM u ORDER BY id LIMIT 2;
SELECT pg_sleep(0), count(*) OVER () FROM (SELECT pg_sleep(0) FROM u) x;
SELECT v FROM t UNION SELECT c FROM t;
SELECT to_tsvector('english', s), s::name, s::tsvector, point(a, k), a::oid FROM u ORDER BY a, id LIMIT 40 OFFSET 1;
SELECT ctid::text <> '' FROM u x WHERE ctid IN (SELECT min(ctid) FROM u GROUP BY a);
SELECT array_agg(arr ORDER BY id), array_agg(ARRAY[[k], [a]] ORDER BY id), array_agg(by ORDER BY id) FROM t;
SELECT x FROM (SELECT ('[0:1]={' || k || ',2}')::int[] AS x, a FROM u) q FULL JOIN w ON w.b = q.a;
SELECT count(*) FROM t x FULL JOIN t y ON x.f = y.id / 7.0::float8;
SELECT count(*) FROM t WHERE f IN (SELECT f FROM t);

-- Where two collations meet, the value has none, even after it has moved.
CREATE TABLE clashing (k int, a text COLLATE "C", b text COLLATE "POSIX") DISTRIBUTED BY (k);
INSERT INTO clashing VALUES (1, 'A', 'b'), (2, 'C', 'd');
SELECT lower(x) FROM (SELECT a || b AS x FROM clashing ORDER BY k LIMIT 1) first;
