package io.howdah.sql.tree;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A statement that changes a table. One that names a view is rewritten to the view's table. */
public sealed interface Write extends Statement {
    Target target();

    /** Empty if it returns nothing. */
    List<Expr> returning();

    /**
     * @param checks the conditions of the views' CHECK OPTIONs
     * @param oldAlias with {@code newAlias}, what RETURNING calls a row's versions
     * @param viewRows for a view whose INSTEAD OF triggers change or delete rows, those rows, under the table's alias
     */
    record Target(
            From.Table table, List<Check> checks, String oldAlias, String newAlias, From.@Nullable Derived viewRows) {
        /** Where the rows to change or delete are found. */
        public From.Named scanned() {
            return viewRows == null ? table : viewRows;
        }

        public Relation relation() {
            return table.relation();
        }
    }

    record Check(String view, Expr condition) {}

    /** A column that is written, or the element or field of it that {@code path} leads to. */
    record Field(Relation.Attribute attribute, @Nullable Expr path) {}

    /** Several fields take their values from one subquery. */
    record Assignment(List<Field> fields, Expr value) {}

    /** Its values replace even those of an identity that is GENERATED ALWAYS: PostgreSQL has vetted the original. */
    record Insert(
            Target target,
            List<Field> fields,
            Query source,
            @Nullable OnConflict onConflict,
            List<Expr> returning) implements Write {
        /** Whether its source is one row of VALUES. */
        public boolean hasOneRow() {
            return source instanceof Query.Values values && values.rows().size() == 1;
        }
    }

    /** @param assignments empty for DO NOTHING */
    record OnConflict(Expr arbiter, List<Assignment> assignments, List<Expr> where) {
        public static final String EXCLUDED = "excluded";
    }

    /** An UPDATE or, without assignments, a DELETE. */
    record Change(
            Target target,
            List<Assignment> assignments,
            @Nullable From from,
            List<Expr> where,
            List<Expr> returning) implements Write {}

    record Merge(Target target, From source, List<Expr> on, List<When> whens, List<Expr> returning) implements Write {}

    /** An INSERT's values are assignments of one field each. */
    record When(Match match, List<Expr> condition, Action action, List<Assignment> assignments) {}

    enum Match {
        MATCHED,
        NOT_MATCHED,
        NOT_MATCHED_BY_SOURCE
    }

    enum Action {
        INSERT,
        UPDATE,
        DELETE,
        DO_NOTHING
    }

    default Write withReturning(List<Expr> other) {
        return switch (this) {
            case Insert w -> new Insert(w.target(), w.fields(), w.source(), w.onConflict(), other);
            case Change w -> new Change(w.target(), w.assignments(), w.from(), w.where(), other);
            case Merge w -> new Merge(w.target(), w.source(), w.on(), w.whens(), other);
        };
    }

    /** The assignments that change existing rows. */
    default List<Assignment> updates() {
        return switch (this) {
            case Insert w -> w.onConflict() == null ? List.of() : w.onConflict().assignments();
            case Change w -> w.assignments();
            case Merge w ->
                w.whens().stream()
                        .filter(when -> when.action() == Action.UPDATE)
                        .flatMap(when -> when.assignments().stream())
                        .toList();
        };
    }

    /** In the order INSERT, UPDATE, DELETE. */
    default List<Relation.Operation> operations() {
        return Stream.of(Action.INSERT, Action.UPDATE, Action.DELETE)
                .filter(action -> this instanceof Merge merge
                        ? merge.whens().stream().anyMatch(when -> when.action() == action)
                        : command().equals(action.name())
                                || (action == Action.UPDATE && !updates().isEmpty()))
                .map(action -> Relation.Operation.valueOf(action.name()))
                .toList();
    }

    default Set<String> updatedColumns() {
        return updates().stream()
                .flatMap(assignment -> assignment.fields().stream())
                .map(field -> field.attribute().name())
                .collect(Collectors.toSet());
    }

    default String command() {
        return switch (this) {
            case Insert insert -> "INSERT";
            case Change change -> change.assignments().isEmpty() ? "DELETE" : "UPDATE";
            case Merge merge -> "MERGE";
        };
    }
}
