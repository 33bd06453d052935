-- The tables of the short statements. Each tenant has 200 tasks in 10 projects.
CREATE TYPE region AS ENUM ('north', 'east', 'south', 'west');
CREATE TABLE accounts (id bigint PRIMARY KEY, balance bigint NOT NULL);
CREATE TABLE entries (account bigint NOT NULL, amount bigint NOT NULL);
CREATE TABLE projects (tenant bigint, id bigint, name text NOT NULL, PRIMARY KEY (tenant, id));
CREATE TABLE tasks (
    tenant bigint, id bigint, project bigint NOT NULL, owner bigint NOT NULL, state int NOT NULL, edits int NOT NULL,
    PRIMARY KEY (tenant, id));
CREATE TABLE events (tenant bigint, id bigserial, note text, PRIMARY KEY (tenant, id));
CREATE TABLE counters (id bigint PRIMARY KEY, hits bigint NOT NULL);
CREATE TABLE days (day date PRIMARY KEY, total bigint NOT NULL);
CREATE TABLE prices (price numeric PRIMARY KEY, total bigint NOT NULL);
CREATE TABLE regions (region region PRIMARY KEY, total bigint NOT NULL);
CREATE TABLE tariffs (id bigint PRIMARY KEY, changes bigint NOT NULL);

SELECT create_distributed_table('accounts', 'id');
SELECT create_distributed_table('entries', 'account', colocate_with => 'accounts');
SELECT create_distributed_table('projects', 'tenant');
SELECT create_distributed_table('tasks', 'tenant', colocate_with => 'projects');
SELECT create_distributed_table('events', 'tenant');
SELECT create_distributed_table('counters', 'id');
SELECT create_distributed_table('days', 'day');
SELECT create_distributed_table('prices', 'price');
SELECT create_distributed_table('regions', 'region');
SELECT create_reference_table('tariffs');

INSERT INTO accounts SELECT g, 0 FROM generate_series(1, ${rows}) g;
INSERT INTO projects SELECT t, p, 'project ' || p FROM generate_series(1, ${rows} / 200) t, generate_series(0, 9) p;
INSERT INTO tasks SELECT 1 + (g - 1) / 200, g, g % 10, 1 + g % (${rows} / 20), g / (${rows} / 20) % 4, 0
FROM generate_series(1, ${rows}) g;
INSERT INTO days SELECT date '1970-01-01' + g, g FROM generate_series(1, 1000) g;
INSERT INTO prices SELECT g * 0.01, g FROM generate_series(1, 1000) g;
INSERT INTO regions VALUES ('north', 0), ('east', 0), ('south', 0), ('west', 0);
INSERT INTO tariffs SELECT g, 0 FROM generate_series(1, 100) g;
CREATE INDEX ON tasks (id);
CREATE INDEX ON tasks (owner);
VACUUM ANALYZE accounts, projects, tasks, days, prices, regions, tariffs;
