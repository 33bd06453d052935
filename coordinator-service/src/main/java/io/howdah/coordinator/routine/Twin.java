package io.howdah.coordinator.routine;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.result.ServerNotice;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Quote;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * A function with another's parameters and result, that stands in for it on the catalog while a stage runs. So
 * PostgreSQL chooses the overload, fills in defaults, and decides when a call is made. The twin gives the answer that
 * the coordinator has left for it or, if there is none yet, asks for one with a notice.
 */
public final class Twin {
    /** The SQLSTATE of that notice. Its message is a {@link Question} as JSON. */
    public static final String ASKS = "HC001";

    /** The SQLSTATE with which a stage stops when it has asked enough. */
    public static final String HAS_ASKED = "HC002";

    private static final Set<String> UNFIT = Set.of("\"any\"", "internal", "cstring", "trigger", "event_trigger");

    /**
     * @param key tells it from any other call
     * @param values those of the parameters that take one
     * @param types the OIDs of all parameters' types, and then that of the result
     * @param collation that of the arguments
     */
    public record Question(
            String key,
            long routine,
            List<@Nullable String> values,
            List<Long> types,
            @Nullable String collation) {
        public static Question of(ServerNotice notice) {
            return JsonMapper.shared().readValue(notice.fields().message(), Question.class);
        }
    }

    private Twin() {}

    /** A name that no other transaction uses. */
    public static String name(Links links, int number) {
        return "howdah_scratch.call_" + links.id() + "_" + number;
    }

    /** The steps that make twins of these, under one name. They must be undone. */
    public static List<Op> create(List<Signature> overloads, String name) {
        return overloads.stream()
                .filter(each -> !UNFIT.contains(each.result()) && Collections.disjoint(each.types(), UNFIT))
                .map(each -> Op.execute(definition(each, name)))
                .toList();
    }

    /**
     * @param answers a JSON object, with each under its call's key or, if they are in order, its number
     * @param questions how many it may ask before it stops
     */
    public static Op prime(String answers, boolean inOrder, int questions) {
        return Op.prepared(
                "SELECT howdah.prime_twins($1, $2, $3)",
                answers,
                Boolean.toString(inOrder),
                Integer.toString(questions));
    }

    /** How many calls in order the twins have had. */
    public static int callsMade(Links links) {
        return links.fixedQuery(Server.CATALOG, "SELECT pg_catalog.current_setting('howdah.calls')")
                .getFirst()
                .integer(0);
    }

    /** The one that a call with so many unnamed arguments must mean, if PostgreSQL has nothing to fill in or to infer. */
    public static Optional<Signature> plain(List<Signature> overloads, int arguments) {
        List<Signature> fitting = overloads.stream()
                .filter(each -> (each.isProcedure() ? each.modes() : each.inputs()).size() == arguments)
                .toList();
        boolean certain = fitting.size() == 1
                && overloads.stream()
                        .noneMatch(each -> each.modes().contains("v")
                                || (each.declared().contains(" DEFAULT ") && !fitting.contains(each)));
        return fitting.stream()
                .findFirst()
                .filter(one -> certain
                        && Stream.concat(one.types().stream(), Stream.of(one.isProcedure() ? "" : one.result()))
                                .noneMatch(type ->
                                        isPolymorphic(type) || type.startsWith("record") || UNFIT.contains(type)));
    }

    /** An expression that does a twin's work, for a {@link #plain} call that gives one value. */
    public static Optional<String> inline(List<Signature> overloads, List<String> arguments) {
        return plain(overloads, arguments.size())
                .filter(of -> !of.returnsSet() && !(of.strict() && of.result().equals("void")))
                .map(of -> {
                    String asked = "howdah.%s_answer(howdah.answers(), %d, ARRAY[%s]::text[], ARRAY[%s]::oid[], %b)"
                            .formatted(
                                    of.isVolatile() ? "volatile" : "stable",
                                    of.oid(),
                                    IntStream.range(0, arguments.size())
                                            .mapToObj(i -> "howdah.text_of(CAST(" + arguments.get(i) + " AS "
                                                    + of.types().get(of.inputs().get(i)) + "))")
                                            .collect(Collectors.joining(", ")),
                                    Stream.concat(of.types().stream(), Stream.of(of.result()))
                                            .map(Twin::oidOf)
                                            .collect(Collectors.joining(", ")),
                                    of.strict());
                    boolean neverNull =
                            of.result().equals("void") && !of.language().equals("sql");
                    String text = neverNull
                            ? "coalesce(" + asked + ", '')"
                            : of.outputs().isEmpty() ? asked : "(" + asked + "::text[])[1]";
                    return "CAST(" + text + " AS " + of.result() + ")";
                });
    }

