-- What takes the place of pg_stats. A distributed table's rows there are merged from its servers' parts, each of which is
-- an object from howdah.column_statistics. No function can return anyarray, so lists of values are text[].

-- Each server saw `found` distinct values in its `tuples`. This gives the count that would best explain that, if each value
-- had equally many rows and they were spread at random. So a unique column's counts add up, and a few common values do not.
CREATE OR REPLACE FUNCTION howdah.merged_distinct(found float8[], tuples float8[]) RETURNS float8 LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
    WITH part (found, tuples) AS (SELECT * FROM unnest(found, tuples)),
    whole AS (SELECT max(found) AS fewest, sum(found) AS most, sum(tuples) AS tuples FROM part)
    SELECT guess FROM whole, generate_series(0, 100) step, LATERAL (SELECT whole.fewest * (whole.most / whole.fewest) ^ (step / 100.0)) g (guess)
    WHERE whole.fewest > 0
    -- The limit keeps the power from underflowing.
    ORDER BY abs(whole.most - (
        SELECT sum(guess * (1 - greatest(1 - part.tuples / whole.tuples, 1e-3) ^ least(whole.tuples / guess, 100))) FROM part)), step
    LIMIT 1;
END;

-- Sorts all the servers' bounds, each weighing as much as the bucket that it ends, and picks some at equal steps of weight.
-- It is NULL unless the bounds can be read back as they were sorted, and with no user's code, such as a domain's check.
CREATE OR REPLACE FUNCTION howdah.merged_histogram(relation oid, column_name name, histograms text[], tuples float8[]) RETURNS text[]
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    sorted_as text;
    merged text[];
BEGIN
    SELECT format_type(t.oid, -1) || coalesce(' COLLATE ' || nullif(attcollation, 0)::regcollation, '') INTO sorted_as
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_type t ON t.oid = pg_basetype(atttypid)
    LEFT JOIN pg_type element ON element.oid = t.typelem
    WHERE attrelid = relation AND attname = column_name AND t.typtype IN ('b', 'e') AND coalesce(element.typtype, 'b') IN ('b', 'e')
        -- An index's column has the type that the index stores, which for a hash index is integer.
        AND (c.relkind <> 'i' OR c.relam = (SELECT oid FROM pg_am WHERE amname = 'btree'));
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    EXECUTE format($sql$
        WITH bound AS (
            SELECT value, cardinality(histogram::text[]) - 1 AS buckets,
                CASE place WHEN 1 THEN 0 ELSE tuples::numeric / (cardinality(histogram::text[]) - 1) END AS weight
            FROM unnest($1, $2) part (histogram, tuples), unnest(histogram::text[]) WITH ORDINALITY b (value, place)),
        ranked AS (
            SELECT value, row_number() OVER sorted AS place,
                floor(sum(weight) OVER sorted * max(buckets) OVER () / sum(weight) OVER () + 1e-9) AS step
            FROM bound WINDOW sorted AS (ORDER BY value::%s ROWS UNBOUNDED PRECEDING))
        SELECT array_agg(value ORDER BY step) FROM (SELECT DISTINCT ON (step) step, value FROM ranked ORDER BY step, place) picked
        $sql$, sorted_as)
    INTO merged USING histograms, tuples;
    RETURN merged;
EXCEPTION WHEN syntax_error_or_access_rule_violation OR data_exception THEN
    -- The role may read the column and not name its type, or a bound names an object that is gone.
    RETURN NULL;
END $$;

-- `parts` has an array of objects for each server. What describes elements and ranges is that of the largest part, and so
-- is a histogram that cannot be merged.
CREATE OR REPLACE FUNCTION howdah.merged_statistics(relation oid, parts jsonb) RETURNS TABLE (
    attname name, inherited boolean, null_frac real, avg_width integer, n_distinct real, most_common_vals text[], most_common_freqs real[],
    histogram_bounds text[], correlation real, most_common_elems text[], most_common_elem_freqs real[], elem_count_histogram real[],
    range_length_histogram text[], range_empty_frac real, range_bounds_histogram text[])
