-- An earlier release runs this, so it may use only what the oldest one had.

-- Every placement, and keys of several types.
CREATE TYPE mood AS ENUM ('sad', 'calm', 'glad');
CREATE DOMAIN amount AS numeric(10,2) CHECK (VALUE >= 0);
CREATE TABLE notes (id serial PRIMARY KEY, body text);
CREATE TABLE countries (code text PRIMARY KEY, name text) DISTRIBUTED REPLICATED;
CREATE TABLE teams (team bigint PRIMARY KEY, country text REFERENCES countries ON UPDATE CASCADE, members int NOT NULL DEFAULT 0) DISTRIBUTED BY (team);
CREATE TABLE members (team bigint REFERENCES teams ON DELETE CASCADE ON UPDATE CASCADE, id bigint GENERATED ALWAYS AS IDENTITY, fee amount,
  doubled numeric GENERATED ALWAYS AS (2 * fee) STORED, PRIMARY KEY (team, id)) DISTRIBUTED BY (team);
CREATE INDEX ON members (fee);
CREATE TABLE clicks (n int, page text) DISTRIBUTED RANDOMLY;
CREATE UNLOGGED TABLE scratch (k int PRIMARY KEY) DISTRIBUTED BY (k);
INSERT INTO notes (body) VALUES ('one'), ('two');
INSERT INTO countries VALUES ('fi', 'Finland'), ('pe', 'Peru');
INSERT INTO teams SELECT g, (ARRAY['fi', 'pe'])[g % 2 + 1] FROM generate_series(1, 40) g;
INSERT INTO clicks SELECT g, 'page ' || g % 7 FROM generate_series(1, 200) g;
CREATE TABLE by_text AS SELECT 'k' || g AS k, g FROM generate_series(1, 40) g DISTRIBUTED BY (k);
CREATE TABLE by_uuid AS SELECT md5(g::text)::uuid AS k, g FROM generate_series(1, 40) g DISTRIBUTED BY (k);
CREATE TABLE by_date AS SELECT date '2026-01-01' + g AS k, g FROM generate_series(1, 40) g DISTRIBUTED BY (k);
CREATE TABLE by_numeric AS SELECT (g / 4.0)::numeric(6,2) AS k, g FROM generate_series(1, 40) g DISTRIBUTED BY (k);
CREATE TABLE by_mood AS SELECT (enum_range(NULL::mood))[g % 4] AS k, g FROM generate_series(1, 40) g;
howdah: SELECT create_distributed_table('by_mood', 'k', shard_count => 8);

CREATE TABLE readings (device int, at date, value int, PRIMARY KEY (device, at)) PARTITION BY RANGE (at);
CREATE TABLE january PARTITION OF readings FOR VALUES FROM ('2026-01-01') TO ('2026-02-01');
howdah: SELECT create_distributed_table('readings', 'device');
CREATE TABLE february PARTITION OF readings FOR VALUES FROM ('2026-02-01') TO ('2026-03-01');
INSERT INTO readings SELECT d, date '2026-01-25' + n, n FROM generate_series(1, 10) d, generate_series(0, 14) n;

-- Triggers: one that is declared shard-local, one that reads the clock, and one on a reference table.
CREATE FUNCTION count_members() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  UPDATE teams SET members = members + 1 WHERE team = NEW.team; RETURN NULL; END $$;
howdah: SELECT declare_shard_local('count_members()');
CREATE TRIGGER count_members AFTER INSERT ON members FOR EACH ROW EXECUTE FUNCTION count_members();
INSERT INTO members (team, fee) SELECT 1 + g % 40, g FROM generate_series(1, 120) g;
CREATE TABLE docs (id int PRIMARY KEY, changed timestamptz CHECK (changed <= now())) DISTRIBUTED BY (id);
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.changed := now(); RETURN NEW; END $$;
CREATE TRIGGER touch BEFORE INSERT OR UPDATE ON docs FOR EACH ROW EXECUTE FUNCTION touch();
INSERT INTO docs SELECT generate_series(1, 20);
CREATE FUNCTION note_country() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO notes (body) VALUES (NEW.name); RETURN NULL; END $$;
CREATE TRIGGER note_country AFTER INSERT ON countries FOR EACH ROW EXECUTE FUNCTION note_country();

-- A policy that is forced, and one that is not.
CREATE TABLE secrets (id int PRIMARY KEY, open boolean) DISTRIBUTED BY (id);
INSERT INTO secrets SELECT g, g % 3 = 0 FROM generate_series(1, 30) g;
CREATE POLICY only_open ON secrets USING (open);
ALTER TABLE secrets ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY few ON clicks USING (n < 5);
ALTER TABLE clicks ENABLE ROW LEVEL SECURITY;

CREATE VIEW fees AS SELECT name, sum(fee) AS total FROM members JOIN teams USING (team) JOIN countries ON code = country GROUP BY name;
CREATE VIEW early_clicks AS SELECT * FROM clicks WHERE n < 10 WITH CHECK OPTION;
CREATE MATERIALIZED VIEW pages AS SELECT page, count(*) FROM clicks GROUP BY page;
CREATE UNIQUE INDEX ON pages (page);

-- A foreign server, whose password is stored encrypted.
north: CREATE TABLE shops AS SELECT g AS shop, 'shop ' || g AS title FROM generate_series(1, 12) g;
oracle: CREATE TABLE shops AS SELECT g AS shop, 'shop ' || g AS title FROM generate_series(1, 12) g;
howdah: CREATE SERVER north FOREIGN DATA WRAPPER postgres_fdw OPTIONS (${north});
howdah: CREATE USER MAPPING FOR CURRENT_USER SERVER north OPTIONS (${login});
howdah: CREATE FOREIGN TABLE shops (shop int, title text) SERVER north OPTIONS (schema_name 'public');
howdah: ADD FOREIGN SEGMENT FROM SERVER north INTO shops;
ANALYZE teams, members, readings;
-- include: read.sql
