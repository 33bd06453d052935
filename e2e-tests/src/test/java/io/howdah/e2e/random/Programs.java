package io.howdah.e2e.random;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes PL/pgSQL functions that use a table {@code t (k, n)}, and return a trace of all that they did. */
final class Programs {
    private final Random random;
    private final Deque<String> loops = new ArrayDeque<>();
    private int labels;

    Programs(long seed) {
        random = new Random(seed);
    }

    String body() {
        return """
            DECLARE a int := 1; b bigint := 2; c numeric(5, 1) := 0.25; s varchar(6) := 'x'; list int[] := '{1,2}';
                r record; w t; trace text := ''; context text;
            BEGIN
            SELECT * INTO r FROM t WHERE k = 1;
            %s
            RETURN concat_ws(' ', trace, a, b, c, s, list, r, w, FOUND, (SELECT string_agg(x::text, '' ORDER BY k) FROM t x));
            END""".formatted(IntStream.range(0, 4).mapToObj(i -> guarded(3)).collect(Collectors.joining("\n")));
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String value(int depth) {
        return switch (random.nextInt(depth == 0 ? 2 : 7)) {
            case 0 -> pick("a", "b", "c", "r.n", "w.k", "list[2]", "length(s)");
            case 1 -> pick("0", "1", "2", "3", "7", "2.5", "NULL::int");
            case 2, 3 -> "(" + value(depth - 1) + pick(" + ", " - ", " * ", " / ", " % ") + value(depth - 1) + ")";
            case 4 -> "coalesce(" + value(depth - 1) + ", " + value(0) + ")";
            case 5 ->
                "(SELECT " + pick("count(*)", "max(n)", "sum(k)") + " FROM t WHERE k" + pick(" = ", " < ") + value(0)
                        + ")";
            default -> "(CASE WHEN " + condition() + " THEN " + value(depth - 1) + " ELSE " + value(0) + " END)";
        };
    }

    private String condition() {
        return random.nextInt(5) == 0
                ? pick("FOUND", "NOT FOUND", "w IS NULL")
                : value(1) + pick(" < ", " = ", " >= ") + value(0);
    }

    private String statements(int depth) {
        return IntStream.range(0, 1 + random.nextInt(3))
                .mapToObj(i -> statement(depth))
                .collect(Collectors.joining("\n"));
    }

    private String statement(int depth) {
        return switch (random.nextInt(depth == 0 ? 8 : 14)) {
            case 0, 1 -> pick("a", "b", "c", "s", "w.n", "r.n", "list[a % 3]") + " := " + value(2) + ";";
            case 2 -> "trace := concat(trace, ' ', " + value(1) + ", FOUND);";
            case 3 ->
                "SELECT * INTO " + pick("", "STRICT ") + pick("r", "w", "a, c") + " FROM t WHERE k" + pick(" = ", " > ")
                        + value(0) + " ORDER BY k;";
            case 4 ->
                pick("UPDATE t SET n = " + value(1) + " WHERE k" + pick(" = ", " < "), "DELETE FROM t WHERE k = ")
                        + value(0) + ";" + pick("", " GET DIAGNOSTICS b = ROW_COUNT;");
            case 5 ->
                "INSERT INTO t VALUES (" + value(1) + ", " + value(0) + ")"
                        + pick("", " ON CONFLICT DO NOTHING", " RETURNING * INTO w") + ";";
            case 6 ->
                pick(
                        "EXECUTE 'SELECT count(*) FROM t WHERE k > $1' INTO a USING " + value(0) + ";",
                        "PERFORM FROM t WHERE n > " + value(0) + ";",
                        "IF " + condition() + " THEN RAISE 'stop at %', " + value(0) + "; END IF;");
            case 7 ->
                loops.isEmpty()
                        ? "NULL;"
                        : pick("EXIT ", "CONTINUE ") + pick("", loops.getLast()) + " WHEN " + condition() + ";";
            case 8 ->
                "IF %s THEN\n%s\nELSIF %s THEN\n%s\nEND IF;"
                        .formatted(condition(), statements(depth - 1), condition(), statements(depth - 1));
            case 9 ->
                "CASE %s WHEN 1, 2 THEN\n%s\n%sEND CASE;"
                        .formatted(value(1), statements(depth - 1), pick("", "ELSE NULL; "));
            case 10, 11 -> loop(depth);
            default -> guarded(depth - 1);
        };
    }

    private String loop(int depth) {
        String label = "l" + ++labels;
        String head = pick(
                "FOR a IN 1..2",
                "FOR a IN REVERSE 5..least(3, a + 3) BY 2",
                "FOR r IN SELECT * FROM t ORDER BY k LIMIT 2",
                "FOREACH b IN ARRAY list");
        loops.push(label);
        String body = statements(depth - 1);
        loops.pop();
        return "<<" + label + ">> " + head + " LOOP\n" + body + "\nEND LOOP;";
    }

    private String guarded(int depth) {
        return """
            BEGIN
            %s
            EXCEPTION WHEN %s THEN trace := trace || ' caught';
            WHEN OTHERS THEN GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
                trace := concat_ws(' ', trace, SQLSTATE, substring(context FROM 'line [0-9]+ at .*'));
            END;""".formatted(statements(depth), pick("unique_violation", "no_data_found", "data_exception"));
    }
}