LANGUAGE sql STABLE STRICT ROWS 10
BEGIN ATOMIC
    WITH given AS (
        SELECT p.*, max(p.reltuples) OVER (PARTITION BY p.attname, p.inherited) <= 0 AS all_empty
        FROM jsonb_array_elements(parts) server, jsonb_to_recordset(server) p (
            reltuples float8, attname name, inherited boolean, null_frac real, avg_width integer, n_distinct real, most_common_vals text,
            most_common_freqs real[], histogram_bounds text, correlation real, most_common_elems text, most_common_elem_freqs real[],
            elem_count_histogram real[], range_length_histogram text, range_empty_frac real, range_bounds_histogram text)),
    -- Statistics outlive their rows. An empty part is left out unless all are empty, and then they weigh the same.
    part AS (
        SELECT p.*, tuples, tuples * (1 - p.null_frac) AS filled,
            CASE WHEN p.n_distinct < 0 THEN -p.n_distinct * tuples ELSE p.n_distinct END AS found,
            greatest(1, tuples * (1 - p.null_frac - (SELECT coalesce(sum(f), 0) FROM unnest(p.most_common_freqs) f))) AS uncommon
        FROM given p, LATERAL (SELECT CASE WHEN all_empty THEN 1e6 ELSE p.reltuples END) weight (tuples)
        WHERE tuples > 0),
    whole AS (
        SELECT part.attname, part.inherited, sum(tuples) AS tuples, 1 - sum(filled) / sum(tuples) AS null_frac,
            coalesce(sum(part.avg_width * filled) / nullif(sum(filled), 0), max(part.avg_width)) AS avg_width,
            -- No two servers have the same key.
            round(CASE WHEN part.attname = (
                    SELECT a.attname FROM howdah.placement p JOIN pg_attribute a ON (attrelid, attnum) = (p.relation, p.key_column)
                    WHERE p.relation = coalesce(
                        (SELECT storage FROM howdah.placed_view WHERE view = merged_statistics.relation),
                        pg_partition_root(merged_statistics.relation), merged_statistics.relation))
                THEN sum(found) ELSE coalesce(howdah.merged_distinct(array_agg(found), array_agg(filled)), 0) END) AS found,
            bool_or(part.n_distinct < 0) AS may_grow,
            -- A count that the owner has declared is the whole table's, though every server repeats it.
            CASE WHEN bool_and(part.n_distinct = (
                    SELECT option_value::real FROM pg_attribute a, pg_options_to_table(attoptions)
                    WHERE (attrelid, a.attname) = (merged_statistics.relation, part.attname)
                        AND option_name = CASE WHEN part.inherited THEN 'n_distinct_inherited' ELSE 'n_distinct' END))
                THEN max(part.n_distinct) END AS declared,
            greatest(max(cardinality(part.most_common_freqs)), pg_catalog.current_setting('default_statistics_target')::integer) AS most_values,
            howdah.merged_histogram(relation, part.attname, array_agg(part.histogram_bounds) FILTER (WHERE part.histogram_bounds IS NOT NULL),
                array_agg(uncommon) FILTER (WHERE part.histogram_bounds IS NOT NULL)) AS histogram,
            sum(part.correlation * tuples) / sum(tuples) FILTER (WHERE part.correlation IS NOT NULL) AS correlation
        FROM part GROUP BY part.attname, part.inherited)
    SELECT w.attname, w.inherited, w.null_frac::real, w.avg_width::integer,
        -- As in PostgreSQL, a count that seems to grow with the table is a negative share of its rows.
        coalesce(w.declared, CASE WHEN w.may_grow AND w.found > 0.1 * w.tuples THEN -least(w.found / w.tuples, 1) ELSE w.found END)::real,
        common.vals, common.freqs, coalesce(w.histogram, largest.histogram_bounds::text[]), w.correlation::real,
        largest.most_common_elems::text[], largest.most_common_elem_freqs,
        largest.elem_count_histogram, largest.range_length_histogram::text[], largest.range_empty_frac, largest.range_bounds_histogram::text[]
    FROM whole w,
    LATERAL (SELECT * FROM part p WHERE (p.attname, p.inherited) = (w.attname, w.inherited) ORDER BY p.tuples DESC LIMIT 1) largest,
    LATERAL (
        SELECT array_agg(value ORDER BY share DESC, value), array_agg(share ORDER BY share DESC, value) FROM (
            SELECT value, (sum(freq * p.tuples) / w.tuples)::real AS share
            FROM part p, unnest(p.most_common_vals::text[], p.most_common_freqs) v (value, freq)
            WHERE (p.attname, p.inherited) = (w.attname, w.inherited)
            GROUP BY value ORDER BY share DESC, value LIMIT w.most_values) top) common (vals, freqs);
END;

-- PostgreSQL inlines it, so only the tables that a statement asks about are merged.
CREATE OR REPLACE FUNCTION howdah.pg_stats(figures jsonb) RETURNS TABLE (
    schemaname name, tablename name,
    attname name, inherited boolean, null_frac real, avg_width integer, n_distinct real, most_common_vals text[], most_common_freqs real[],
    histogram_bounds text[], correlation real, most_common_elems text[], most_common_elem_freqs real[], elem_count_histogram real[],
    range_length_histogram text[], range_empty_frac real, range_bounds_histogram text[])
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT nspname, relname, merged.*
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace,
        howdah.merged_statistics(c.oid, howdah.figure(figures, c.oid::text, NULL::jsonb)) merged
    WHERE figures ? c.oid::text AND relkind <> 't' AND n.oid <> ALL (howdah.own_schemas())
    UNION ALL
    SELECT s.schemaname, s.tablename, s.attname, s.inherited, s.null_frac, s.avg_width, s.n_distinct, s.most_common_vals::text::text[],
        s.most_common_freqs, s.histogram_bounds::text::text[], s.correlation, s.most_common_elems::text::text[], s.most_common_elem_freqs,
        s.elem_count_histogram, s.range_length_histogram::text::text[], s.range_empty_frac, s.range_bounds_histogram::text::text[]
    FROM pg_catalog.pg_stats s JOIN pg_namespace n ON nspname = s.schemaname JOIN pg_class c ON (relnamespace, relname) = (n.oid, s.tablename)
    WHERE NOT figures ? c.oid::text AND n.oid <> ALL (howdah.own_schemas());
END;
