-- The plans of INSERT ... SELECT.
SET howdah.shard_count = 4;
CREATE TABLE dist (text_id int, text_col text) DISTRIBUTED BY (text_id);
CREATE TABLE res (text_id int, val int) DISTRIBUTED BY (text_id);
CREATE TABLE apart (text_id int) DISTRIBUTED RANDOMLY;
CREATE FUNCTION process_array(t text[]) RETURNS int[] LANGUAGE sql IMMUTABLE RETURN ARRAY(SELECT length(unnest(t)));
INSERT INTO dist SELECT g, 'text' FROM generate_series(1, 500) g;
ANALYZE dist;

EXPLAIN INSERT INTO res SELECT text_id, length(text_col) FROM dist;
--| Plan: colocated
--| Stage 1: insert, 2 tasks on worker-1, worker-2
--|   SQL: INSERT INTO res AS res (text_id, val) OVERRIDING SYSTEM VALUE SELECT rows.c1, rows.c2 FROM (SELECT given.c1, given.c2::integer FROM (SELECT dist.text_id, length(dist.text_col) FROM dist AS dist) AS given(c1, c2)) AS rows(c1, c2) WHERE (SELECT howdah.signal())

EXPLAIN INSERT INTO res SELECT text_id + 1, length(text_col) FROM dist;
--| Plan: repartitioned
--| Stage 1: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT COALESCE(pg_catalog.hashint8(( new_9.c1::integer )::bigint), '-2147483648'::integer), new_9.c1, new_9.c2 FROM (SELECT given.c1::integer, given.c2::integer FROM (SELECT (dist.text_id + 1), length(dist.text_col) FROM dist AS dist) AS given(c1, c2)) AS new_9(c1, c2)
--|   Rows: repartitioned by hash for stage 2
--|   Why: each new row goes to the owner of its key
--| Stage 2: insert, up to 2 tasks on worker-1, worker-2
--|   SQL: INSERT INTO res AS res (text_id, val) OVERRIDING SYSTEM VALUE SELECT howdah_input_1.c1, howdah_input_1.c2 FROM stage_1 AS howdah_input_1

EXPLAIN INSERT INTO res (text_id, val)
SELECT id, v FROM (
  SELECT unnest(array_agg(text_id ORDER BY text_id)) id, unnest(process_array(array_agg(text_col ORDER BY text_id))) v
  FROM (SELECT text_id, text_col, (row_number() OVER () - 1) / 100 AS batch FROM dist) q GROUP BY batch) s;
--| Plan: through the coordinator
--| Stage 1: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT dist.text_id, dist.text_col FROM dist AS dist
--|   Rows: gathered for stage 2
--|   Why: a window is not partitioned by the distribution key: all rows must come together, but are distributed by dist.text_id
--| Stage 2: read, 1 task on catalog
--|   SQL: SELECT COALESCE(pg_catalog.hashint8(( new_13.c1::integer )::bigint), '-2147483648'::integer), new_13.c1, new_13.c2 FROM (SELECT given.c1::integer, given.c2::integer FROM (SELECT s.id, s.v FROM (SELECT unnest(groups_9.c2), unnest(process_array(groups_9.c3)) FROM (SELECT q.batch, array_agg(q.text_id ORDER BY q.text_id), array_agg(q.text_col ORDER BY q.text_id) FROM (SELECT howdah_input_1.c1, howdah_input_1.c2, ((row_number() OVER ( ) - 1) / 100) FROM stage_1 AS howdah_input_1) AS q(text_id, text_col, batch) GROUP BY 1) AS groups_9(c1, c2, c3)) AS s(id, v)) AS given(c1, c2)) AS new_13(c1, c2)
--|   Rows: repartitioned by hash for stage 3
--|   Why: each new row goes to the owner of its key
--| Stage 3: insert, up to 2 tasks on worker-1, worker-2
--|   SQL: INSERT INTO res AS res (text_id, val) OVERRIDING SYSTEM VALUE SELECT howdah_input_2.c1, howdah_input_2.c2 FROM stage_2 AS howdah_input_2

SET howdah.allow_unsafe_insert_select_pushdown = on;
EXPLAIN INSERT INTO res (text_id, val)
SELECT id, v FROM (
  SELECT unnest(array_agg(text_id ORDER BY text_id)) id, unnest(process_array(array_agg(text_col ORDER BY text_id))) v
  FROM (SELECT text_id, text_col, (row_number() OVER () - 1) / 100 AS batch FROM dist) q GROUP BY batch) s;
--| Plan: shard by shard
--| Stage 1: insert, 4 tasks on worker-1, worker-2
--|   SQL: INSERT INTO res AS res (text_id, val) OVERRIDING SYSTEM VALUE SELECT rows.c1, rows.c2 FROM (SELECT batch.c1, batch.c2 FROM (pg_catalog.unnest( ($-1::int4range[]) ) AS task(shards) INNER JOIN LATERAL (SELECT given.c1::integer, given.c2::integer FROM LATERAL (SELECT s.id, s.v FROM LATERAL (SELECT howdah.batch_key( unnest(groups_9.c2) ,  pg_catalog.generate_subscripts( groups_9.c2 , 1) ), unnest(process_array(groups_9.c3)) FROM LATERAL (SELECT q.batch, array_agg(q.text_id ORDER BY q.text_id), array_agg(q.text_col ORDER BY q.text_id) FROM LATERAL (SELECT dist.text_id, dist.text_col, ((row_number() OVER ( ) - 1) / 100) FROM (dist AS dist INNER JOIN (SELECT ) AS one ON ((((( COALESCE(pg_catalog.hashint8(( dist.text_id )::bigint), '-2147483648'::integer) )::bigint + 2147483648) * 4) >> 32)::integer <@ task.shards))) AS q(text_id, text_col, batch) GROUP BY 1) AS groups_9(c1, c2, c3)) AS s(id, v)) AS given(c1, c2)) AS batch(c1, c2) ON true)) AS rows(c1, c2) WHERE (SELECT howdah.signal())

