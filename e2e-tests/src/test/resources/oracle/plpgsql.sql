-- PL/pgSQL that uses distributed tables, and so is stepped through.
CREATE TYPE pair AS (a int, b text);
CREATE DOMAIN small AS int CHECK (VALUE < 10);
CREATE TABLE items (k int PRIMARY KEY, label varchar(5), price numeric(6, 2), tags text[]) DISTRIBUTED BY (k);
CREATE TABLE log (n serial, said text);
INSERT INTO items SELECT g, 'i' || g, g * 1.5, ARRAY['t' || g, 'a b'] FROM generate_series(1, 6) g;
CREATE PROCEDURE say(what anyelement) LANGUAGE sql AS 'INSERT INTO log (said) VALUES (concat(what))';
CREATE FUNCTION said() RETURNS SETOF text LANGUAGE sql AS 'WITH gone AS (DELETE FROM log RETURNING *) SELECT said FROM gone ORDER BY n';

-- Variables, rows and conversions.
DO $$
<<outer_block>>
DECLARE
    r record; i items; l items.label%TYPE; p pair := (1.6, 'x y'); n int NOT NULL DEFAULT 2.5; m n%TYPE[] := '{}';
    price numeric(4, 1) := 1.26; d date := '2027-01-02'; j jsonb := '{}'; grid int[] := '{{1,2},{3,4}}'; same ALIAS FOR n;
BEGIN
    SELECT * INTO i FROM items WHERE k = n;
    SELECT k, n, outer_block.price AS cost INTO r FROM items WHERE k = i.k + 1;
    i.price := i.price / 7; i.tags[4] := 'far'; p.b := p.b || '"'; m[same] := 4.5; j['a'] := '1'; grid[2][1] := 9;
    CALL say(i); CALL say(r::text); CALL say(p); CALL say(m); CALL say(j); CALL say(grid); CALL say(d + n);
    CALL say(to_jsonb(r));
    r := ROW(1, 'one'::text);
    CALL say(r.f2);
    INSERT INTO items VALUES (7, i.label, i.price) RETURNING label INTO l;
    i.k := 8;
    INSERT INTO items VALUES (i.*);
    DECLARE n text := 'inner';
    BEGIN CALL say(n || outer_block.n || l); END;
END $$;
SELECT said();
DO $$ DECLARE l items.label%TYPE; BEGIN SELECT label || 'too long' INTO l FROM items; END $$;
DO $$ DECLARE s small; BEGIN s := (SELECT sum(k) FROM items); END $$;
DO $$ DECLARE n int NOT NULL := 1; BEGIN SELECT k INTO n FROM items WHERE false; END $$;
DO $$ DECLARE r record; BEGIN DELETE FROM items WHERE k = r.k; END $$;
DO $$ DECLARE r record; BEGIN SELECT k INTO r FROM items; PERFORM r.nothing; END $$;
DO $$ DECLARE r record; BEGIN SELECT * INTO STRICT r FROM items; END $$;
DO $$ DECLARE r record; BEGIN SELECT * INTO STRICT r FROM items WHERE k = 0; END $$;
DO $$ DECLARE n int; BEGIN UPDATE items SET price = 0 RETURNING k INTO n; END $$;
DO $$ BEGIN SELECT k FROM items; END $$;
DO $$ BEGIN DELETE FROM items; SELEC 1; END $$;

-- A name that is both a variable's and a column's.
DO $$ DECLARE k int := 1; BEGIN PERFORM FROM items WHERE k = 1; END $$;
DO $$ DECLARE k int := 1; label text := 'own'; BEGIN
    INSERT INTO items (k, label) VALUES (k + 20, label);
    UPDATE items i SET label = 'set' WHERE i.k = 21;
    PERFORM i.k FROM items i ORDER BY k;
END $$;
DO $$ #variable_conflict use_variable
DECLARE k int := 2; BEGIN PERFORM FROM items WHERE k = 2; CALL say(FOUND);
    DELETE FROM items WHERE items.k = k + 19; END $$;
DO $$ #variable_conflict use_column
DECLARE k int := 2; n int; BEGIN SELECT sum(k) INTO n FROM items; CALL say(n); END $$;
SELECT said();

