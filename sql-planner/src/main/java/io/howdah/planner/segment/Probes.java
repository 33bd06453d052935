package io.howdah.planner.segment;

import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Template;
import org.jspecify.annotations.Nullable;

/** Queries about a server. A segment that answers one as the catalog does is like the cluster in that respect. */
public final class Probes {
    public static final Template VERSION = Template.of("SELECT current_setting('server_version_num')::integer / 10000");
    public static final Template ENCODING = Template.of("SELECT current_setting('server_encoding')");
    public static final Template HAS_ENCODING = Template.of("SELECT current_setting('server_encoding') <> 'SQL_ASCII'");

    static final String DEFAULT_COLLATION = "\"default\"";

    /** PostgreSQL's own collations, and its regular expressions, are fixed for a major version. */
    private static final String BUILT_IN = VERSION.render(parameter -> "") + ", current_setting('server_encoding')";

    private static final String LIBRARY = BUILT_IN + """
            , datlocprovider, datcollate, datctype, datlocale, daticurules, pg_database_collation_actual_version(oid)
            FROM pg_catalog.pg_database WHERE datname = current_database()""";

    private Probes() {}

    /** For the letters and cases of a {@link io.howdah.sql.tree.ForeignTable#caseCollation}. */
    static Template letters(String collation) {
        return Template.of(collation.equals(DEFAULT_COLLATION) ? LIBRARY : BUILT_IN);
    }

    /** @param name null for the session's zone, which an abbreviation of the same name would hide */
    static Template zone(@Nullable Expr name) {
        String local = name == null ? "to_timestamp(at)::timestamp" : "timezone(name, to_timestamp(at))";
        // Finds the second of each change of offset from 1800 to 2200, by halving. No zone changes earlier, and later
        // years repeat the rule that those show. PostgreSQL itself relies on changes being two days apart.
        String changes = """
                WITH RECURSIVE zone (name) AS (SELECT ?), changes (low, high, before) AS (
                    SELECT at - 172800, at, before FROM (
                        SELECT at, after, lag(after) OVER (ORDER BY at) AS before FROM (
                            SELECT at, %1$s AS after FROM zone, generate_series(
                                -5364662400, CASE WHEN name IN ('UTC', 'Etc/UTC') THEN -5364662400 ELSE 7258118400 END, 172800) at
                            OFFSET 0) offsets) days
                    WHERE after <> before
                    UNION ALL
                    SELECT CASE WHEN %1$s = before THEN at ELSE low END, CASE WHEN %1$s = before THEN high ELSE at END, before
                    FROM changes, zone, LATERAL (SELECT low + (high - low) / 2 AS at) middle WHERE high - low > 1)
                SELECT md5(string_agg(at || ' ' || %1$s, ',' ORDER BY at))
                FROM zone, (SELECT high FROM changes WHERE high - low = 1 UNION ALL SELECT -5364662400) moments (at)""".formatted("(date_part('epoch', " + local + ") - at)::integer");
        return SqlWriter.whole(Expr.of(changes, name == null ? new Expr.Text("current_setting('TimeZone')") : name));
    }
}