-- Each of these breaks one rule.
EXPLAIN INSERT INTO res SELECT text_id + 1 FROM dist;
--| Plan: repartitioned
--| Note: Not run shard by shard: the target's key is neither the source's key column nor unnest(array_agg(key))
--| Stage 1: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT COALESCE(pg_catalog.hashint8(( new_9.c1::integer )::bigint), '-2147483648'::integer), new_9.c1 FROM (SELECT given.c1::integer FROM (SELECT (dist.text_id + 1) FROM dist AS dist) AS given(c1)) AS new_9(c1)
--|   Rows: repartitioned by hash for stage 2
--|   Why: each new row goes to the owner of its key
--| Stage 2: insert, up to 2 tasks on worker-1, worker-2
--|   SQL: INSERT INTO res AS res (text_id) OVERRIDING SYSTEM VALUE SELECT howdah_input_1.c1 FROM stage_1 AS howdah_input_1

EXPLAIN INSERT INTO res SELECT text_id FROM apart;
--| Plan: repartitioned
--| Note: Not run shard by shard: a source is not colocated with the target
--| Stage 1: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT COALESCE(pg_catalog.hashint8(( new_9.c1::integer )::bigint), '-2147483648'::integer), new_9.c1 FROM (SELECT given.c1 FROM (SELECT apart.text_id FROM apart AS apart) AS given(c1)) AS new_9(c1)
--|   Rows: repartitioned by hash for stage 2
--|   Why: each new row goes to the owner of its key
--| Stage 2: insert, up to 2 tasks on worker-1, worker-2
--|   SQL: INSERT INTO res AS res (text_id) OVERRIDING SYSTEM VALUE SELECT howdah_input_1.c1 FROM stage_1 AS howdah_input_1

EXPLAIN INSERT INTO res SELECT a.text_id FROM dist a, dist b WHERE a.text_col = b.text_col;
--| Plan: repartitioned
--| Note: Not run shard by shard: the sources are not joined on the distribution key
--| Stage 1: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT b.text_col FROM dist AS b
--|   Rows: broadcast to stage 2
--|   Why: the join is not on the distribution key of colocated tables: it is on dist.text_col = dist.text_col, but one side is distributed by dist.text_id and the other distributed by dist.text_id
--| Stage 2: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT new_10.c1 FROM (SELECT given.c1 FROM (SELECT a.text_id FROM (dist AS a INNER JOIN stage_1 AS howdah_input_1 ON (a.text_col = howdah_input_1.c1))) AS given(c1)) AS new_10(c1)
--|   Rows: kept in place for stage 3
--|   Why: the source is colocated with the target
--| Stage 3: insert, up to 2 tasks on worker-1, worker-2
--|   SQL: INSERT INTO res AS res (text_id) OVERRIDING SYSTEM VALUE SELECT howdah_input_2.c1 FROM stage_2 AS howdah_input_2

EXPLAIN INSERT INTO res SELECT text_id, random() FROM dist;
--| Plan: colocated
--| Note: Not run shard by shard: the statement calls a volatile function
--| Stage 1: insert, 2 tasks on worker-1, worker-2
--|   SQL: INSERT INTO res AS res (text_id, val) OVERRIDING SYSTEM VALUE SELECT rows.c1, rows.c2 FROM (SELECT given.c1, given.c2::integer FROM (SELECT dist.text_id, random() FROM dist AS dist) AS given(c1, c2)) AS rows(c1, c2) WHERE (SELECT howdah.signal())

EXPLAIN INSERT INTO res SELECT text_id FROM dist LIMIT 5;
--| Plan: through the coordinator
--| Note: Not run shard by shard: the statement has a LIMIT or an OFFSET
--| Stage 1: read, 2 tasks on worker-1, worker-2
--|   SQL: SELECT partial_10.c1 FROM (SELECT dist.text_id FROM dist AS dist LIMIT 5) AS partial_10(c1)
--|   Rows: gathered for stage 2
--|   Why: an order or a limit spans all workers
--| Stage 2: read, 1 task on catalog
--|   SQL: SELECT COALESCE(pg_catalog.hashint8(( new_11.c1::integer )::bigint), '-2147483648'::integer), new_11.c1 FROM (SELECT given.c1 FROM (SELECT howdah_input_1.c1 FROM stage_1 AS howdah_input_1 LIMIT 5) AS given(c1)) AS new_11(c1)
--|   Rows: repartitioned by hash for stage 3
--|   Why: each new row goes to the owner of its key
--| Stage 3: insert, up to 2 tasks on worker-1, worker-2
--|   SQL: INSERT INTO res AS res (text_id) OVERRIDING SYSTEM VALUE SELECT howdah_input_2.c1 FROM stage_2 AS howdah_input_2
