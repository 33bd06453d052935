package io.howdah.sql.tree;

import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.ClusterFigure.Subject;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The one table of what users' statements get in place of PostgreSQL's own functions and catalogs. A view that uses one
 * of these is expanded, so {@code pg_stat_user_tables} and its kin need no line of their own.
 */
public final class StandIns {
    private static final String SUM = "sum(value::numeric)";

    /** For what one command does on every server. */
    private static final String MOST = "max(value::numeric)";

    private static final String LATEST = "max((value #>> '{}')::timestamptz)";

    /** A partitioned table has -1. */
    private static final String PAGES =
            "CASE WHEN min(value::numeric) < 0 THEN -1 ELSE least(sum(value::numeric), 2147483647) END";

    /** It is -1 until a server has analyzed its rows. Each does so in its own time, and until then counts its inserts. */
    private static final ClusterFigure TUPLES =
            new ClusterFigure(Subject.RELATION, ofClass("ARRAY[reltuples::float8, pg_stat_get_live_tuples(oid)]"), """
            CASE WHEN max(value[0]::numeric) < 0 THEN -1
                ELSE sum(value[(value[0]::numeric < 0)::integer]::numeric) END""");

    private static final List<StandIn> TABLE = Stream.of(
                    ofRelations(SUM, "pg_%s_size", "relation table indexes total_relation"),
                    ofRelations(
                            SUM,
                            "pg_stat_get_%s",
                            "numscans live_tuples dead_tuples mod_since_analyze ins_since_vacuum"),
                    ofRelations(
                            SUM,
                            "pg_stat_get_tuples_%s",
                            "returned fetched inserted updated deleted hot_updated newpage_updated"),
                    ofRelations(SUM, "pg_stat_get_blocks_%s", "fetched hit"),
                    ofRelations(SUM, "pg_stat_get_total_%s_time", "vacuum autovacuum analyze autoanalyze"),
                    ofRelations(MOST, "pg_stat_get_%s_count", "vacuum autovacuum analyze autoanalyze"),
                    ofRelations(LATEST, "pg_stat_get_last_%s_time", "vacuum autovacuum analyze autoanalyze"),
                    ofRelations(LATEST, "pg_stat_get_%s", "lastscan"),
                    List.<StandIn>of(
                            size("pg_relation_size", 2, Subject.FORK, "$1, split_part($2, ' ', -1)"),
                            size("pg_database_size", 1, Subject.DATABASE, "current_database()"),
                            size("pg_tablespace_size", 1, Subject.TABLESPACE, "$2::name"),
                            new StandIn.Column("pg_class", "reltuples", TUPLES),
                            pages("relpages"),
                            pages("relallvisible"),
                            pages("relallfrozen")))
            .flatMap(List::stream)
            .toList();

    /** A regular expression of PostgreSQL's, for the text of a view that may use one. */
    public static final String NAMES =
            TABLE.stream().map(StandIn::name).distinct().collect(Collectors.joining("|", "\\m(", ")\\M"));

    private StandIns() {}

    public static Optional<StandIn.Function> of(Expr.Call call) {
        for (StandIn standIn : TABLE) {
            if (standIn instanceof StandIn.Function function
                    && call.is(function.name())
                    && call.arguments().size() == function.arguments()) {
                return Optional.of(function);
            }
        }
        return Optional.empty();
    }

    public static List<StandIn.Column> of(Relation relation) {
        return TABLE.stream()
                .<StandIn.Column>mapMulti((standIn, columns) -> {
                    if (standIn instanceof StandIn.Column column && relation.isSystem(column.catalog())) {
                        columns.accept(column);
                    }
                })
                .toList();
    }

    /** Whether a statement that cannot be parsed may use one. */
    public static boolean mayBeIn(Tokens canonical) {
        return TABLE.stream().anyMatch(standIn -> canonical.contains(standIn.name()));
    }

    /** Functions of one relation, with each of the words in turn in the pattern of their names. */
    private static List<StandIn> ofRelations(String whole, String pattern, String words) {
        return Stream.of(words.split(" ", -1))
                .map(word -> pattern.replace("%s", word))
                .<StandIn>map(name ->
                        new StandIn.Function(name, 1, new ClusterFigure(Subject.RELATION, name + "($1)", whole)))
                .toList();
    }

    private static StandIn size(String name, int arguments, Subject subject, String onServer) {
        return new StandIn.Function(name, arguments, new ClusterFigure(subject, name + "(" + onServer + ")", SUM));
    }

    private static StandIn pages(String column) {
        return new StandIn.Column("pg_class", column, new ClusterFigure(Subject.RELATION, ofClass(column), PAGES));
    }

    private static String ofClass(String value) {
        return "(SELECT " + value + " FROM pg_class WHERE oid = $1)";
    }
}
