package io.howdah.coordinator.session.routine;

import io.howdah.coordinator.routine.Stepper;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.SqlError;
import org.jspecify.annotations.Nullable;

/**
 * A table's trigger, as its function sees it.
 *
 * @param arguments as TG_ARGV has them; null if there are none
 */
record Trigger(
        long function,
        long table,
        long rowType,
        String schema,
        String tableName,
        int argumentCount,
        @Nullable String arguments) {
    private static final long NAME = 19;
    private static final long TEXT_ARRAY = 1009;
    private static final String LOOK_UP = """
            SELECT tgfoid, tgrelid, reltype, nspname, relname, tgnargs, '[0:' || tgnargs - 1 || ']=' || (
                SELECT array_agg(convert_from(substring(tgargs FROM start + 1 FOR finish - start), getdatabaseencoding()) ORDER BY finish)::text
                FROM (SELECT i, lag(i + 1, 1, 0) OVER (ORDER BY i) FROM generate_series(0, length(tgargs) - 1) i WHERE get_byte(tgargs, i) = 0) a (finish, start))
            FROM pg_catalog.pg_trigger JOIN pg_catalog.pg_class c ON c.oid = tgrelid JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
            WHERE tgrelid = pg_catalog.to_regclass($1) AND tgname = $2::name
            """;

    static Trigger of(Links links, Stepper.Event event) {
        return links.lookUp(Trigger.class, LOOK_UP, event.table(), event.trigger()).stream()
                .findFirst()
                .orElseThrow(() -> SqlError.unsupported(
                        "trigger \"" + event.trigger() + "\" was dropped while its events were pending",
                        "Drop it in a statement of its own."));
    }

    /** Declares NEW, OLD and the variables that start with TG_. */
    void declare(Stepper.Event event, Namespace scope, Types types) {
        Type record = types.of(Type.RECORD);
        scope.declare("new", new Variable("new", record, false)).value = new Value(types.of(rowType), event.newRow());
        scope.declare("old", new Variable("old", record, false)).value = new Value(types.of(rowType), event.oldRow());
        declare(scope, "tg_name", types.of(NAME), event.trigger());
        declare(scope, "tg_when", types.of(Type.TEXT), "AFTER");
        declare(scope, "tg_level", types.of(Type.TEXT), "ROW");
        declare(scope, "tg_op", types.of(Type.TEXT), event.operation());
        declare(scope, "tg_relid", types.of(Type.OID), Long.toString(table));
        declare(scope, "tg_relname", types.of(NAME), tableName);
        declare(scope, "tg_table_name", types.of(NAME), tableName);
        declare(scope, "tg_table_schema", types.of(NAME), schema);
        declare(scope, "tg_nargs", types.of(Type.INTEGER), Integer.toString(argumentCount));
        declare(scope, "tg_argv", types.of(TEXT_ARRAY), arguments);
    }

    private static void declare(Namespace scope, String name, Type type, @Nullable String text) {
        scope.declare(name, new Variable(name, type, false)).value = new Value(type, text);
    }
}
