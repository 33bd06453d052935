package io.howdah.sql.tree;

import io.howdah.model.ErrorFields;
import io.howdah.model.Placement;
import io.howdah.model.Quote;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table or a view.
 *
 * @param root its OID on the catalog or, for a partition, its root's
 * @param sql its quoted and qualified name
 * @param view null unless it is a view over a table that is not local, or over something with a {@link StandIn}. A materialized
 *     one that is placed and populated counts as a view over the table that {@link #holdsView}
 * @param opaque whether it is a view, or has rules, that the planner does not look into
 * @param lockable whether LOCK TABLE takes it
 * @param hasTriggers whether a write to it may run a user's trigger
 * @param stepped the operations for which it has a trigger or a key that needs the cluster
 * @param policiesWrite whether a policy may change rows on a worker, through a shard-local function
 * @param unlogged whether it is not local, and it or one of its partitions is unlogged
 * @param hasGhosts whether a server may have copies of rows that it does not own, as it does while they move
 * @param restrictions the error for each operation that is refused
 */
public record Relation(
        long root,
        String name,
        String sql,
        Placement placement,
        List<Attribute> attributes,
        @Nullable View view,
        boolean opaque,
        boolean lockable,
        boolean hasTriggers,
        Set<Operation> stepped,
        boolean policiesWrite,
        boolean unlogged,
        boolean hasGhosts,
        ClockUse clockUse,
        Map<Operation, ErrorFields> restrictions,
        Access access) {
    public static final String VIEWS_SCHEMA = "howdah_views";

    /**
     * @param storedType its type with any modifier, as values are coerced to it
     * @param defaultSql its default or, for an identity, the call that draws its next value
     */
    public record Attribute(
            String name,
            ValueType type,
            String storedType,
            @Nullable String defaultSql,
            boolean identity,
            boolean generated) {
        /** A value as its type, without the modifier. A cast to a row type or to an array of a domain would cut long strings. */
        public Expr converted(Expr value) {
            boolean mayCut = type.keyType() == null && type.sql().contains(".") && !(value instanceof Expr.Text);
            return mayCut
                    ? new Expr.Call(Routine.scalar("howdah.assigned"), value, new Expr.Cast(Expr.Text.NULL, type.sql()))
                    : new Expr.Cast(value, type.sql());
        }
    }

    /**
     * @param instead the operations that go to INSTEAD OF triggers
     * @param rights the {@link Access#rights} of the relations in it
     * @param authors the roles whose code it calls, but for those that all trust
     */
    public record View(
            boolean securityBarrier,
            CheckOption checkOption,
            boolean hasRules,
            Set<Operation> instead,
            String rights,
            Set<String> authors) {}

    /** Which statements may run a policy or a check that asks the time. */
    public enum ClockUse {
        NONE,
        WRITES,
        ALL
    }

    public enum CheckOption {
        NONE,
        LOCAL,
        CASCADED
    }

    public enum Operation {
        SELECT,
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE,
        UPDATE_KEY
    }

    public Optional<Attribute> attribute(String attributeName) {
        return attributes.stream().filter(a -> a.name().equals(attributeName)).findFirst();
    }

    public boolean isSystem(String catalog) {
        return name.equals(catalog) && isSystem();
    }

    public boolean isSystem() {
        return sql.equals(Quote.name("pg_catalog", name)) || sql.equals(Quote.name("information_schema", name));
    }

    /** Whether it has the rows of a materialized view, which no server can read by that view's name. */
    public boolean holdsView() {
        return sql.equals(Quote.name(VIEWS_SCHEMA, name));
    }

    public boolean isTemporary() {
        return sql.matches("\"?pg_temp_.*");
    }

    public boolean isSharded() {
        return placement instanceof Placement.Sharded;
    }

    public boolean isForeign() {
        return placement instanceof Placement.Foreign;
    }

    /** Its distribution column, if it is hashed. */
    public Optional<Attribute> key() {
        return placement instanceof Placement.Hashed hashed ? attribute(hashed.key()) : Optional.empty();
    }
}
