package io.howdah.sql.canonical;

import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Tokens.Range;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Parses a WITH clause. A query that PostgreSQL would write out where it is used is written out here too. */
final class WithParser {
    private final Source source;
    private final Tokens tokens;
    private final Scope scope;

    /** @param end where the statement's own text starts */
    record Clause(List<Query.Cte> kept, boolean recursive, int end) {}

    /** Places in {@code name(columns) AS [NOT] MATERIALIZED (body) clauses}. */
    private record Definition(int name, int open, int close, int end) {}

    WithParser(Source source, Scope scope) {
        this.source = source;
        this.tokens = source.tokens();
        this.scope = scope;
    }

    Clause parse(int from, int to) {
        if (!tokens.is(from, "WITH")) {
            return new Clause(List.of(), false, from);
        }
        boolean recursive = tokens.is(from + 1, "RECURSIVE");
        List<Query.Cte> kept = new ArrayList<>();
        int at = from + (recursive ? 1 : 0);
        // PostgreSQL lists the queries so that each comes after those that it reads.
        do {
            Definition definition = definition(at + 1, to);
            add(definition, recursive, to, kept);
            at = definition.end();
        } while (tokens.is(at, ","));
        return new Clause(kept, recursive, at);
    }

    private Definition definition(int name, int to) {
        int open = tokens.find(tokens.find(name, to, "AS"), to, "(");
        int close = tokens.skip(open) - 1;
        int end = close + 1;
        if (tokens.is(end, "SEARCH")) {
            end = tokens.find(end, to, "SET") + 2;
        }
        if (tokens.is(end, "CYCLE")) {
            end = tokens.find(end, to, "USING") + 2;
        }
        return new Definition(name, open, close, end);
    }

    private void add(Definition definition, boolean recursive, int to, List<Query.Cte> kept) {
        String name = tokens.name(definition.name());
        Range body = new Range(definition.open() + 1, definition.close());
        // What the query sees must not change with what is bound after it.
        Scope before = scope.snapshot();
        if (recursive && uses(name, body.from(), body.to()) > 0) {
            addRecursive(definition, name, body, kept);
            return;
        }
        StatementParser.Parsed parsed = new StatementParser(source, before).parse(body.from(), body.to());
        List<String> columns = columns(definition, parsed.names());
        boolean neverKeep = tokens.matches(definition.open() - 2, "NOT", "MATERIALIZED");
        boolean keep = !neverKeep
                && (tokens.is(definition.open() - 1, "MATERIALIZED") || uses(name, definition.end(), to) > 1);
        if (!keep && parsed.statement() instanceof Query query && !hasEffects(Contents.of(query))) {
            Deque<Query> unused = new ArrayDeque<>(List.of(query));
            scope.bindCte(
                    name,
                    new Scope.CteBinding(
                            name,
                            columns,
                            List.of(),
                            () -> unused.isEmpty()
                                    ? new QueryParser(source, before)
                                            .parse(body.from(), body.to())
                                            .query()
                                    : unused.pop()));
        } else {
            String fresh = source.aliases().fresh(name);
            scope.bindCte(name, new Scope.CteBinding(fresh, columns, List.of(), null));
            kept.add(new Query.Cte(fresh, columns, parsed.statement(), ""));
        }
    }

    private static boolean hasEffects(Contents contents) {
        return contents.isVolatile() || contents.locksRows();
    }

    /** Its first arm names its columns, and does not read it. */
    private void addRecursive(Definition definition, String name, Range body, List<Query.Cte> kept) {
        int union = body.from();
        for (int next = union; next < body.to(); next = tokens.skip(next)) {
            union = tokens.is(next, "UNION") ? next : union;
        }
        int inset = tokens.is(body.from(), "(") && tokens.skip(body.from()) == union ? 1 : 0;
        List<String> columns = columns(
                definition,
                new QueryParser(source, scope)
                        .parse(body.from() + inset, union == body.from() ? body.to() : union - inset)
                        .names());
        List<String> added = new ArrayList<>();
        for (int at = definition.close(); at < definition.end(); at++) {
            if (tokens.isAny(at, "SET", "USING")) {
                added.add(tokens.name(at + 1));
            }
        }
        String fresh = source.aliases().fresh(name);
        scope.bindCte(name, new Scope.CteBinding(fresh, columns, added, null));
        Statement query =
                new QueryParser(source, scope).parse(body.from(), body.to()).query();

        kept.add(new Query.Cte(
                fresh, columns, query, CycleMarks.readable(tokens.text(definition.close() + 1, definition.end()))));
    }

    private List<String> columns(Definition definition, List<String> own) {
        List<String> columns = new ArrayList<>(source.names(definition.name() + 1));
        columns.addAll(own.subList(Math.min(columns.size(), own.size()), own.size()));
        return columns;
    }

    /** At least as many as there are references to the name. */
    private int uses(String name, int from, int to) {
        int uses = 0;
        for (int at = from; at < to; at++) {
            boolean alone = !tokens.is(at + 1, ".") && tokens.isAny(at - 1, "FROM", "JOIN", "USING", ",", "(");
            uses += alone && tokens.isName(at) && tokens.name(at).equals(name) ? 1 : 0;
        }
        return uses;
    }
}
