-- PostgreSQL may choose the order of a long join.
-- fires: tenants AS a, tenants AS b
SELECT a.name FROM tenants a JOIN tenants b USING (tenant) JOIN tenants c USING (tenant) JOIN tenants d USING (tenant) JOIN tenants e USING (tenant) JOIN tenants f USING (tenant) JOIN tenants g USING (tenant) JOIN tenants h USING (tenant) JOIN tenants i USING (tenant);
-- must not: tenants AS a, tenants AS b
SELECT a.name FROM tenants a JOIN tenants b USING (tenant) JOIN tenants c USING (tenant);
