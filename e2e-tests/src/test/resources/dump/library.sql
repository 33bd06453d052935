-- A database with an object of each kind that applications have, for an empty schema named lending.

CREATE EXTENSION IF NOT EXISTS citext SCHEMA lending;
CREATE EXTENSION IF NOT EXISTS btree_gist SCHEMA lending;
COMMENT ON SCHEMA lending IS 'Branches, and what they lend';
SET search_path = lending;

CREATE TYPE condition AS ENUM ('new', 'worn', 'lost');
CREATE TYPE address AS (street text, zip varchar(10));
CREATE TYPE hours AS RANGE (SUBTYPE = time);
CREATE DOMAIN email AS citext CHECK (VALUE LIKE '%@%');
CREATE DOMAIN fee AS numeric(8, 2) DEFAULT 0 NOT NULL CHECK (VALUE >= 0);
CREATE COLLATION titles (PROVIDER = builtin, LOCALE = 'C.UTF-8');
CREATE TEXT SEARCH CONFIGURATION plain (COPY = pg_catalog.simple);
CREATE SEQUENCE card_number START 1000 INCREMENT 10;

CREATE FUNCTION initials(name text) RETURNS text LANGUAGE sql IMMUTABLE RETURN upper(left(name, 1));
CREATE FUNCTION longer(a text, b text) RETURNS text LANGUAGE sql IMMUTABLE STRICT
    AS $$ SELECT CASE WHEN (length(a), a) > (length(b), b) THEN a ELSE b END $$;
CREATE AGGREGATE longest(text) (SFUNC = longer, STYPE = text);
CREATE OPERATOR <+> (FUNCTION = longer, LEFTARG = text, RIGHTARG = text);
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.changed := now();
    RETURN NEW;
END $$;

CREATE TABLE genres (genre text PRIMARY KEY, parent text REFERENCES genres, note text);
CREATE TABLE branches (
    branch int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text COLLATE titles NOT NULL,
    place address,
    open hours
) WITH (fillfactor = 80);
CREATE TABLE members (
    branch int NOT NULL REFERENCES branches ON DELETE CASCADE,
    card bigint NOT NULL DEFAULT nextval('card_number'),
    name text NOT NULL,
    initial text GENERATED ALWAYS AS (lending.initials(name)) STORED,
    name_length int GENERATED ALWAYS AS (length(name)) VIRTUAL,
    mail email,
    born date CHECK (born < current_date),
    tags text[] DEFAULT '{}',
    profile jsonb,
    photo bytea,
    changed timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (branch, card),
    UNIQUE (branch, mail)
);
CREATE TABLE loans (
    branch int NOT NULL,
    loan bigserial,
    card bigint NOT NULL,
    genre text REFERENCES genres,
    state condition NOT NULL DEFAULT 'new',
    lent date NOT NULL,
    due interval,
    fine fee,
    weight float8,
    FOREIGN KEY (branch, card) REFERENCES members
) PARTITION BY RANGE (lent);
CREATE TABLE loans_2025 PARTITION OF loans FOR VALUES FROM ('2025-01-01') TO ('2026-01-01');
CREATE TABLE loans_other PARTITION OF loans DEFAULT;
CREATE TABLE rooms (branch int REFERENCES branches, during int4range, EXCLUDE USING gist (branch WITH =, during WITH &&));
CREATE UNLOGGED TABLE visits (branch int, "Door's name" text);
CREATE TABLE notices (notice serial PRIMARY KEY, body text);
CREATE TABLE urgent_notices (until date) INHERITS (notices);
CREATE RULE keep AS ON DELETE TO urgent_notices DO INSTEAD NOTHING;

ALTER TABLE members ALTER profile SET STORAGE EXTERNAL, ALTER name SET STATISTICS 200;
ALTER TABLE notices ADD CONSTRAINT short CHECK (length(body) < 1000) NOT VALID;
CREATE INDEX ON members (lower(name)) WHERE mail IS NOT NULL;
CREATE INDEX ON members USING gin (tags);
CREATE UNIQUE INDEX ON loans (branch, loan, lent);
CREATE INDEX ON loans (genre) INCLUDE (fine);
CREATE STATISTICS loan_kinds ON genre, state FROM loans_2025;
CREATE TRIGGER touch BEFORE UPDATE ON members FOR EACH ROW EXECUTE FUNCTION touch();
ALTER TABLE members ENABLE ROW LEVEL SECURITY;
CREATE POLICY grown ON members USING (born < now() - interval '18 years') WITH CHECK (name <> '');

