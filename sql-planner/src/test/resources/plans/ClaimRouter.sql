-- A unique index without the distribution column finds its row's worker.

-- fires: routed if that finds a row
SELECT name FROM users JOIN tenants USING (tenant) WHERE id = 7;
--| claim stages:
--|   READ on Owners, to the client
--|     SELECT claim.home, claim.xmin FROM claims AS claim WHERE (claim.c1 = 7)
--| routed if that finds a row, stages:
--|   READ on Owners, to the client
--|     SELECT tenants.name FROM (users AS users INNER JOIN tenants AS tenants ON (users.tenant = tenants.tenant)) WHERE (users.id = 7) AND (users.tenant = $-1)
--| or else stages:
--|   READ on Workers, to the client
--|     SELECT tenants.name FROM (users AS users INNER JOIN tenants AS tenants ON ((users.id = 7) AND (users.tenant = tenants.tenant)))

-- fires: routed if the claim stays
SELECT count(*) FROM users WHERE lower(email) = 'a@example.com' AND gone IS NULL;
--| claim stages:
--|   READ on Owners, to the client
--|     SELECT claim.home, claim.xmin FROM claims AS claim WHERE (claim.c1 = 'a@example.com'::text)
--| routed if the claim stays, stages:
--|   READ on Owners, to the client
--|     SELECT groups.c1 FROM (SELECT count(*) FROM users AS users WHERE (lower(users.email) = 'a@example.com'::text) AND ( users.gone IS NULL ) AND (users.tenant = $-1)) AS groups(c1)
--| or else stages:
--|   READ on Workers, Broadcast to input1
--|     SELECT partial.c1 FROM (SELECT count(*) FROM users AS users WHERE (lower(users.email) = 'a@example.com'::text) AND ( users.gone IS NULL )) AS partial(c1)
--|   READ on Catalog, to the client
--|     SELECT groups.c1 FROM (SELECT COALESCE( sum(howdah_input_1.c1) , 0)::bigint FROM input1 AS howdah_input_1) AS groups(c1)

-- fires: routed if that finds a row
UPDATE users SET tenant = tenant WHERE id = 7;
--| claim stages:
--|   READ on Owners, to the client
--|     SELECT claim.home, claim.xmin FROM claims AS claim WHERE (claim.c1 = 7)
--| routed if that finds a row, stages:
--|   DIRECT on Owners, no rows
--|     UPDATE users AS users SET tenant = users.tenant WHERE (users.id = 7) AND (users.tenant = $-1)
--| or else stages:
--|   DIRECT on Workers, no rows
--|     UPDATE users AS users SET tenant = users.tenant WHERE (SELECT howdah.signal()) AND (users.id = 7)
--| or else after meeting a lock, stages:
--|   READ on Workers, ToOwner to input1
--|     SELECT candidate.c1, candidate.c1, candidate.c2, candidate.c3 FROM (SELECT found.c1, found.c2, found.c3 FROM (SELECT (SELECT worker FROM howdah.identity), users.tableoid::bigint, users.ctid FROM users AS users WHERE (users.id = 7)) AS found(c1, c2, c3)) AS candidate(c1, c2, c3)
--|   LOCK on Receivers, Keep to input2
--|     SELECT changed.c1, changed.c2, changed.c3 FROM ((SELECT array_agg(howdah_input_1.c2), array_agg(howdah_input_1.c3) FROM input1 AS howdah_input_1 WHERE howdah_input_1.c3 IS NOT NULL) AS lists(c1, c2) INNER JOIN howdah.lock_rows( lists.c1 , lists.c2 , 'NO KEY UPDATE', '', false) AS changed(c1, c2, c3) ON true)
--|   APPLY on Receivers, no rows
--|     UPDATE users AS users SET tenant = users.tenant FROM (input1 AS howdah_input_1 LEFT JOIN input2 AS howdah_input_2 ON ((howdah_input_2.c1 = howdah_input_1.c2) AND (howdah_input_2.c2 = howdah_input_1.c3))) WHERE (users.ctid = CASE WHEN howdah_input_2.c2 IS NULL THEN howdah_input_1.c3 ELSE howdah_input_2.c3 END) AND (users.tableoid::bigint = howdah_input_1.c2) AND (users.id = 7)

-- must not: claim
SELECT id FROM users WHERE lower(email) = 'a@example.com';
--| stages:
--|   READ on Workers, to the client
--|     SELECT users.id FROM users AS users WHERE (lower(users.email) = 'a@example.com'::text)

-- must not: claim
SELECT name FROM tenants t LEFT JOIN users u ON u.tenant = t.tenant AND u.id = 7;
--| stages:
--|   READ on Workers, to the client
--|     SELECT t.name FROM (tenants AS t LEFT JOIN users AS u ON ((u.id = 7) AND (u.tenant = t.tenant)))
