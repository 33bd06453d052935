-- A function that needs the cluster can be called wherever a query can call one.
CREATE TABLE teams (team int PRIMARY KEY, credit numeric NOT NULL DEFAULT 100 CHECK (credit >= 0)) DISTRIBUTED BY (team);
CREATE TABLE people (team int REFERENCES teams, id serial, name text, PRIMARY KEY (team, id)) DISTRIBUTED BY (team);
CREATE TABLE calls (n serial, what text) DISTRIBUTED BY (what);
CREATE TABLE notes (id serial, n bigint);
INSERT INTO teams (team) SELECT generate_series(1, 6);
INSERT INTO people (team, name) SELECT 1 + g % 5, 'p' || g FROM generate_series(1, 17) g;
CREATE FUNCTION heads(t int) RETURNS bigint LANGUAGE sql STABLE AS 'SELECT count(*) FROM people WHERE team = t';
CREATE FUNCTION heads(prefix text, more int DEFAULT 0) RETURNS bigint LANGUAGE sql STABLE STRICT
    RETURN (SELECT count(*) + more FROM people WHERE name LIKE prefix || '%');
CREATE FUNCTION noted(said text) RETURNS int LANGUAGE sql AS 'INSERT INTO calls (what) VALUES (said) RETURNING n';
CREATE FUNCTION members(t int) RETURNS SETOF people LANGUAGE sql STABLE AS 'SELECT * FROM people WHERE team = $1 ORDER BY id';
CREATE FUNCTION span(t int, OUT low int, OUT high text) LANGUAGE sql STABLE AS 'SELECT min(id), max(name) FROM people WHERE team = t GROUP BY team';
CREATE FUNCTION sizes() RETURNS TABLE (team int, size bigint) LANGUAGE sql STABLE AS 'SELECT team, count(*) FROM people GROUP BY 1 ORDER BY 1';
CREATE FUNCTION anything() RETURNS SETOF record LANGUAGE sql AS 'SELECT team, credit FROM teams ORDER BY 1';
CREATE FUNCTION or_else(x anyelement, VARIADIC t int[]) RETURNS anyelement LANGUAGE sql AS 'SELECT x FROM teams WHERE team = ANY (t)';
CREATE FUNCTION quiet() RETURNS void LANGUAGE sql AS 'UPDATE teams SET credit = credit';

SELECT heads(2), heads('p1'), heads(more => 5, prefix => 'p'), heads(NULL, 1);
SELECT team, heads(team) FROM teams ORDER BY team;
SELECT team FROM teams WHERE heads(team) = 4 ORDER BY team;
SELECT sum(heads(team)), heads(max(team) - 1) FROM teams;
SELECT t.team, m.name FROM teams t, members(t.team) m WHERE t.team < 3 ORDER BY m.id;
SELECT members(1), (members(2)).name;
SELECT * FROM members(9);
SELECT span(1), span(9), (span(2)).high;
SELECT * FROM span(3), sizes() s ORDER BY s.team;
SELECT * FROM anything() a (t int, c numeric);
SELECT or_else(1.5, 1, 2), or_else('x'::text, 77), or_else(t, 1) FROM teams t ORDER BY 3;
SELECT quiet();
SELECT team, (SELECT max(id) + heads(p.team) FROM people p WHERE p.team = t.team GROUP BY p.team) FROM teams t ORDER BY 1;
CREATE VIEW busy AS SELECT g, heads(g) FROM generate_series(1, 3) g;
SELECT * FROM busy ORDER BY g;

-- A volatile one is called as often as PostgreSQL calls it, and in its order.
SELECT noted('a'), noted('a'), nextval('calls_n_seq'), noted(noted('b')::text);
SELECT g, CASE WHEN noted('c' || g) % 2 = 0 THEN noted('even') END FROM generate_series(1, 4) g;
SELECT noted('d' || g) FROM generate_series(1, 100) g LIMIT 2;
SELECT g FROM generate_series(1, 100) g WHERE noted('e') > 0 LIMIT 3;
SELECT noted('never') WHERE false;
SELECT count(noted('many')) FROM generate_series(1, 40);
SELECT noted('lost'), 1 / (g - 2) FROM generate_series(1, 3) g;
SELECT what, count(*), min(n) FROM calls GROUP BY what;

