package io.howdah.node.lease;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.Steps;
import io.howdah.node.connection.Backend;
import io.howdah.node.connection.Call;
import io.howdah.node.connection.Results;
import io.howdah.rpc.Describe;
import io.howdah.rpc.Failure;
import io.howdah.rpc.Parameter;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Rights;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs statements with another role's rights than the connection's, through the functions in {@code R__acting.sql}. */
final class Deputies {
    /** These settings would show a statement's parameters, or the rows that are written into its text. */
    private static final String HUSH = """
            SELECT pg_catalog.set_config(name, quiet, true)
            FROM (VALUES ('log_parameter_max_length_on_error', '0'), ('debug_print_parse', 'off'),
                ('debug_print_rewritten', 'off'), ('debug_print_plan', 'off')) loud (name, quiet)
            WHERE pg_catalog.current_setting(name) OPERATOR(pg_catalog.<>) quiet
            """;

    private static final String RESULT = "howdah_result";

    private final Backend backend;
    private final Statements statements;

    Deputies(Backend backend, Statements statements) {
        this.backend = backend;
        this.statements = statements;
    }

    /** Sends a statement whose parameters users must not learn. */
    Results sendSecret(Call call, Results results) {
        statements.send(unswappable(Call.prepared(HUSH)), new Results());
        return statements.send(unswappable(call), results);
    }

    /** A role's code can put a statement of its own under the name of one that PostgreSQL keeps. */
    Call unswappable(Call call) {
        return backend.hasOwnRole() ? new Call(call.sql(), call.parameters(), false, 0) : call;
    }

    /** For a result that is returned whole. */
    Reply query(Rights actor, Call call) {
        Reply counted = run(actor, call, RESULT, new Results());
        return counted != null ? counted : takeResult(false);
    }

    /** Returns its row count, or null if its rows are in the cursor. */
    @Nullable
    Reply run(Rights actor, Call call, String cursor, Results results) {
        List<Parameter> parameters = call.parameters();
        String arguments = parameters.stream().map(Deputies::literal).collect(Collectors.joining(", ", "(", ")"));
        List<Integer> types = parameters.isEmpty() ? null : Lists.transform(parameters, Parameter::getType);
        return act(actor, call.sql(), types, arguments, cursor, results);
    }

    /** Evaluates the rows of the cursor that was lent as another's {@link #source}. */
    void evaluate(Rights actor, String cursor) {
        act(actor, null, null, null, cursor, new Results());
    }

    static String source(String cursor) {
        return cursor + "_source";
    }

    Reply describe(Rights actor, Describe statement) {
        Reply described =
                act(actor, statement.getSql(), statement.getParameterTypesList(), null, RESULT, new Results()) == null
                        ? takeResult(true)
                        : Reply.getDefaultInstance();
        Row types = backend.rows("SELECT pg_catalog.current_setting('howdah.parameter_types')")
                .getFirst();
        return described.toBuilder()
                .addAllParameterTypes(Lists.transform(types.list(0), Integer::parseUnsignedInt))
                .build();
    }

    private Reply takeResult(boolean columnsOnly) {
        String fetch = "FETCH ALL FROM " + RESULT;
        Reply reply = columnsOnly ? backend.describe(fetch, List.of()) : backend.run(Call.once(fetch));
        statements.send(Call.prepared("SELECT howdah.close_cursor($1)", RESULT), new Results());
        return reply;
    }

    private @Nullable Reply act(
            Rights actor,
            @Nullable String sql,
            @Nullable List<Integer> types,
            @Nullable String arguments,
            String cursor,
            Results results) {
        String oids = types == null ? null : Quote.array(Lists.transform(types, Integer::toUnsignedString));
        send(
                "SELECT " + deputy("act", actor) + "($1, $2, $3, $4, $5)",
                results,
                actor.getToken(),
                sql,
                oids,
                arguments,
                cursor);
        await(Objects.requireNonNullElse(sql, source(cursor)));
        String count = Steps.rows(results.reply()).getFirst().nullable(0);
        return count == null
                ? null
                : Reply.newBuilder()
                        .setAffected(Long.parseLong(count))
                        .setDone(true)
                        .build();
    }

    /** Opens a cursor with a role's rights on its tables. */
    void lend(Rights opener, String query, String cursor) {
        send("SELECT " + deputy("lend", opener) + "($1, $2, $3)", new Results(), opener.getToken(), query, cursor);
        await(query);
    }

    /** The same at the snapshot of a pin, which users' code may have replaced with a cursor that would read the token. */
    void lend(Rights opener, String query, String cursor, String pin, String declaration) {
        String call = " SELECT %s(%s, %s, %s)"
                .formatted(
                        deputy("lend", opener),
                        Quote.literal(opener.getToken()),
                        Quote.literal(query),
                        Quote.literal(cursor));
        send(
                "SELECT pg_catalog.set_config('howdah.pinned_query', $1, true) IS NULL FROM pg_catalog.pg_cursors WHERE name = $2 AND statement = $3",
                new Results(),
                call,
                pin,
                declaration);
        statements.send(Call.once("MOVE 1 IN " + pin), new Results());
        await(query);
    }

    private void send(String sql, Results results, @Nullable String... values) {
        sendSecret(new Call(sql, Arrays.stream(values).map(Steps::parameter).toList(), false, 0), results);
    }

    private void await(String sql) {
        try {
            statements.await();
        } catch (SqlError e) {
            throw withoutDeputy(e, sql);
        }
    }

    /** Leaves the error as the statement would have given it by itself. Its text may have rows that the user must not see. */
    private static SqlError withoutDeputy(SqlError error, String sql) {
        Failure.Builder failure = Steps.failure(error).toBuilder();
        String context = failure.getContext();
        int own = Stream.of(
                        "function howdah.act(",
                        "function howdah.lend(",
                        "function howdah.open_pinned(",
                        sql,
                        "howdah_acting")
                .mapToInt(context::indexOf)
                .filter(place -> place >= 0)
                .min()
                .orElse(-1);
        if (own >= 0) {
            failure.setContext(context.substring(0, Math.max(0, context.lastIndexOf('\n', own))));
        }
        String query = failure.getFurtherOrDefault('q', "");
        if (query.endsWith(sql)) {
            int position = Integer.parseInt(failure.getFurtherOrDefault('p', "0"));
            failure.setPosition(Math.max(0, position - (query.length() - sql.length())));
            failure.removeFurther('q').removeFurther('p');
        }
        return Steps.error(failure.build());
    }

    private static String deputy(String verb, Rights rights) {
        return "howdah." + verb + "_"
                + Hashing.sha256()
                        .hashString(rights.getRole(), UTF_8)
                        .toString()
                        .substring(0, 32);
    }

    private static String literal(Parameter parameter) {
        return parameter.hasData()
                ? "'\\x" + HexFormat.of().formatHex(parameter.getData().toByteArray()) + "'"
                : Quote.literal(parameter.hasText() ? parameter.getText() : null);
    }
}
