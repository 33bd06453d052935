CREATE TABLE model (id int, k int, a int, b bigint, n numeric(6,1), s text);
CREATE FUNCTION sample(size int, width int, salt int) RETURNS SETOF model LANGUAGE sql IMMUTABLE AS $$
  SELECT g, nullif(abs(hashint4(g + salt * 7919)) % width, 7), nullif(abs(hashint4(g + salt * 104729)) % width, 3),
    nullif(least(abs(hashint4(g - salt * 7907)) % width, abs(hashint4(g - salt * 911)) % width), 5),
    nullif(abs(hashint4(g * salt + 17)) % width, 4) / 2.0, 's' || nullif(abs(hashint4(g * salt - 31)) % width, 2)
  FROM generate_series(1, size) g $$;
CREATE TABLE h1 (LIKE model) DISTRIBUTED BY (k);
CREATE TABLE h2 (LIKE model) DISTRIBUTED BY (k);
CREATE TABLE wide_key (id int, k bigint, a smallint, b int, n numeric(6,1), s varchar(10)) DISTRIBUTED BY (k);
CREATE TABLE apart (id int, k smallint, a bigint, b int, n numeric(6,1), s text);
howdah: SELECT create_distributed_table('apart', 'k', colocate_with => 'none', shard_count => 7);
CREATE TABLE by_id (LIKE model, PRIMARY KEY (id)) DISTRIBUTED BY (id);
CREATE TABLE by_text (LIKE model) DISTRIBUTED BY (s);
CREATE TABLE by_varchar (id int, k int, a int, b int, n numeric(6,1), s varchar(10)) DISTRIBUTED BY (s);
CREATE TABLE by_numeric (LIKE model) DISTRIBUTED BY (n);
CREATE TABLE parted (LIKE model) PARTITION BY RANGE (id) DISTRIBUTED BY (k);
CREATE TABLE parted_low PARTITION OF parted FOR VALUES FROM (0) TO (8);
CREATE TABLE parted_rest PARTITION OF parted DEFAULT;
CREATE TABLE empty (LIKE model) DISTRIBUTED BY (k);
CREATE TABLE strewn (LIKE model) DISTRIBUTED RANDOMLY;
CREATE TABLE ref (LIKE model) DISTRIBUTED REPLICATED;
CREATE TABLE loc (LIKE model);
CREATE TABLE big (LIKE model) DISTRIBUTED BY (k);
CREATE TABLE big_stale (LIKE model) WITH (autovacuum_enabled = off) DISTRIBUTED BY (a);
CREATE TABLE big_local (LIKE model);
INSERT INTO h1 SELECT * FROM sample(24, 12, 1);
INSERT INTO h2 SELECT * FROM sample(16, 14, 2);
INSERT INTO wide_key SELECT * FROM sample(18, 12, 3);
INSERT INTO apart SELECT * FROM sample(20, 12, 4);
INSERT INTO by_id SELECT * FROM sample(14, 12, 5);
INSERT INTO by_text SELECT * FROM sample(20, 12, 6);
INSERT INTO by_varchar SELECT * FROM sample(12, 12, 7);
INSERT INTO by_numeric SELECT * FROM sample(16, 12, 8);
INSERT INTO parted SELECT * FROM sample(18, 12, 9);
INSERT INTO strewn SELECT * FROM sample(20, 12, 10);
INSERT INTO ref SELECT * FROM sample(12, 12, 11);
INSERT INTO loc SELECT * FROM sample(12, 12, 12);
INSERT INTO big SELECT * FROM sample(1300, 900, 13);
INSERT INTO big_stale SELECT * FROM sample(4, 12, 14);
INSERT INTO big_local SELECT * FROM sample(1100, 900, 15);
ANALYZE h1, h2, wide_key, by_id, by_text, by_numeric, parted, strewn, ref, loc, big, big_stale, big_local;
INSERT INTO big_stale SELECT * FROM sample(1100, 900, 16) WHERE id > 4;
CREATE VIEW v_filter AS SELECT * FROM h1 WHERE a <> 1;
CREATE VIEW v_key AS SELECT * FROM h2 WHERE k = 4;
CREATE VIEW v_barrier WITH (security_barrier) AS SELECT * FROM v_filter WHERE b < 6;
CREATE VIEW v_group AS SELECT min(id) AS id, k, max(a) AS a, count(*) AS b, sum(n) AS n, min(s) AS s FROM h1 GROUP BY k;
CREATE VIEW v_outer AS SELECT x.id, y.k, coalesce(y.a, 0) AS a, x.b, y.n, x.s FROM h2 x LEFT JOIN by_id y ON y.id = x.k;
CREATE VIEW v_union AS SELECT * FROM h2 UNION ALL SELECT * FROM ref WHERE id < 5;
CREATE VIEW v_top AS SELECT * FROM apart ORDER BY a, id LIMIT 9;