CREATE VIEW debts AS SELECT branch, card, m.name, sum(fine) AS owed FROM members m JOIN loans USING (branch, card) GROUP BY 1, 2, 3;
CREATE VIEW lost WITH (security_barrier) AS SELECT * FROM loans WHERE state = 'lost' WITH CHECK OPTION;
CREATE MATERIALIZED VIEW popular (kind, loans) AS SELECT genre, count(*) FROM loans WHERE genre <> E'a (\n  b' GROUP BY genre;
CREATE UNIQUE INDEX ON popular (kind);
CREATE MATERIALIZED VIEW most_popular AS WITH top AS (SELECT max(loans) FROM popular) SELECT kind FROM popular, top WHERE loans = max;
CREATE MATERIALIZED VIEW debtors AS SELECT name FROM debts WHERE owed > 0 WITH NO DATA;
CREATE FUNCTION genre_count() RETURNS bigint LANGUAGE sql STABLE BEGIN ATOMIC SELECT count(*) FROM genres; END;
CREATE PROCEDURE post(body text) LANGUAGE sql AS $$ INSERT INTO lending.notices (body) VALUES (body) $$;

COMMENT ON TABLE members IS 'Who may borrow';
COMMENT ON COLUMN members.card IS 'Printed on the card';
COMMENT ON MATERIALIZED VIEW popular IS 'Refreshed at night';
COMMENT ON TRIGGER touch ON members IS 'Keeps the time';
COMMENT ON POLICY grown ON members IS 'Adults';
COMMENT ON CONSTRAINT members_pkey ON members IS 'A card is a branch''s';
COMMENT ON FUNCTION initials IS 'For the shelf';
COMMENT ON TYPE condition IS 'Of a book';
GRANT SELECT ON debts, genres TO PUBLIC;

INSERT INTO genres VALUES ('fiction', NULL, E'tab\there\nand \\. a line'), ('crime', 'fiction', '\N'), ('poésie', NULL, '');
INSERT INTO branches (name, place, open) SELECT 'Branch ' || n, ROW(n || ' "High" St, East', NULL)::address, hours('09:00', '17:30') FROM generate_series(1, 20) n;
INSERT INTO members (branch, name, mail, born, tags, profile, photo, changed)
SELECT n % 20 + 1, 'member ' || n, 'M' || n || '@example.com', date '1960-01-01' + n * 40, ARRAY['a b', NULL, n::text],
    jsonb_build_object('n', n, 'text', E'\\\n'), int4send(n), timestamptz '2025-03-01 12:00+02' + n * interval '1 hour'
FROM generate_series(1, 400) n;
INSERT INTO loans (branch, card, genre, state, lent, due, fine, weight)
SELECT branch, card, (ARRAY['fiction', 'crime', 'poésie', NULL])[card / 10 % 4 + 1], (enum_range(NULL::condition))[n],
    date '2024-11-01' + (card % 300 + n)::int, make_interval(months => n, days => -2), card % 7 / 4.0, 1 / (card + n)::float8
FROM members, generate_series(1, 3) n;
INSERT INTO rooms SELECT n % 20 + 1, int4range(n, n + 5) FROM generate_series(1, 60) n;
INSERT INTO visits SELECT n % 20, 'door ' || n % 3 FROM generate_series(1, 100) n;
INSERT INTO notices (body) VALUES ('Closed on Sunday');
INSERT INTO urgent_notices (body, until) VALUES ('No heating', '2026-02-01');
REFRESH MATERIALIZED VIEW popular;
REFRESH MATERIALIZED VIEW most_popular;
SELECT lo_from_bytea(4711, repeat('cover', 5000)::bytea);
COMMENT ON LARGE OBJECT 4711 IS 'A cover';
