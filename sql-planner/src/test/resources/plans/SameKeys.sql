-- An assignment that may leave the key as it is runs first as no key update.

-- fires: same_key
UPDATE tenants SET tenant = 7 WHERE name = 'x';
--| if the key stays, stages:
--|   DIRECT on Workers, no rows
--|     UPDATE tenants AS tenants SET tenant = howdah.same_key(7::integer, tenants.tenant::integer) WHERE (SELECT howdah.signal()) AND (tenants.name = 'x'::text)
--| if the key stays, after meeting a lock, stages:
--|   READ on Workers, ToOwner to input1
--|     SELECT candidate_11.c1, candidate_11.c1, candidate_11.c2, candidate_11.c3 FROM (SELECT found_12.c1, found_12.c2, found_12.c3 FROM (SELECT (SELECT worker FROM howdah.identity), tenants.tableoid::bigint, tenants.ctid FROM tenants AS tenants WHERE (tenants.name = 'x'::text)) AS found_12(c1, c2, c3)) AS candidate_11(c1, c2, c3)
--|   LOCK on Receivers, Keep to input2
--|     SELECT changed_14.c1, changed_14.c2, changed_14.c3 FROM ((SELECT array_agg(howdah_input_1.c2), array_agg(howdah_input_1.c3) FROM input1 AS howdah_input_1 WHERE howdah_input_1.c3 IS NOT NULL) AS lists_13(c1, c2) INNER JOIN howdah.lock_rows( lists_13.c1 , lists_13.c2 , 'NO KEY UPDATE', '', false) AS changed_14(c1, c2, c3) ON true)
--|   APPLY on Receivers, no rows
--|     UPDATE tenants AS tenants SET tenant = howdah.same_key(7::integer, tenants.tenant::integer) FROM (input1 AS howdah_input_1 LEFT JOIN input2 AS howdah_input_2 ON ((howdah_input_2.c1 = howdah_input_1.c2) AND (howdah_input_2.c2 = howdah_input_1.c3))) WHERE (tenants.ctid = CASE WHEN howdah_input_2.c2 IS NULL THEN howdah_input_1.c3 ELSE howdah_input_2.c3 END) AND (tenants.tableoid::bigint = howdah_input_1.c2) AND (tenants.name = 'x'::text)
--| stages:
--|   DIRECT on Workers, no rows
--|     UPDATE tenants AS tenants SET tenant = 7 WHERE (SELECT howdah.signal()) AND (tenants.name = 'x'::text)
--| after meeting a lock, stages:
--|   READ on Workers, ToOwner to input1
--|     SELECT candidate.c1, candidate.c1, candidate.c2, candidate.c3 FROM (SELECT found.c1, found.c2, found.c3 FROM (SELECT (SELECT worker FROM howdah.identity), tenants.tableoid::bigint, tenants.ctid FROM tenants AS tenants WHERE (tenants.name = 'x'::text)) AS found(c1, c2, c3)) AS candidate(c1, c2, c3)
--|   LOCK on Receivers, Keep to input2
--|     SELECT changed.c1, changed.c2, changed.c3 FROM ((SELECT array_agg(howdah_input_1.c2), array_agg(howdah_input_1.c3) FROM input1 AS howdah_input_1 WHERE howdah_input_1.c3 IS NOT NULL) AS lists(c1, c2) INNER JOIN howdah.lock_rows( lists.c1 , lists.c2 , 'NO KEY UPDATE', '', false) AS changed(c1, c2, c3) ON true)
--|   APPLY on Receivers, no rows
--|     UPDATE tenants AS tenants SET tenant = 7 FROM (input1 AS howdah_input_1 LEFT JOIN input2 AS howdah_input_2 ON ((howdah_input_2.c1 = howdah_input_1.c2) AND (howdah_input_2.c2 = howdah_input_1.c3))) WHERE (tenants.ctid = CASE WHEN howdah_input_2.c2 IS NULL THEN howdah_input_1.c3 ELSE howdah_input_2.c3 END) AND (tenants.tableoid::bigint = howdah_input_1.c2) AND (tenants.name = 'x'::text)

-- must not: same_key
UPDATE tenants SET name = 'x' WHERE tenant = 7;
--| routed stages:
--|   DIRECT on Owners, no rows
--|     UPDATE tenants AS tenants SET name = 'x'::text WHERE (tenants.tenant = 7)

-- must not: same_key
UPDATE tenants SET tenant = tenant + 100 WHERE tenant = 7;
--| routed stages:
--|   DIRECT on Owners, no rows
--|     UPDATE tenants AS tenants SET tenant = (tenants.tenant + 100) WHERE (tenants.tenant = 7)
