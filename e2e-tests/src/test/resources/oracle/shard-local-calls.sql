-- A function that is declared shard-local runs where its row is.
-- include: shop.fixture
CREATE FUNCTION spent(t int) RETURNS numeric LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN (SELECT sum(amount) FROM orders WHERE tenant_id = t); END $$;
CREATE FUNCTION archive(t int) RETURNS bigint LANGUAGE sql AS $$ WITH d AS (DELETE FROM events WHERE tenant_id = t RETURNING 1) SELECT count(*) FROM d $$;
SELECT spent(tenant_id) FROM tenants;
howdah: SELECT declare_shard_local('spent(int)');
howdah: SELECT declare_shard_local('archive(int)');
-- stats: rowsToCoordinator == 44
SELECT tenant_id, spent(tenant_id) FROM tenants;
-- stats: workers == 1
SELECT spent(tenant_id) FROM tenants WHERE tenant_id = 3;
SELECT region, sum(spent(tenant_id)) FROM tenants WHERE spent(tenant_id) > 2500 GROUP BY 1;
SELECT c.name, s.total FROM customers c JOIN (SELECT tenant_id, spent(tenant_id) total FROM tenants) s ON s.tenant_id = c.customer_id;
UPDATE tenants SET name = spent(tenant_id) WHERE tenant_id < 9 RETURNING name;
SELECT archive(tenant_id) FROM tenants WHERE tenant_id < 20;
SELECT count(*) FROM events;
-- Without a row it is stepped through.
SELECT spent(3);
-- refuse: 0A000
SELECT spent(t.tenant_id) FROM tenants t FULL JOIN customers c ON c.name = t.name;

-- What a policy's function writes is kept, also for the rows that it turns away.
CREATE TABLE guarded (k int PRIMARY KEY, n int, open boolean) DISTRIBUTED BY (k);
CREATE TABLE denials (k int) DISTRIBUTED BY (k);
INSERT INTO guarded SELECT g, 0, false FROM generate_series(1, 6) g;
CREATE FUNCTION lets_in(k int, open boolean) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN IF NOT open THEN INSERT INTO denials VALUES (k); END IF; RETURN open; END $$;
howdah: SELECT declare_shard_local('lets_in(int, boolean)');
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY guard ON guarded USING (lets_in(k, open));
UPDATE guarded SET n = 1;
SELECT count(*) FROM denials;
SELECT * FROM guarded;
SELECT * FROM guarded;
BEGIN;
SELECT * FROM guarded WHERE k = 1;
DELETE FROM guarded WHERE k = 2;
COMMIT;
SELECT k, count(*) FROM denials GROUP BY k;