-- Loops and branches.
CREATE FUNCTION walk() RETURNS TABLE (step text, n bigint) LANGUAGE plpgsql AS $$
DECLARE r record; a int; b text; part int[];
BEGIN
    <<rows>>
    FOR r IN SELECT * FROM items ORDER BY k LOOP
        CONTINUE WHEN r.k = 2;
        FOR i IN REVERSE 5..1 BY 2 LOOP
            EXIT rows WHEN r.k = 4;
            CONTINUE rows WHEN i < r.k;
            step := r.label; n := i; RETURN NEXT;
        END LOOP;
    END LOOP rows;
    FOR a, b IN EXECUTE 'SELECT k, label FROM items WHERE k < $1 ORDER BY k' USING 3 LOOP
        CASE a WHEN 0, 1 THEN step := 'low'; ELSE step := b; END CASE;
        RETURN NEXT;
    END LOOP;
    FOREACH part SLICE 1 IN ARRAY ARRAY[[1, 2], [3, 4]] LOOP step := part; RETURN NEXT; END LOOP;
    FOREACH a, b IN ARRAY ARRAY[(1, 'x'), (2, NULL)]::pair[] LOOP step := b; n := a; RETURN NEXT; END LOOP;
    WHILE n < 4 LOOP n := n + 1; END LOOP;
    RETURN QUERY SELECT label::text, k::bigint FROM items WHERE k < n ORDER BY k;
    GET DIAGNOSTICS n = ROW_COUNT;
    FOR i IN 1..0 LOOP END LOOP;
    IF FOUND THEN step := 'some'; ELSIF n = 3 THEN step := 'three'; ELSE step := 'none'; END IF;
    RETURN NEXT;
END $$;
SELECT * FROM walk();
CREATE FUNCTION misfit() RETURNS SETOF bigint LANGUAGE plpgsql AS 'BEGIN RETURN QUERY SELECT k FROM items; END';
SELECT misfit();
CREATE FUNCTION endless() RETURNS int LANGUAGE plpgsql AS 'BEGIN PERFORM FROM items; END';
SELECT endless();

-- Handlers undo their block on every server, and keep its variables.
CREATE FUNCTION fails(how int) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE items SET price = -1;
    IF how = 1 THEN INSERT INTO items VALUES (1); END IF;
    IF how = 2 THEN RAISE 'a % of %%: %', how, NULL USING ERRCODE = 'division_by_zero', DETAIL = 'more', TABLE = 'x'; END IF;
    ASSERT how = 0, 'not none';
END $$;
DO $$ DECLARE done int := 0; code text; detail text; name text; context text;
BEGIN
    FOR how IN 1..3 LOOP
        BEGIN
            done := done + 1;
            PERFORM fails(how);
        EXCEPTION
            WHEN integrity_constraint_violation OR SQLSTATE '22012' THEN
                GET STACKED DIAGNOSTICS code = RETURNED_SQLSTATE, detail = PG_EXCEPTION_DETAIL, name = CONSTRAINT_NAME, context = PG_EXCEPTION_CONTEXT;
                CALL say(concat_ws('|', done, code, SQLERRM, detail, name, context));
            WHEN OTHERS THEN CALL say('others'::text);
            WHEN assert_failure THEN CALL say(SQLERRM);
        END;
    END LOOP;
END $$;
SELECT said();
SELECT min(price) FROM items;
DO $$ BEGIN PERFORM fails(1); EXCEPTION WHEN OTHERS THEN RAISE; END $$;
-- refuse: 0A000
DO $$ BEGIN ALTER TABLE items ADD EXCLUDE (label WITH =); EXCEPTION WHEN OTHERS THEN NULL; END $$;

-- Cursors.
CREATE FUNCTION opened(c refcursor) RETURNS refcursor LANGUAGE plpgsql AS $$
DECLARE above CURSOR (low int) FOR SELECT k FROM items WHERE k > low ORDER BY k; n int;
BEGIN
    FOR r IN above(low := 6) LOOP CALL say(r.k); END LOOP;
    OPEN c SCROLL FOR EXECUTE 'SELECT k FROM items ORDER BY k';
    MOVE FORWARD 1 + 2 FROM c;
    FETCH PRIOR FROM c INTO n;
    CALL say(n);
    RETURN c;
