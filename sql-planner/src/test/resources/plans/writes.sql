-- One write of each kind.

INSERT INTO tenants VALUES (7, 'x') ON CONFLICT (tenant) DO UPDATE SET name = excluded.name RETURNING name;
--| routed stages:
--|   DIRECT on Owners, to the client
--|     INSERT INTO tenants AS tenants (tenant, name) OVERRIDING SYSTEM VALUE VALUES (7::integer, 'x'::text) ON CONFLICT ( tenant ) DO UPDATE SET name = excluded.name RETURNING WITH (OLD AS old_4, NEW AS new_5) tenants.name

INSERT INTO tenants SELECT tenant, 'x' FROM orders;
--| stages:
--|   DIRECT on Workers, no rows
--|     INSERT INTO tenants AS tenants (tenant, name) OVERRIDING SYSTEM VALUE SELECT rows.c1, rows.c2 FROM (SELECT given.c1, given.c2::text FROM (SELECT orders.tenant, 'x'::text FROM orders AS orders) AS given(c1, c2)) AS rows(c1, c2) WHERE (SELECT howdah.signal())

INSERT INTO customers SELECT id, 'x' FROM orders;
--| stages:
--|   READ on Workers, ByHash to input1
--|     SELECT COALESCE(pg_catalog.hashint8(( new_9.c1::integer )::bigint), '-2147483648'::integer), new_9.c1, new_9.c2 FROM (SELECT given.c1, given.c2::text FROM (SELECT orders.id, 'x'::text FROM orders AS orders) AS given(c1, c2)) AS new_9(c1, c2)
--|   APPLY on Receivers, no rows
--|     INSERT INTO customers AS customers (customer, name) OVERRIDING SYSTEM VALUE SELECT howdah_input_1.c1, howdah_input_1.c2 FROM input1 AS howdah_input_1

DELETE FROM orders WHERE amount < 0;
--| stages:
--|   DIRECT on Workers, no rows
--|     DELETE FROM orders AS orders WHERE (SELECT howdah.signal()) AND (orders.amount < 0::numeric)
--| after meeting a lock, stages:
--|   READ on Workers, ToOwner to input1
--|     SELECT candidate.c1, candidate.c1, candidate.c2, candidate.c3 FROM (SELECT found.c1, found.c2, found.c3 FROM (SELECT (SELECT worker FROM howdah.identity), orders.tableoid::bigint, orders.ctid FROM orders AS orders WHERE (orders.amount < 0::numeric)) AS found(c1, c2, c3)) AS candidate(c1, c2, c3)
--|   LOCK on Receivers, Keep to input2
--|     SELECT changed.c1, changed.c2, changed.c3 FROM ((SELECT array_agg(howdah_input_1.c2), array_agg(howdah_input_1.c3) FROM input1 AS howdah_input_1 WHERE howdah_input_1.c3 IS NOT NULL) AS lists(c1, c2) INNER JOIN howdah.lock_rows( lists.c1 , lists.c2 , 'UPDATE', '', false) AS changed(c1, c2, c3) ON true)
--|   APPLY on Receivers, no rows
--|     DELETE FROM orders AS orders USING (input1 AS howdah_input_1 LEFT JOIN input2 AS howdah_input_2 ON ((howdah_input_2.c1 = howdah_input_1.c2) AND (howdah_input_2.c2 = howdah_input_1.c3))) WHERE (orders.ctid = CASE WHEN howdah_input_2.c2 IS NULL THEN howdah_input_1.c3 ELSE howdah_input_2.c3 END) AND (orders.tableoid::bigint = howdah_input_1.c2) AND (orders.amount < 0::numeric)