-- In writes.
INSERT INTO notes (n) SELECT heads(g) FROM generate_series(1, 3) g RETURNING *;
INSERT INTO notes (n) VALUES (noted('f')), (heads(1)) RETURNING id;
UPDATE notes SET n = heads(id) WHERE id > 2;
SELECT * FROM notes ORDER BY id;
UPDATE teams SET credit = heads(team) WHERE team > 3;
DELETE FROM teams WHERE heads(team) = 0;
SELECT * FROM teams ORDER BY team;

-- A STABLE one sees its statement's snapshot, and a volatile one what has happened since.
CREATE FUNCTION join_team(t int) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN INSERT INTO people (team, name) VALUES (t, 'new'); INSERT INTO notes (n) VALUES (0); RETURN heads(t); END $$;
CREATE FUNCTION both_counts() RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE n int; BEGIN SELECT count(*) INTO n FROM notes; RETURN n || ' ' || heads(1); END $$;
SELECT join_team(1), heads(1), both_counts(), join_team(1);
INSERT INTO people (team, name) SELECT 1, heads(1) FROM generate_series(1, 3) RETURNING name;
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT join_team(1), both_counts();
SELECT both_counts();
ROLLBACK;
BEGIN READ ONLY;
SELECT both_counts(), heads(2);
SELECT join_team(1);
ROLLBACK;
CREATE FUNCTION sneaky() RETURNS int LANGUAGE plpgsql STABLE AS 'BEGIN DELETE FROM people; RETURN 1; END';
SELECT sneaky();

-- One that may see its statement's rows is called between them.
INSERT INTO people (team, name) SELECT 2, join_team(2) FROM generate_series(1, 2);
INSERT INTO people (team, name) VALUES (2, join_team(2)) RETURNING name;

-- A guess that PostgreSQL would not have needed does no harm.
CREATE FUNCTION share(t int) RETURNS numeric LANGUAGE sql STABLE AS 'SELECT 12 / count(*) FROM people WHERE team = t';
SELECT g, CASE WHEN heads(g) = 0 THEN 0 ELSE share(g) END FROM generate_series(1, 12) g;
SELECT share(g) FROM generate_series(1, 12) g;

CREATE FUNCTION depth(n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN PERFORM FROM teams WHERE team = 1; RETURN CASE WHEN n = 0 THEN 0 ELSE 1 + depth(n - 1) END; END $$;
SELECT depth(30);
SET statement_timeout = '300ms';
DO $$ BEGIN PERFORM FROM teams; LOOP BEGIN NULL; EXCEPTION WHEN OTHERS THEN NULL; END; END LOOP; END $$;
RESET statement_timeout;

-- One that needs only its arguments runs where the rows are.
CREATE FUNCTION larger(a numeric, b numeric) RETURNS numeric LANGUAGE plpgsql AS 'BEGIN RETURN greatest(a, abs(b)); END';
-- stats: rowsToCoordinator <= 2
SELECT count(*) FROM teams WHERE larger(credit, 0) > 50;
INSERT INTO teams VALUES (1, 900) ON CONFLICT (team) DO UPDATE SET credit = larger(teams.credit, excluded.credit) RETURNING credit;
CREATE FUNCTION drawn() RETURNS bigint LANGUAGE sql AS $$ SELECT nextval('calls_n_seq') $$;
CREATE FUNCTION moment(at timestamptz DEFAULT now()) RETURNS timestamptz LANGUAGE sql AS 'SELECT at';
SELECT count(DISTINCT drawn()), bool_and(moment() = now()) FROM teams;