END $$;
BEGIN;
SELECT opened('mine');
FETCH 2 FROM mine;
SELECT said();
SELECT opened('mine');
ROLLBACK;

-- Procedures.
CREATE PROCEDURE reprice(factor numeric, INOUT total numeric, OUT changed int) LANGUAGE plpgsql AS $$
BEGIN
    changed := 0;
    FOR i IN 1..4 LOOP
        UPDATE items SET price = price * factor WHERE k = i;
        IF i % 2 = 0 THEN COMMIT; changed := changed + 1; ELSE ROLLBACK; END IF;
    END LOOP;
    total := total + (SELECT sum(price) FROM items);
END $$;
CALL reprice(2, '1', NULL);
DO $$ DECLARE t numeric := 0; c int; BEGIN CALL reprice(changed => c, total => t, factor => 1.5); CALL say(t + c); END $$;
SELECT said();
BEGIN;
CALL reprice(2, 0, NULL);
ROLLBACK;
DO $$ BEGIN CALL reprice(2, 0, NULL); END $$;
DO $$ BEGIN COMMIT; EXCEPTION WHEN division_by_zero THEN NULL; END $$;
DO $$ BEGIN DELETE FROM items WHERE k = 8; COMMIT; DELETE FROM items WHERE k = 7; RAISE 'late'; END $$;
SELECT k, price FROM items ORDER BY k;

-- Settings and DDL.
CREATE FUNCTION zoned() RETURNS text LANGUAGE plpgsql SET TimeZone = 'Asia/Tokyo' SET app.who = 'inside' AS $$
BEGIN RETURN (SELECT timestamptz '2027-01-01 00:00+00' || current_setting('app.who') FROM items WHERE k = 1); END $$;
SET app.who = 'outside';
SELECT zoned(), current_setting('app.who'), timestamptz '2027-01-01 00:00+00';
CREATE TABLE readings (k int, day date) PARTITION BY RANGE (day) DISTRIBUTED BY (k);
CREATE FUNCTION add_year(y int) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE %I PARTITION OF readings FOR VALUES FROM (%L) TO (%L)', 'y' || y, make_date(y, 1, 1), make_date(y + 1, 1, 1));
    INSERT INTO readings SELECT k, make_date(y, 2, 1) FROM items;
    RETURN (SELECT count(*) FROM readings);
END $$;
SELECT add_year(y) FROM generate_series(2027, 2028) y;
SELECT count(*) FROM y2028;
DO $$ BEGIN ALTER TABLE items ADD seen boolean; UPDATE items SET seen = k > 3; TRUNCATE readings; END $$;
SELECT count(*) FILTER (WHERE seen), (SELECT count(*) FROM readings) FROM items;

-- Rows that are written out, checks that a session asks for, and what CONSTANT guards.
CREATE FUNCTION written_out() RETURNS record LANGUAGE plpgsql AS $$ BEGIN PERFORM FROM items; RETURN (1, 'a'::text, 2.5); END $$;
SELECT written_out();
CREATE FUNCTION never_assigned() RETURNS SETOF items LANGUAGE plpgsql AS $$ DECLARE r record; BEGIN PERFORM FROM items; RETURN NEXT r; END $$;
SELECT * FROM never_assigned();
SET plpgsql.extra_errors = 'all';
DO $$ DECLARE n int; BEGIN SELECT k INTO n FROM items; END $$;
DO $$ DECLARE n int; BEGIN SELECT min(k), max(k) INTO n FROM items; END $$;
RESET plpgsql.extra_errors;
DO $$ DECLARE c CONSTANT refcursor; BEGIN OPEN c FOR SELECT FROM items; END $$;
DO $$ DECLARE r record; BEGIN FOR r IN UPDATE items SET price = price RETURNING k LOOP COMMIT; END LOOP; END $$;
DO $$ DECLARE began timestamptz := statement_timestamp(); BEGIN PERFORM FROM items; COMMIT; ASSERT began = statement_timestamp(); END $$;
