package io.howdah.sql.canonical;

import io.howdah.model.Quote;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Tokens.Range;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Write;
import io.howdah.sql.tree.Write.Assignment;
import io.howdah.sql.tree.Write.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses one canonical INSERT, UPDATE, DELETE or MERGE. */
final class WriteParser {
    private static final String[] WHENS = {"WHEN MATCHED", "WHEN NOT MATCHED"};

    private final Source source;
    private final Tokens tokens;
    private final Scope scope;
    private final ExpressionParser expressions;
    private final int verb;
    private final int returning;
    private final int end;
    private final WriteTarget target;
    private final Write.Target written;
    /** Just after the target and its alias. */
    private final int afterTarget;

    WriteParser(Source source, Scope scope, int verb, int end) {
        this.source = source;
        this.tokens = source.tokens();
        this.scope = scope;
        this.expressions = new ExpressionParser(source, scope);
        this.verb = verb;
        this.end = end;
        this.returning = tokens.find(verb, end, "RETURNING");

        int only = verb + (tokens.is(verb, "UPDATE") ? 1 : 2);
        int name = tokens.is(only, "ONLY") ? only + 1 : only;
        int nameEnd = tokens.is(name + 1, ".") ? name + 3 : name + 1;
        Relation relation = source.relation(name, nameEnd);
        int alias = tokens.is(nameEnd, "AS") ? nameEnd + 1 : nameEnd;
        boolean aliased = alias < end
                && tokens.isName(alias)
                && !Character.isUpperCase(tokens.text(alias).charAt(0));
        afterTarget = aliased ? alias + 1 : nameEnd;
        target = WriteTarget.resolve(source, relation, tokens.name(afterTarget - 1), name > only, operation());
        scope.bind(tokens.name(afterTarget - 1), target.binding());
        written = new Write.Target(
                target.table(),
                tokens.is(verb, "DELETE") ? List.of() : target.checks(),
                source.aliases().fresh("old"),
                source.aliases().fresh("new"),
                tokens.is(verb, "INSERT") ? null : target.viewRows(source));
    }

    /** One that it may do. PostgreSQL gives all of a MERGE's to a view's triggers, or none. */
    private Relation.Operation operation() {
        int action = tokens.is(verb, "MERGE")
                ? source.first(verb, returning, "THEN UPDATE", "THEN DELETE", "THEN INSERT") + 1
                : verb;
        return action > returning ? Relation.Operation.SELECT : Relation.Operation.valueOf(tokens.text(action));
    }

    /** Adds the names of what it returns. */
    Write parse(List<String> names) {
        return switch (tokens.text(verb)) {
            case "INSERT" -> insert(names);
            case "MERGE" -> merge(names);
            default -> change(names);
        };
    }

    private Write insert(List<String> names) {
        boolean listed = tokens.is(afterTarget, "(") && !source.opensQuery(afterTarget);
        List<Field> fields = listed ? fields(afterTarget) : List.of();
        int at = listed ? tokens.skip(afterTarget) : afterTarget;
        boolean ignoresGiven = tokens.matches(at, "OVERRIDING", "USER");
        at += tokens.is(at, "OVERRIDING") ? 3 : 0;
        int conflict = tokens.find(at, returning, "ON", "CONFLICT");
        Query rows = tokens.is(at, "DEFAULT")
                ? new Query.Values(List.of(List.of()))
                : new QueryParser(source, scope).parse(at, conflict).query();
        InsertedRows inserted = new InsertedRows(source, target, fields, ignoresGiven);
        return new Write.Insert(
                written,
                inserted.fields(),
                inserted.of(rows),
                conflict < returning ? onConflict(conflict + 2) : null,
                returning(names));
    }

    private Write.OnConflict onConflict(int from) {
        int action = tokens.find(from, returning, "DO");
        // The arbiter names columns without an alias.
        Scope bare = new Scope(scope);
        target.binding().columns().forEach((name, value) -> {
            if (value instanceof Expr.Column column) {
                bare.bindBare(name, new Expr.Text(Quote.name(column.name())));
            }
        });
        Expr arbiter = tokens.is(from, "ON")
                ? new Expr.Text(tokens.text(from, action))
                : new ExpressionParser(source, bare).phrase(from, action);
        scope.bind(Write.OnConflict.EXCLUDED, target.version(Write.OnConflict.EXCLUDED));
        int where = tokens.find(action, returning, "WHERE");
        return new Write.OnConflict(
                arbiter, assignments(action + 3, where), expressions.conditions(where + 1, returning));
    }

