package io.howdah.planner.segment;

import io.howdah.planner.segment.PortableSql.Kind;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Call;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What an operation takes from its server's own tables. A segment may run it if a {@link Probes probe} finds those alike. */
sealed interface LocalData {
    Set<String> MATCHES = Set.of("~~*", "!~~*", "~", "!~", "~*", "!~*");
    Set<String> FUNCTIONS = Set.of(
            "lower",
            "upper",
            "initcap",
            "casefold",
            "regexp_count",
            "regexp_instr",
            "regexp_like",
            "regexp_replace",
            "regexp_substr",
            "\"substring\"");
    List<Expr> AT_TIME_ZONE = List.of(new Expr.Text("AT"), new Expr.Text("TIME"), new Expr.Text("ZONE"));

    /**
     * Which characters are letters, and their cases, by the collation of its first operand.
     *
     * @param onlyCases false for a regular expression, which versions may also read differently
     */
    record Letters(boolean onlyCases) implements LocalData {}

    /** @param name null for the session's */
    record Zone(@Nullable Expr name) implements LocalData {}

    /** Null unless the outermost part is such an operation, with operands that can be sent. */
    static @Nullable LocalData of(Expr expr, PortableSql sql) {
        return switch (expr) {
            case Expr.Binary(String operator, Expr left, Expr right)
            when MATCHES.contains(operator.replaceFirst(" (ANY|ALL)", "")) ->
                letters(List.of(left, right), operator.contains("~~"), sql);
            case Call call
            when FUNCTIONS.contains(call.routine().sql()) && call.window() == null ->
                letters(call.arguments(), call.is("lower") || call.is("upper"), sql);
            case Call call
            when call.is("date_trunc") && sql.acceptsAll(call.arguments()) -> {
                List<Expr> arguments = call.arguments();
                yield sql.kind(arguments.get(1)) != Kind.INSTANT
                        ? null
                        : arguments.size() == 2 ? new Zone(null) : named(arguments.getLast(), sql);
            }
            case Expr.Cast(Expr value, String type)
            when isMoment(Kind.of(type)) && sql.accepts(value) && isMoment(sql.kind(value)) -> new Zone(null);
            case Expr.Phrase(List<Expr> parts)
            when parts.size() == 7
                    && parts.subList(2, 5).equals(AT_TIME_ZONE)
                    && sql.accepts(parts.get(1))
                    && isMoment(sql.kind(parts.get(1))) -> named(parts.get(5), sql);
            default -> null;
        };
    }

    private static boolean isMoment(Kind kind) {
        return kind == Kind.DATE || kind == Kind.INSTANT;
    }

    private static @Nullable LocalData letters(List<Expr> operands, boolean onlyCases, PortableSql sql) {
        return !sql.caseCollation().isEmpty()
                        && sql.acceptsAll(operands)
                        && sql.kind(operands.getFirst()) == Kind.TEXT
                        && operands.stream().allMatch(sql::hasDefaultCollation)
                ? new Letters(onlyCases)
                : null;
    }

    private static @Nullable LocalData named(Expr zone, PortableSql sql) {
        return Contents.of(zone).isConstant() && sql.accepts(zone) && sql.kind(zone) == Kind.TEXT
                ? new Zone(zone)
                : null;
    }
}
