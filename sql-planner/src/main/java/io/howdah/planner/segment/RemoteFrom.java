package io.howdah.planner.segment;

import io.howdah.planner.route.Predicates;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.sql.tree.Access;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.ForeignTable;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A FROM item that each of some foreign servers can compute its own share of.
 *
 * @param keys the columns that hold the name of each row's server
 * @param looseKeys those that an outer join may have made NULL: good for a further join, not for choosing servers
 * @param choices conditions on {@link #SERVER} that a server must meet to have any of the rows
 */
record RemoteFrom(
        From from, List<Expr> where, Set<String> servers, Set<Expr> keys, Set<Expr> looseKeys, List<Expr> choices) {
    static final Column SERVER = new Column("howdah_servers", "name", null);

    static RemoteFrom of(From.Table table, ForeignTable source) {
        return new RemoteFrom(
                table,
                List.of(),
                source.tables().keySet(),
                Set.of(Column.of(table.alias(), Column.Form.FOREIGN_SERVER)),
                Set.of(),
                List.of());
    }

    Set<String> aliases() {
        return Contents.aliases(from);
    }

    /** The role whose rights apply to all of its tables, and so whose user mappings do. */
    String reader() {
        Access access = Contents.of(from).tables().stream()
                .findFirst()
                .orElseThrow()
                .relation()
                .access();
        return access.rights().isEmpty() ? access.role() : access.rights();
    }

    Query.Select select(List<? extends Expr> outputs) {
        return new Query.Select(outputs, from, where);
    }

    /** An inner join holds its own conditions, so that it can become a side of a full join. */
    RemoteFrom filter(Expr condition) {
        return from instanceof From.Join join && join.type() == From.Join.Type.INNER
                ? new RemoteFrom(
                        new From.Join(
                                join.type(),
                                join.left(),
                                join.right(),
                                LocatedFrom.concat(join.on(), List.of(condition))),
                        where,
                        servers,
                        keys,
                        looseKeys,
                        choices)
                : new RemoteFrom(
                        from, LocatedFrom.concat(where, List.of(condition)), servers, keys, looseKeys, choices);
    }

    RemoteFrom hinted(Hint hint) {
        return Contents.of(select(List.of())).calls().contains(hint.call()) ? this : filter(hint.expr());
    }

    /** Notes what a condition that every row must meet says about its server, if anything. */
    RemoteFrom choosing(Expr condition) {
        Expr choice = aboutServer(condition);
        if (choice == null) {
            return this;
        }
        Expr named = Rewriter.replacing(keys.stream().collect(Collectors.toMap(key -> key, key -> SERVER)))
                .expr(choice);
        return new RemoteFrom(from, where, servers, keys, looseKeys, LocatedFrom.concat(choices, List.of(named)));
    }

    private @Nullable Expr aboutServer(Expr condition) {
        Contents contents = Contents.of(condition);
        if (contents.isPlain() && !contents.columns().isEmpty() && keys.containsAll(contents.columns())) {
            return condition;
        }
        if (!(condition instanceof Expr.Junction(Expr.Connective connective, List<Expr> terms))) {
            return null;
        }
        List<Expr> parts =
                terms.stream().map(this::aboutServer).filter(Objects::nonNull).toList();
        return parts.isEmpty() || (connective == Expr.Connective.OR && parts.size() < terms.size())
                ? null
                : new Expr.Junction(connective, parts);
    }

    /**
     * Whether one role reads both sides, the conditions pair only rows of one server, and every server that must keep rows
     * has both sides.
     */
    boolean meets(From.Join.Type type, RemoteFrom right, List<Expr> conditions) {
        boolean covered = switch (type) {
            case INNER -> !Collections.disjoint(servers, right.servers);
            case LEFT -> right.servers.containsAll(servers);
            case FULL -> right.servers.equals(servers);
        };
        return covered
                && reader().equals(right.reader())
                && Predicates.equalities(conditions).stream()
                        .anyMatch(equality -> joinsOn(equality.left()) && right.joinsOn(equality.right()));
    }

    private boolean joinsOn(Expr expr) {
        return keys.contains(expr) || looseKeys.contains(expr);
    }

    RemoteFrom join(From.Join.Type type, RemoteFrom right, List<Expr> on) {
        Set<Expr> allKeys = union(union(keys, looseKeys), union(right.keys, right.looseKeys));
        return switch (type) {
            case INNER ->
                new RemoteFrom(
                        new From.Join(
                                type, from, right.from, LocatedFrom.concat(LocatedFrom.concat(where, right.where), on)),
                        List.of(),
                        servers.stream().filter(right.servers::contains).collect(Collectors.toSet()),
                        union(keys, right.keys),
                        allKeys,
                        LocatedFrom.concat(choices, right.choices));
            case LEFT ->
                new RemoteFrom(
                        new From.Join(type, from, right.from, LocatedFrom.concat(right.where, on)),
                        where,
                        servers,
                        keys,
                        allKeys,
                        choices);
            case FULL ->
                new RemoteFrom(
                        new From.Join(type, from, right.from, on), List.of(), servers, Set.of(), allKeys, List.of());
        };
    }

    /** As the subquery of {@code derived}, with these outputs. */
    RemoteFrom as(From.Derived derived, List<Expr> outputs) {
        Set<Expr> namedKeys = new HashSet<>();
        Set<Expr> namedLooseKeys = new HashSet<>();
        for (int i = 0; i < outputs.size(); i++) {
            if (joinsOn(outputs.get(i))) {
                (keys.contains(outputs.get(i)) ? namedKeys : namedLooseKeys)
                        .add(derived.columns().get(i));
            }
        }
        return new RemoteFrom(derived.with(select(outputs)), List.of(), servers, namedKeys, namedLooseKeys, choices);
    }

    private static Set<Expr> union(Set<Expr> first, Set<Expr> second) {
        Set<Expr> all = new HashSet<>(first);
        all.addAll(second);
        return all;
    }
}
