-- What an earlier release stored takes every kind of write, and keeps its guards.
INSERT INTO notes (body) VALUES ('three');
INSERT INTO countries VALUES ('ke', 'Kenya');
UPDATE countries SET code = 'su' WHERE code = 'fi';
INSERT INTO teams SELECT g, 'ke' FROM generate_series(41, 50) g;
INSERT INTO members (team, fee) SELECT g, 1 FROM generate_series(1, 50) g;
UPDATE teams SET team = team + 100 WHERE team < 6;
DELETE FROM teams WHERE team BETWEEN 30 AND 35;
INSERT INTO early_clicks VALUES (0, 'home');
UPDATE readings SET device = device + 10, at = at + 15 WHERE value < 3;
INSERT INTO by_text SELECT 'k' || g, -g FROM generate_series(1, 5) g;
INSERT INTO secrets VALUES (100, true);
TRUNCATE scratch;
INSERT INTO scratch SELECT generate_series(1, 20);
SELECT count(*) FROM scratch;
REFRESH MATERIALIZED VIEW CONCURRENTLY pages;
BEGIN;
UPDATE docs SET changed = NULL WHERE id = 1;
UPDATE docs SET changed = NULL WHERE id > 1;
SELECT bool_and(changed = now()) FROM docs;
COMMIT;

-- The user's constraints.
INSERT INTO teams VALUES (7, 'ke');
INSERT INTO teams VALUES (77, 'zz');
INSERT INTO members (team, fee) VALUES (7, -1);
INSERT INTO early_clicks VALUES (10, 'late');
INSERT INTO secrets VALUES (101, false);
DELETE FROM countries WHERE code = 'pe';

-- Howdah's own guards. The catalog runs an operator's function by itself.
CREATE FUNCTION run_alone(command text) RETURNS void LANGUAGE plpgsql AS $$ BEGIN EXECUTE command; END $$;
CREATE OPERATOR ### (RIGHTARG = text, FUNCTION = run_alone);
-- Howdah steps through the function of an operator only if that has no namesake.
CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = int4pl);
-- refuse: 0A000
SELECT ### 'SELECT FROM teams';
-- refuse: 0A000
SELECT ### $$ INSERT INTO february VALUES (99, '2026-02-02', 0) $$;
-- refuse: 0A000
SELECT ### 'TRUNCATE clicks';
-- refuse: 0A000
SELECT ### 'SELECT FROM shops';
DO $$ BEGIN PERFORM FROM teams, shops; END $$;
-- refuse: 42939
DROP POLICY howdah_seal ON teams;
CREATE FUNCTION shift() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.id := NEW.id + 1; RETURN NEW; END $$;
CREATE TRIGGER shift BEFORE INSERT ON docs FOR EACH ROW EXECUTE FUNCTION shift();
INSERT INTO docs SELECT generate_series(101, 140);
SELECT id FROM docs WHERE id = 141;
DROP FUNCTION shift CASCADE;

-- DDL, and other placements.
ALTER TABLE by_date ADD COLUMN note text DEFAULT 'new';
CREATE TABLE march PARTITION OF readings FOR VALUES FROM ('2026-03-01') TO ('2026-04-01');
INSERT INTO readings SELECT d, '2026-03-03', 3 FROM generate_series(1, 10) d;
DO $$ BEGIN ALTER TABLE countries ADD COLUMN capital text; END $$;
howdah: SELECT undistribute_table('by_uuid'), undistribute_table('by_numeric'), create_reference_table('by_numeric');

-- The flags that the seals hid, and the functions that are now revoked.
SELECT relname, relrowsecurity, relforcerowsecurity FROM pg_class WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r';
-- refuse: 42501
SELECT count(*) FROM pg_stat_get_activity(NULL);

-- A materialized view can be placed.
howdah: SELECT create_distributed_table('pages', 'page');
TABLE pages;
REFRESH MATERIALIZED VIEW CONCURRENTLY pages;
TABLE pages;
