-- A policy routes, and is left to the worker to enforce.

-- fires: routed
SELECT count(*) FROM files JOIN tenants USING (tenant);
--| routed stages:
--|   READ on Owners, to the client
--|     SELECT groups.c1 FROM (SELECT count(*) FROM (files AS files INNER JOIN tenants AS tenants ON (files.tenant = tenants.tenant))) AS groups(c1)
--| or else stages:
--|   READ on Owners, Broadcast to input1
--|     SELECT partial.c1 FROM (SELECT count(*) FROM (files AS files INNER JOIN tenants AS tenants ON (files.tenant = tenants.tenant))) AS partial(c1)
--|   READ on Catalog, to the client
--|     SELECT groups.c1 FROM (SELECT COALESCE( sum(howdah_input_1.c1) , 0)::bigint FROM input1 AS howdah_input_1) AS groups(c1)

-- fires: routed
UPDATE files SET name = '';
--| routed stages:
--|   DIRECT on Owners, no rows
--|     UPDATE files AS files SET name = ''::text
--| or else stages:
--|   DIRECT on Owners, no rows
--|     UPDATE files AS files SET name = ''::text WHERE (SELECT howdah.signal())

-- must not: routed
SELECT tenants.name, files.name FROM tenants LEFT JOIN files USING (tenant);
--| stages:
--|   READ on Workers, to the client
--|     SELECT tenants.name, files.name FROM (tenants AS tenants LEFT JOIN files AS files ON (tenants.tenant = files.tenant))

-- must not: routed
DELETE FROM files;
--| stages:
--|   DIRECT on Workers, no rows
--|     DELETE FROM files AS files WHERE (SELECT howdah.signal())
