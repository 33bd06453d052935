-- Aggregates that workers start and the catalog finishes.

-- PostgreSQL's own transition states for float statistics, so that workers can send them and the catalog merge them.
CREATE OR REPLACE AGGREGATE howdah.moments(double precision) (
    SFUNC = float8_accum, STYPE = double precision[], INITCOND = '{0,0,0}',
    COMBINEFUNC = float8_combine, PARALLEL = SAFE);

CREATE OR REPLACE AGGREGATE howdah.merge_moments(double precision[]) (
    SFUNC = float8_combine, STYPE = double precision[], INITCOND = '{0,0,0}');

CREATE OR REPLACE AGGREGATE howdah.comoments(double precision, double precision) (
    SFUNC = float8_regr_accum, STYPE = double precision[], INITCOND = '{0,0,0,0,0,0}',
    COMBINEFUNC = float8_regr_combine, PARALLEL = SAFE);

CREATE OR REPLACE AGGREGATE howdah.merge_comoments(double precision[]) (
    SFUNC = float8_regr_combine, STYPE = double precision[], INITCOND = '{0,0,0,0,0,0}');

-- The variance, or its root, from exact sums. It rounds as PostgreSQL's own aggregates do.
CREATE OR REPLACE FUNCTION howdah.spread(n numeric, total numeric, squares numeric, population boolean, root boolean)
RETURNS numeric LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog AS $$
DECLARE
    divisor numeric := n * CASE WHEN population THEN n ELSE n - 1 END;
    excess numeric := n * squares - total * total;
    variance numeric;
BEGIN
    IF divisor = 0 THEN
        RETURN NULL;
    ELSIF excess <= 0 THEN
        RETURN 0;
    END IF;
    variance := excess / divisor;
    IF root AND variance <> 'NaN' THEN
        RETURN round(sqrt(round(variance, scale(variance) + 30)), scale(variance));
    END IF;
    RETURN variance;
END $$;
