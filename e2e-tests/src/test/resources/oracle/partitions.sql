-- A table that the user partitions by time is distributed as a whole.
CREATE TABLE devices (device int PRIMARY KEY) DISTRIBUTED BY (device);
INSERT INTO devices SELECT generate_series(1, 30);
CREATE TABLE readings (device int, at date, value int, PRIMARY KEY (device, at)) PARTITION BY RANGE (at);
CREATE TABLE january PARTITION OF readings FOR VALUES FROM ('2026-01-01') TO ('2026-02-01');
INSERT INTO readings SELECT d, date '2026-01-01' + n, n FROM generate_series(1, 10) d, generate_series(0, 9) n;
-- refuse: 42809
SELECT create_distributed_table('january', 'device');
-- refuse: 0A000
SELECT create_reference_table('readings');
howdah: SELECT create_distributed_table('readings', 'device');
CREATE TABLE february PARTITION OF readings FOR VALUES FROM ('2026-02-01') TO ('2026-03-01');
INSERT INTO readings SELECT d, '2026-02-02', 0 FROM generate_series(1, 10) d;
INSERT INTO readings VALUES (1, '2027-01-01', 0);
-- stats: workers == 1
SELECT count(*) FROM february WHERE device = 3;
DO $$ BEGIN PERFORM FROM february; END $$;

-- A local table brings its rows along, whatever the order of its columns.
CREATE TABLE march (value int, at date NOT NULL, device int NOT NULL);
INSERT INTO march SELECT 3, '2026-03-03', d FROM generate_series(1, 10) d;
ALTER TABLE readings ATTACH PARTITION march FOR VALUES FROM ('2026-04-01') TO ('2026-05-01');
ALTER TABLE readings ATTACH PARTITION march FOR VALUES FROM ('2026-03-01') TO ('2026-04-01');
SELECT at, value FROM readings WHERE device = 4 ORDER BY 1;
ALTER TABLE readings DETACH PARTITION january CONCURRENTLY;
SELECT (SELECT count(*) FROM readings), (SELECT count(*) FROM january);
-- stats: workers == 1
SELECT count(*) FROM january WHERE device = 3;
ALTER TABLE readings ATTACH PARTITION january FOR VALUES FROM ('2026-01-01') TO ('2026-02-01');
CREATE TABLE april (LIKE readings) DISTRIBUTED BY (value);
-- refuse: 0A000
ALTER TABLE readings ATTACH PARTITION april FOR VALUES FROM ('2026-04-01') TO ('2026-05-01');

-- A row may change its partition and its worker at once.
UPDATE readings SET device = device + 10, at = '2026-03-20' WHERE at = '2026-02-02';
SELECT device FROM devices JOIN readings USING (device) WHERE at = '2026-03-20' ORDER BY 1;
CREATE TABLE july (LIKE readings);
howdah: SELECT create_distributed_table('july', 'device', colocate_with => 'readings');
ALTER TABLE readings ATTACH PARTITION july FOR VALUES FROM ('2026-07-01') TO ('2026-08-01');
UPDATE readings SET device = device - 5, at = '2026-07-07' WHERE at = '2026-03-20';
SELECT device FROM devices JOIN readings USING (device) WHERE at = '2026-07-07' ORDER BY 1;
ALTER TABLE readings ADD FOREIGN KEY (device) REFERENCES devices ON DELETE CASCADE, ADD id serial;
DELETE FROM devices WHERE device < 3;
SELECT count(*), count(DISTINCT id) FROM readings;

DO $$ BEGIN FOR month IN 5..6 LOOP
  EXECUTE format('CREATE TABLE month_%s PARTITION OF readings FOR VALUES FROM (%L) TO (%L)', month, make_date(2026, month, 1), make_date(2026, month + 1, 1)); END LOOP; END $$;
INSERT INTO readings SELECT d, '2026-06-06' FROM generate_series(3, 12) d;
DO $$ BEGIN ALTER TABLE readings DETACH PARTITION month_6; END $$;
SELECT count(*) FROM month_6;
ALTER TABLE readings ATTACH PARTITION month_6 FOR VALUES FROM ('2026-06-01') TO ('2026-07-01');
TRUNCATE march;
DROP TABLE january;
howdah: SELECT undistribute_table('readings'), undistribute_table('devices');
SELECT tableoid::regclass::text, count(*) FROM readings GROUP BY 1 ORDER BY 1;