MERGE INTO tenants t USING customers c ON t.tenant = c.customer WHEN MATCHED THEN UPDATE SET name = c.name;
--| stages:
--|   READ on Workers, ToOwner to input1
--|     SELECT candidate.c1, candidate.c1, candidate.c2, candidate.c3, candidate.c4, candidate.c5, candidate.c6 FROM (SELECT CASE WHEN found.c3 IS NULL THEN ('{1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2,1,2}'::integer[])[1 + (((( (pg_catalog.random() * 4294967295 - 2147483648)::integer )::bigint + 2147483648) * 1024) >> 32)::integer] ELSE found.c1 END, found.c2, found.c3, found.c4, found.c5, found.c6 FROM (SELECT (SELECT worker FROM howdah.identity), t.tableoid::bigint, t.ctid, ( t.ctid IS NOT NULL AND source.c1 IS NOT NULL), c.name, ROW( t.tenant )::text FROM ((customers AS c INNER JOIN tenants AS t ON (t.tenant = c.customer)) INNER JOIN (SELECT true FROM (SELECT ) AS one) AS source(c1) ON (false OR CASE WHEN ( t.ctid IS NOT NULL AND source.c1 IS NOT NULL) THEN true END))) AS found(c1, c2, c3, c4, c5, c6)) AS candidate(c1, c2, c3, c4, c5, c6)
--|   LOCK on Receivers, Keep to input2
--|     SELECT changed.c1, changed.c2, changed.c3 FROM ((SELECT array_agg(howdah_input_1.c2), array_agg(howdah_input_1.c3) FROM input1 AS howdah_input_1 WHERE howdah_input_1.c3 IS NOT NULL) AS lists(c1, c2) INNER JOIN howdah.lock_rows( lists.c1 , lists.c2 , 'NO KEY UPDATE', '', false) AS changed(c1, c2, c3) ON true)
--|   RECHECK on Receivers, no rows
--|     SELECT true FROM ((input1 AS howdah_input_1 LEFT JOIN input2 AS howdah_input_2 ON ((howdah_input_2.c1 = howdah_input_1.c2) AND (howdah_input_2.c2 = howdah_input_1.c3))) LEFT JOIN tenants AS t ON ((t.ctid = CASE WHEN howdah_input_2.c2 IS NULL THEN howdah_input_1.c3 ELSE howdah_input_2.c3 END) AND (t.tableoid::bigint = howdah_input_1.c2))) WHERE howdah_input_2.c2 IS NOT NULL AND ( t.ctid IS NULL OR ROW( t.tenant )::text <> howdah_input_1.c6 ) LIMIT 1
--|   APPLY on Receivers, no rows
--|     MERGE INTO tenants AS t USING (input1 AS howdah_input_1 LEFT JOIN input2 AS howdah_input_2 ON ((howdah_input_2.c1 = howdah_input_1.c2) AND (howdah_input_2.c2 = howdah_input_1.c3))) ON ((t.ctid = CASE WHEN howdah_input_2.c2 IS NULL THEN howdah_input_1.c3 ELSE howdah_input_2.c3 END) AND (t.tableoid::bigint = howdah_input_1.c2)) WHEN MATCHED AND howdah_input_1.c4 THEN UPDATE SET name = howdah_input_1.c5

UPDATE countries SET rate = 1;
--| left to the catalog