    private Write change(List<String> names) {
        int where = tokens.find(afterTarget, returning, "WHERE");
        if (tokens.matches(where, "WHERE", "CURRENT", "OF")) {
            throw source.unknownSyntax(where);
        }
        int fromClause = source.first(afterTarget, where, "FROM", "USING");
        From from = new FromParser(source, scope).parse(fromClause + 1, where);
        List<Expr> conditions = concat(target.filters(), target.guarded(expressions.conditions(where + 1, returning)));
        return new Write.Change(written, assignments(afterTarget + 1, fromClause), from, conditions, returning(names));
    }

    private Write merge(List<String> names) {
        int first = source.first(afterTarget, returning, WHENS);
        int on = tokens.find(afterTarget, first, "ON");
        From from = Objects.requireNonNull(new FromParser(source, scope).parse(afterTarget + 1, on));
        List<Expr> conditions = concat(target.filters(), target.guarded(expressions.conditions(on + 1, first)));
        List<Write.When> whens = new ArrayList<>();
        for (int start = first; start < returning; ) {
            int next = source.first(start + 1, returning, WHENS);
            whens.add(when(start, next));
            start = next;
        }
        return new Write.Merge(written, from, conditions, whens, returning(names));
    }

    private Write.When when(int from, int to) {
        int then = source.first(from, to, "THEN UPDATE", "THEN DELETE", "THEN INSERT", "THEN DO");
        List<Expr> condition = expressions.conditions(tokens.find(from, then, "AND") + 1, then);
        Write.Match match = tokens.is(from + 1, "MATCHED")
                ? Write.Match.MATCHED
                : tokens.is(from + 4, "SOURCE") ? Write.Match.NOT_MATCHED_BY_SOURCE : Write.Match.NOT_MATCHED;
        if (match == Write.Match.NOT_MATCHED_BY_SOURCE) {
            condition = concat(target.filters(), target.guarded(condition));
        }
        return switch (tokens.text(then + 1)) {
            case "UPDATE" -> new Write.When(match, condition, Write.Action.UPDATE, assignments(then + 3, to));
            case "DELETE" -> new Write.When(match, condition, Write.Action.DELETE, List.of());
            case "INSERT" -> new Write.When(match, condition, Write.Action.INSERT, mergeInsert(then + 2, to));
            default -> new Write.When(match, condition, Write.Action.DO_NOTHING, List.of());
        };
    }

    private List<Assignment> mergeInsert(int from, int to) {
        boolean listed = tokens.is(from, "(");
        boolean ignoresGiven = tokens.find(from, to, "OVERRIDING", "USER") < to;
        InsertedRows inserted = new InsertedRows(source, target, listed ? fields(from) : List.of(), ignoresGiven);
        List<Expr> values =
                inserted.row(listed ? expressions.list(source.inside(tokens.find(from, to, "VALUES") + 1)) : List.of());
        List<Assignment> assignments = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            assignments.add(new Assignment(List.of(inserted.fields().get(i)), values.get(i)));
        }
        return assignments;
    }

    private List<Assignment> assignments(int from, int to) {
        List<Assignment> assignments = new ArrayList<>();
        for (Range item : tokens.split(from, to)) {
            int equals = tokens.find(item.from(), item.to(), "=");
            List<Field> fields =
                    tokens.is(item.from(), "(") ? fields(item.from()) : List.of(field(new Range(item.from(), equals)));
            Expr value = AssignedRows.withoutCasts(expressions.parse(equals + 1, item.to()));
            Relation.Attribute attribute = fields.getFirst().attribute();
            boolean filled = value.equals(Expr.Text.DEFAULT) && target.needsDefault(attribute, source);
            assignments.add(new Assignment(fields, filled ? target.defaultOf(attribute, source) : value));
        }
        return assignments;
    }

    private List<Field> fields(int open) {
        return source.inside(open).stream().map(this::field).toList();
    }

    private Field field(Range item) {
        @Nullable Expr path = item.to() > item.from() + 1 ? expressions.path(item.from() + 1) : null;
        return new Field(target.attribute(tokens.name(item.from())), path);
    }

    private List<Expr> returning(List<String> names) {
        String oldName = "old";
        String newName = "new";
        int list = returning + 1;
        if (returning < end && tokens.is(list, "WITH")) {
            for (Range item : source.inside(list + 1)) {
                oldName = tokens.is(item.from(), "OLD") ? tokens.name(item.to() - 1) : oldName;
                newName = tokens.is(item.from(), "NEW") ? tokens.name(item.to() - 1) : newName;
            }
            list = tokens.skip(list + 1);
        }
        // A table's own alias hides a version of that name.
        Scope versions = new Scope(scope);
        if (scope.alias(oldName).isEmpty()) {
            versions.bind(oldName, target.version(written.oldAlias()));
        }
        if (scope.alias(newName).isEmpty()) {
            versions.bind(newName, target.version(written.newAlias()));
        }
        return new QueryParser(source, versions).outputs(list, end, names);
    }

    private static List<Expr> concat(List<Expr> first, List<Expr> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
