package io.howdah.coordinator.session.routine;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.write.TriggerQueue;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.plpgsql.Program;
import io.howdah.sql.statement.Syntax;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.postgresql.core.Oid;

/**
 * Puts parameters in place of the variables in some SQL. Only PostgreSQL can tell which names are references to columns,
 * so it is asked: a name that it finds no column for is the variable's.
 */
final class Binder {
    private static final Set<String> MISSING = Set.of("errorMissingColumn", "errorMissingRTE");
    private static final String NO_COLUMN = "howdah_no_such_column";

    private final Host host;
    private final Memo memo;
    private final Types types;
    private final Program.Conflict conflict;

    record Bound(String sql, List<Argument> arguments) {}

    /** @param starts where each mention stands in it, as PostgreSQL counts */
    private record Draft(String sql, List<Value> values, List<Integer> starts) {}

    private record Question(String sql, Program.Conflict conflict, List<Integer> places) {}

    /** The statement has a fault that running it will report, and which may not last. */
    private static final class Faulty extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final BitSet variables;

        Faulty(BitSet variables) {
            super(null, null, false, false);
            this.variables = variables;
        }
    }

    Binder(Host host, Memo memo, Types types, Program.Conflict conflict) {
        this.host = host;
        this.memo = memo;
        this.types = types;
        this.conflict = conflict;
    }

    Bound bind(Tokens sql, Namespace scope) {
        List<Mention> mentions = Mention.in(sql, scope);
        BitSet variables;
        try {
            variables = mentions.isEmpty()
                    ? new BitSet()
                    : memo.get(
                            "variables",
                            new Question(
                                    sql.sql(),
                                    conflict,
                                    mentions.stream().map(Mention::from).toList()),
                            () -> variablesAmong(mentions, sql));
        } catch (Faulty e) {
            variables = e.variables;
        }
        Draft draft = draft(sql, mentions, variables, -1);
        return new Bound(draft.sql, draft.values.stream().map(Value::asArgument).toList());
    }

    private BitSet variablesAmong(List<Mention> mentions, Tokens sql) {
        BitSet variables = new BitSet();
        IntStream.range(0, mentions.size())
                .filter(i -> mentions.get(i).isCertain(sql))
                .forEach(variables::set);
        for (int missing = firstMissing(sql, mentions, variables, -1);
                missing != -1;
                missing = firstMissing(sql, mentions, variables, -1)) {
            if (missing == -2 || variables.get(missing)) {
                throw new Faulty(variables);
            }
            variables.set(missing);
        }
        for (int i = variables.nextClearBit(0);
                i < mentions.size() && conflict != Program.Conflict.USE_COLUMN;
                i = variables.nextClearBit(i + 1)) {
            Mention mention = mentions.get(i);
            if (isVariable(mention) && !mention.mayNameOutput(sql) && firstMissing(sql, mentions, variables, i) == i) {
                if (conflict == Program.Conflict.ERROR) {
                    throw new SqlError(
                                    "42702",
                                    "column reference \"" + sql.text(mention.from(), mention.to()) + "\" is ambiguous")
                            .withDetail("It could refer to either a PL/pgSQL variable or a table column.");
                }
                variables.set(i);
            }
        }
        return variables;
    }

    /** A table's alias may have a record's name, and a column that the record lacks. */
    private static boolean isVariable(Mention mention) {
        Type row = mention.found().variable().value.type();
        return mention.found().fields().isEmpty()
                || (row.fields() != null && row.placeOf(mention.found().fields().getFirst()) >= 0);
    }

    /**
     * The first mention that PostgreSQL finds no column for; -1 if it accepts the statement, and -2 for any other error.
     *
     * @param spoiled one to give a name that no column has; or -1
     */
    private int firstMissing(Tokens sql, List<Mention> mentions, BitSet variables, int spoiled) {
        Draft draft = draft(sql, mentions, variables, spoiled);
        Links links = host.transaction().links();
        try {
            Op describe = Op.describe(
                    draft.sql,
                    draft.values.stream().map(value -> (int) value.type().oid()).toList());
            NeutralQuery.analysing(links, () -> links.call(Server.CATALOG, List.of(describe)));
            return -1;
        } catch (SqlError e) {
            if (!e.sqlState().matches("(0A|22|3F|42).*")) {
                throw e;
            }
            int place = draft.starts.indexOf(e.fields().position());
            return place >= 0 && MISSING.contains(e.fields().further().getOrDefault('R', "")) ? place : -2;
        }
    }

    private Draft draft(Tokens sql, List<Mention> mentions, BitSet variables, int spoiled) {
        StringBuilder text = new StringBuilder();
        List<Value> values = new ArrayList<>();
        List<Integer> starts = new ArrayList<>();
        Map<Integer, String> aliases = new HashMap<>();
        for (int i = 0; i < sql.size(); ) {
            int place = starts.size();
            Mention mention = place < mentions.size() && mentions.get(place).from() == i ? mentions.get(place) : null;
            int next = mention == null ? i + 1 : mention.to();
            if (mention != null) {
                starts.add(text.codePointCount(0, text.length()) + 1);
            }
            if (mention != null && variables.get(place)) {
                text.append(standIn(sql, mention, values));
                aliases.put(mention.endOfOutput(sql), " AS " + Quote.name(sql.name(next - 1)));
            } else if (sql.matches(i, "statement_timestamp", "(", ")") && !sql.is(i - 1, ".")) {
                // Each statement that the catalog gets has its own.
                String start = host.transaction().links().clock().statementStart();
                text.append("(SELECT " + parameter(new Value(types.of(Oid.TIMESTAMPTZ), start), values)
                        + " AS statement_timestamp)");
                next = i + 3;
            } else if (!sql.is(i - 1, ".")
                    && sql.matches(Syntax.after(sql, i, "pg_catalog", "."), "pg_trigger_depth", "(", ")")) {
                int depth = TriggerQueue.Source.of(host.transaction().links().session())
                        .depth();
                text.append("(SELECT " + parameter(new Value(types.of(Type.INTEGER), Integer.toString(depth)), values)
                        + " AS pg_trigger_depth)");
                next = Syntax.after(sql, i, "pg_catalog", ".") + 3;
            } else {
                text.append(mention != null && place == spoiled ? NO_COLUMN : sql.text(i, next));
            }
            text.append(aliases.getOrDefault(next, "")).append(sql.sql(), sql.end(next - 1), sql.start(next));
            i = next;
        }
        return new Draft(text.toString(), values, starts);
    }

    private static String standIn(Tokens sql, Mention mention, List<Value> values) {
        Value value = mention.value();
        if (mention.namesCursor(sql)) {
            return Quote.name(CursorSteps.nameIn(mention.found().variable()));
        }
        if (!mention.givesFields(sql)) {
            return parameter(value, values);
        }
        return fields(value, values, sql.isAny(mention.from() - 1, "select", "returning"));
    }

    static String parameter(Value value, List<Value> values) {
        Type type = value.type();
        if (type.isRecord()) {
            return value.text() == null
                    ? "NULL::record"
                    : "(SELECT howdah_row FROM (SELECT " + fields(value, values, true) + ") howdah_row)";
        }
        values.add(value);
        return type.collation().isEmpty()
                ? "$" + values.size()
                : "($" + values.size() + " COLLATE " + type.collation() + ")";
    }

    private static String fields(Value row, List<Value> values, boolean named) {
        StringJoiner list = new StringJoiner(", ");
        List<Value> fields = row.fields();
        for (int i = 0; i < fields.size(); i++) {
            list.add(parameter(fields.get(i), values)
                    + (named
                            ? " AS "
                                    + Quote.name(row.type().knownFields().get(i).name())
                            : ""));
        }
        return list.toString();
    }
}