INSERT INTO tenants VALUES (7, 'x') ON CONFLICT (tenant) DO UPDATE SET tenant = 8;
--| if the key stays, routed stages:
--|   DIRECT on Owners, no rows
--|     INSERT INTO tenants AS tenants (tenant, name) OVERRIDING SYSTEM VALUE VALUES (7::integer, 'x'::text) ON CONFLICT ( tenant ) DO UPDATE SET tenant = howdah.same_key(8::integer, tenants.tenant::integer)
--| stages:
--|   READ on Catalog, to the client
--|     SELECT given.c1, NULL, NULL, NULL, NULL, NULL, CASE given.c1 WHEN -1 THEN NULL WHEN 0 THEN pg_catalog.concat( (pg_catalog.concat(ROW( given.c2::integer , given.c3::text )))::tenants ) END FROM (VALUES (0, 7::integer, 'x'::text)) AS given(c1, c2, c3)
--|   REREAD on Workers, to the client
--|     SELECT 0, (SELECT worker FROM howdah.identity), tenants.tableoid::bigint, tenants.ctid, tenants.tableoid::pg_catalog.regclass, NULLIF(pg_catalog.concat( COALESCE(tenants.*) ), ''), (NULLIF(pg_catalog.current_setting('howdah.conflict', true), '')::text[])[3], howdah.is_own( tenants.xmin ) FROM tenants AS tenants WHERE (tenants.ctid = (NULLIF(pg_catalog.current_setting('howdah.conflict', true), '')::text[])[2]::tid) AND (tenants.tableoid::bigint = (NULLIF(pg_catalog.current_setting('howdah.conflict', true), '')::text[])[1]::bigint)
--|   READ on Workers, to the client
--|     SELECT true FROM tenants AS tenants WHERE (tenants.ctid = (NULLIF(pg_catalog.current_setting('howdah.conflict', true), '')::text[])[2]::tid) AND (tenants.tableoid::bigint = (NULLIF(pg_catalog.current_setting('howdah.conflict', true), '')::text[])[1]::bigint)
--|   APPLY on Workers, to the client
--|     INSERT INTO tenants AS tenants (tenant, name) OVERRIDING SYSTEM VALUE SELECT ( row.c1 ). tenant , ( row.c1 ). name FROM (SELECT $-2) AS row(c1) ON CONFLICT ( tenant ) DO UPDATE SET tenant = tenants.tenant WHERE pg_catalog.set_config('howdah.conflict', ARRAY[ tenants.tableoid::bigint ::text, tenants.ctid ::text, NULLIF(pg_catalog.concat( COALESCE(excluded.*) ), '') ]::text, true) IS NULL RETURNING WITH (OLD AS old_4, NEW AS new_5) old_4.tableoid::pg_catalog.regclass, NULLIF(pg_catalog.concat( COALESCE(old_4.*) ), ''), new_5.tableoid::pg_catalog.regclass, NULLIF(pg_catalog.concat( COALESCE(new_5.*) ), ''), new_5.ctid, NULL, NULL, NULL
--|   APPLY on Workers, to the client
--|     UPDATE tenants AS tenants SET tenant = ( row_8.c1 ). tenant , name = ( row_8.c1 ). name FROM (SELECT $-2) AS row_8(c1) WHERE (tenants.ctid = $-4) AND (tenants.tableoid::bigint = $-3) RETURNING WITH (OLD AS old_4, NEW AS new_5) old_4.tableoid::pg_catalog.regclass, NULLIF(pg_catalog.concat( COALESCE(old_4.*) ), ''), new_5.tableoid::pg_catalog.regclass, NULLIF(pg_catalog.concat( COALESCE(new_5.*) ), ''), new_5.ctid, CASE WHEN new_5.ctid IS NOT NULL AND NOT howdah.owns(1, COALESCE(pg_catalog.hashint8(( new_5.tenant )::bigint), '-2147483648'::integer) ) THEN howdah.note_stray( new_5.tableoid::bigint ::oid, new_5.ctid ) END, NULL, NULL

-- fires: FOR KEY SHARE
INSERT INTO visits VALUES (1, 7);
--| routed stages:
--|   DIRECT on Owners, to the client
--|     INSERT INTO visits AS visits (tenant, visitor) OVERRIDING SYSTEM VALUE VALUES (1::integer, 7::integer) RETURNING WITH (OLD AS old_4, NEW AS new_5) old_4.tableoid::pg_catalog.regclass, NULLIF(pg_catalog.concat( COALESCE(old_4.*) ), ''), new_5.tableoid::pg_catalog.regclass, NULLIF(pg_catalog.concat( COALESCE(new_5.*) ), ''), new_5.ctid, NULL, pg_catalog.array_remove(ARRAY[ '59756' , (SELECT '59761' FROM users AS parent WHERE (parent.tenant = new_5.tenant) AND ( parent.id )::integer OPERATOR(pg_catalog.=) ( new_5.visitor )::integer LIMIT 1 FOR KEY SHARE OF parent ) ]::text[], NULL), NULL
