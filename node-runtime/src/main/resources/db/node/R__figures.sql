-- Sizes and statistics of the whole cluster. Each server measures its part, and the catalog reads the sums.

-- Each table, with its indexes and its TOAST table, under keys that are the same on every server, as OIDs are not.
CREATE OR REPLACE VIEW howdah.storage AS
SELECT part.relation, t.oid AS owner, part.key
FROM pg_class t
JOIN pg_namespace n ON n.oid = t.relnamespace,
LATERAL (
    SELECT t.oid, format('%I.%I', n.nspname, t.relname)
    UNION ALL
    SELECT i.oid, format('%I.%I', n.nspname, i.relname) FROM pg_index JOIN pg_class i ON i.oid = indexrelid WHERE indrelid = t.oid
    UNION ALL
    SELECT t.reltoastrelid, format('%I.%I.toast', n.nspname, t.relname) WHERE t.reltoastrelid <> 0
    UNION ALL
    SELECT indexrelid, format('%I.%I.toast.index', n.nspname, t.relname) FROM pg_index WHERE indrelid = t.reltoastrelid
    -- PostgreSQL 18 fails to plan this if it is pulled up.
    OFFSET 0
) part (relation, key)
WHERE t.relkind IN ('r', 'p');
GRANT SELECT ON howdah.storage TO PUBLIC;

-- Evaluates `part` for each subject. Unless they are `needed`, it does not wait long for one that is locked.
CREATE OR REPLACE FUNCTION howdah.measure(part text, ids text[], keys text[], needed boolean)
RETURNS TABLE (id text, value jsonb, failure text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    subject record;
BEGIN
    IF NOT needed THEN
        SET LOCAL lock_timeout = '250ms';
    END IF;
    FOR subject IN
        SELECT given.id, given.key, s.relation FROM unnest(ids, keys) given (id, key)
        LEFT JOIN howdah.storage s ON s.key = regexp_replace(given.key, ' (main|fsm|vm|init)$', '')
    LOOP
        id := subject.id;
        value := NULL;
        failure := NULL;
        BEGIN
            EXECUTE 'SELECT to_jsonb(' || part || ')' INTO value USING subject.relation, subject.key;
        EXCEPTION WHEN lock_not_available OR insufficient_privilege OR undefined_object THEN
            IF needed THEN
                RAISE;
            END IF;
            failure := CASE SQLSTATE WHEN '55P03' THEN subject.key || ' is locked' ELSE SQLERRM END;
            SET LOCAL lock_timeout = '1ms';
        END;
        RETURN NEXT;
    END LOOP;
END $$;

-- The subject's entry in `figures`. One that has none is not distributed, so the catalog's `own` figure is the whole.
-- The cost makes PostgreSQL test other conditions first, since they may rule out a subject whose figure is unknown.
CREATE OR REPLACE FUNCTION howdah.figure(figures jsonb, subject text, own anyelement) RETURNS anyelement
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 1000 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    figure jsonb := figures -> subject;
BEGIN
    IF figure IS NULL THEN
        RETURN own;
    ELSIF jsonb_typeof(figure) = 'object' THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'a size or statistic is unknown: ' || (figure ->> 'unknown'),
            HINT = 'Try again, or leave that table out.';
    END IF;
    RETURN figure #>> '{}';
END $$;

-- This server's rows of pg_stats for a relation, as far as the role may see them, for R__statistics.sql to merge.
CREATE OR REPLACE FUNCTION howdah.column_statistics(relation oid) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    named record;
BEGIN
    SELECT nspname, relname, reltuples INTO named
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = relation AND relkind <> 't';
    RETURN (
        SELECT jsonb_agg(part) FROM (
            SELECT named.reltuples, attname, inherited, null_frac, avg_width, n_distinct,
                most_common_vals::text, most_common_freqs, histogram_bounds::text, correlation, most_common_elems::text,
                most_common_elem_freqs, elem_count_histogram, range_length_histogram::text, range_empty_frac, range_bounds_histogram::text
            FROM pg_stats WHERE schemaname = named.nspname AND tablename = named.relname) part);
END $$;
