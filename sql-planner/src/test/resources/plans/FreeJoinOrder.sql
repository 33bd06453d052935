-- PostgreSQL may choose the order of a long join.

-- fires: tenants AS a, tenants AS b
SELECT a.name FROM tenants a JOIN tenants b USING (tenant) JOIN tenants c USING (tenant) JOIN tenants d USING (tenant) JOIN tenants e USING (tenant) JOIN tenants f USING (tenant) JOIN tenants g USING (tenant) JOIN tenants h USING (tenant) JOIN tenants i USING (tenant);
--| stages:
--|   READ on Workers, to the client
--|     SELECT a.name FROM tenants AS a, tenants AS b, tenants AS c, tenants AS d, tenants AS e, tenants AS f, tenants AS g, tenants AS h, tenants AS i WHERE (a.tenant = b.tenant) AND (a.tenant = c.tenant) AND (a.tenant = d.tenant) AND (a.tenant = e.tenant) AND (a.tenant = f.tenant) AND (a.tenant = g.tenant) AND (a.tenant = h.tenant) AND (a.tenant = i.tenant)

-- must not: tenants AS a, tenants AS b
SELECT a.name FROM tenants a JOIN tenants b USING (tenant) JOIN tenants c USING (tenant);
--| stages:
--|   READ on Workers, to the client
--|     SELECT a.name FROM ((tenants AS a INNER JOIN tenants AS b ON (a.tenant = b.tenant)) INNER JOIN tenants AS c ON (a.tenant = c.tenant))