    private static String definition(Signature of, String name) {
        if (of.isProcedure()) {
            return "CREATE PROCEDURE %s(%s) LANGUAGE plpgsql AS %s"
                    .formatted(name, of.declared(), Quote.literal(inPlpgsql(of)));
        }
        // Only in SQL can these be NULL.
        boolean inSql = of.language().equals("sql")
                && !of.returnsSet()
                && (of.result().equals("void") || of.outputs().size() > 1)
                && of.types().stream().noneMatch(Twin::isPolymorphic);
        return "CREATE FUNCTION %s(%s) RETURNS %s LANGUAGE %s %s %s AS %s"
                .formatted(
                        name,
                        of.declared(),
                        of.returns(),
                        inSql ? "sql" : "plpgsql",
                        of.isVolatile() ? "VOLATILE" : "STABLE",
                        of.strict() ? "STRICT" : "",
                        Quote.literal(inSql ? inSql(of) : inPlpgsql(of)));
    }

    private static boolean isPolymorphic(String type) {
        return type.matches("any(compatible)?(element|array|nonarray|enum|range|multirange)?");
    }

    private static String inSql(Signature of) {
        List<Integer> inputs = of.inputs();
        List<String> types = new ArrayList<>(of.types());
        types.add(of.result());
        String collation = IntStream.range(0, inputs.size())
                .filter(i -> of.types().get(inputs.get(i)).matches("text|character varying|bpchar"))
                .mapToObj(i -> "$" + (i + 1))
                .findFirst()
                .orElse("''::text");
        String asked = ask(
                of,
                IntStream.range(0, inputs.size()).mapToObj(i -> "$" + (i + 1)),
                types.stream().map(Twin::oidOf),
                collation);
        List<Integer> outputs = of.outputs();
        String columns = IntStream.range(0, outputs.size())
                .mapToObj(i -> "(howdah_answer::text[])[" + (i + 1) + "]::"
                        + of.types().get(outputs.get(i)))
                .collect(Collectors.joining(", "));
        return "SELECT " + (columns.isEmpty() ? "1" : columns) + " FROM " + asked
                + " howdah_answer WHERE howdah_answer IS NOT NULL";
    }

    private static String inPlpgsql(Signature of) {
        List<Integer> outputs = of.outputs();
        boolean inZero = outputs.isEmpty() && isPolymorphic(of.result());
        String result = inZero
                ? typeOf("$0")
                : outputs.size() == 1 && !of.isProcedure()
                        ? typeOf("$" + (outputs.getFirst() + 1))
                        : oidOf(of.result());
        Stream<String> types = IntStream.range(0, of.types().size()).mapToObj(i -> typeOf("$" + (i + 1)));
        String asked = ask(
                of,
                of.inputs().stream().map(i -> "$" + (i + 1)),
                Stream.concat(types, Stream.of(result)),
                "howdah_answer");
        String variable = "";
        String giving;
        if (of.returnsSet()) {
            giving = "IF howdah_answer IS NOT NULL THEN RETURN QUERY EXECUTE howdah_answer; END IF;";
        } else if (!outputs.isEmpty() || of.result().equals("void")) {
            giving = IntStream.range(0, outputs.size())
                    .mapToObj(i -> "$" + (outputs.get(i) + 1) + " := (howdah_answer::text[])[" + (i + 1) + "];")
                    .collect(Collectors.joining());
        } else if (of.result().equals("record")) {
            variable = "howdah_row record;";
            giving =
                    "IF howdah_answer IS NOT NULL THEN EXECUTE howdah_answer INTO howdah_row; END IF; RETURN howdah_row;";
        } else if (inZero) {
            giving = "$0 := howdah_answer; RETURN $0;";
        } else if (of.resultKind() == 'c') {
            variable = "howdah_row " + of.result() + ";";
            giving = "howdah_row := howdah_answer; RETURN howdah_row;";
        } else {
            giving = "RETURN howdah_answer;";
        }
        return "DECLARE howdah_answer text; %s BEGIN howdah_answer := %s; %s END".formatted(variable, asked, giving);
    }

    private static String ask(Signature of, Stream<String> values, Stream<String> types, String collated) {
        return "howdah.answer(howdah.answers(), %d, ARRAY[%s]::text[], ARRAY[%s]::oid[], pg_catalog.pg_collation_for(%s))"
                .formatted(
                        of.oid(),
                        values.map(value -> "CASE pg_catalog.num_nulls(%1$s) WHEN 0 THEN pg_catalog.concat(%1$s) END"
                                        .formatted(value))
                                .collect(Collectors.joining(", ")),
                        types.collect(Collectors.joining(", ")),
                        collated);
    }

    private static String typeOf(String variable) {
        return "pg_catalog.pg_typeof(" + variable + ")";
    }

    private static String oidOf(String type) {
        return Quote.literal(type) + "::pg_catalog.regtype";
    }
}
