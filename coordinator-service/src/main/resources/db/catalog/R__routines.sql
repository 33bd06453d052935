-- What the coordinator needs of the catalog to step through a function. See Twin.

CREATE OR REPLACE FUNCTION howdah.prime_twins(answers text, in_order boolean, questions integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_catalog.set_config('howdah.answers', answers, true),
        pg_catalog.set_config('howdah.calls', CASE WHEN in_order THEN '0' ELSE '' END, true),
        pg_catalog.set_config('howdah.questions', questions::text, true);
END $$;

-- IMMUTABLE, so that a twin reads them once. It lives no longer than they do.
CREATE OR REPLACE FUNCTION howdah.answers() RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN pg_catalog.current_setting('howdah.answers')::jsonb;
END $$;

CREATE OR REPLACE FUNCTION howdah.answer(answers jsonb, routine oid, given text[], types oid[], collated text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    key text := pg_catalog.concat(routine, given, types, collated);
    known jsonb := answers -> CASE WHEN pg_catalog.current_setting('howdah.calls') <> ''
        THEN pg_catalog.set_config('howdah.calls', (pg_catalog.current_setting('howdah.calls')::integer + 1)::text, true) ELSE key END;
BEGIN
    IF known ->> 0 = key THEN
        RETURN known ->> 1;
    ELSIF known IS NOT NULL THEN
        PERFORM howdah.refuse('the calls of a function that needs the cluster differ each time that the statement is tried',
            'Keep what the calls change out of the rest of the statement, and give volatile defaults as arguments.');
    END IF;
    RAISE INFO USING ERRCODE = 'HC001', MESSAGE = pg_catalog.jsonb_build_object(
        'key', key, 'routine', routine::bigint, 'values', given, 'types', types::bigint[], 'collation', collated);
    IF pg_catalog.set_config('howdah.questions', (pg_catalog.current_setting('howdah.questions')::integer - 1)::text, true) = '0' THEN
        RAISE USING ERRCODE = 'HC002';
    END IF;
    RETURN NULL;
END $$;

-- These three spare a plain call its twin.
CREATE OR REPLACE FUNCTION howdah.text_of(value anyelement) RETURNS text LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN pg_catalog.concat(value);
END $$;

CREATE OR REPLACE FUNCTION howdah.volatile_answer(answers jsonb, routine oid, given text[], types oid[], is_strict boolean)
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE WHEN NOT is_strict OR pg_catalog.num_nulls(VARIADIC given) = 0
        THEN howdah.answer(answers, routine, given, types, pg_catalog.pg_collation_for(given)) END;
END $$;

CREATE OR REPLACE FUNCTION howdah.stable_answer(answers jsonb, routine oid, given text[], types oid[], is_strict boolean)
RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN howdah.volatile_answer(answers, routine, given, types, is_strict);
END $$;

-- PL/pgSQL converts in a way of its own: by an assignment cast if there is one, and otherwise through text.
CREATE OR REPLACE FUNCTION howdah.assign(value anyelement, target anycompatible) RETURNS anycompatible LANGUAGE plpgsql AS $$
BEGIN
    target := value;
    RETURN target;
END $$;

CREATE OR REPLACE FUNCTION howdah.assign_element(target anycompatible, place integer, value anyelement) RETURNS anycompatible
LANGUAGE plpgsql AS $$
BEGIN
    target[place] := value;
    RETURN target;
END $$;

CREATE OR REPLACE FUNCTION howdah.slices(whole anyarray, dimensions integer) RETURNS SETOF anyarray LANGUAGE plpgsql AS $$
DECLARE
    part ALIAS FOR $0;
BEGIN
    CASE dimensions
        WHEN 1 THEN FOREACH part SLICE 1 IN ARRAY whole LOOP RETURN NEXT part; END LOOP;
        WHEN 2 THEN FOREACH part SLICE 2 IN ARRAY whole LOOP RETURN NEXT part; END LOOP;
        WHEN 3 THEN FOREACH part SLICE 3 IN ARRAY whole LOOP RETURN NEXT part; END LOOP;
        WHEN 4 THEN FOREACH part SLICE 4 IN ARRAY whole LOOP RETURN NEXT part; END LOOP;
        WHEN 5 THEN FOREACH part SLICE 5 IN ARRAY whole LOOP RETURN NEXT part; END LOOP;
        ELSE FOREACH part SLICE 6 IN ARRAY whole LOOP RETURN NEXT part; END LOOP;
    END CASE;
END $$;

-- For a condition's name, or an SQLSTATE itself.
CREATE OR REPLACE FUNCTION howdah.sqlstate_of(condition text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RAISE USING ERRCODE = condition, MESSAGE = 'known';
EXCEPTION WHEN OTHERS OR query_canceled OR assert_failure THEN
    IF SQLERRM <> 'known' THEN
        RAISE;
    END IF;
    RETURN SQLSTATE;
END $$;
