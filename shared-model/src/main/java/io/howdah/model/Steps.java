package io.howdah.model;

import io.howdah.rpc.Failure;
import io.howdah.rpc.Nothing;
import io.howdah.rpc.Parameter;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Sql;
import io.howdah.rpc.SqlPart;
import io.howdah.rpc.Step;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Short ways to write the common steps of a command, and to read its reply. */
public final class Steps {
    /** The end of the context of an error in a statement that one of Howdah's functions has planned. */
    private static final Pattern OWN_FRAMES = Pattern.compile(
            "(?s)(^|\\n)(SQL statement \"(?!.*\\nSQL statement \").*\"\\n)?PL/pgSQL function howdah[.](plan_write|open_pinned)[(][^\\n]*$");

    public static final Nothing NOTHING = Nothing.getDefaultInstance();

    private Steps() {}

    public static Sql sql(String text, List<? extends @Nullable String> parameters) {
        Sql.Builder sql = Sql.newBuilder().addParts(SqlPart.newBuilder().setText(text));
        parameters.forEach(value -> sql.addParameters(parameter(value)));
        return sql.build();
    }

    public static Parameter parameter(@Nullable String text) {
        return text == null
                ? Parameter.getDefaultInstance()
                : Parameter.newBuilder().setText(text).build();
    }

    public static Step execute(String sql) {
        return Step.newBuilder().setExecute(sql).build();
    }

    public static Step query(Sql sql) {
        return Step.newBuilder().setQuery(sql).build();
    }

    public static Failure failure(SqlError error) {
        ErrorFields fields = error.fields();
        Failure.Builder failure = Failure.newBuilder();
        fields.further().forEach((letter, value) -> failure.putFurther(letter, value));
        return failure.setSqlState(fields.sqlState())
                .setMessage(fields.message())
                .setDetail(fields.detail())
                .setHint(fields.hint())
                .setPosition(fields.position())
                .setConstraint(fields.constraint())
                .setTable(fields.table())
                .setColumn(fields.column())
                .setContext(fields.context())
                .setNode(fields.node())
                .build();
    }

    public static SqlError error(Failure sent) {
        return new SqlError(new ErrorFields(
                sent.getSqlState(),
                sent.getMessage(),
                sent.getDetail(),
                sent.getHint(),
                sent.getPosition(),
                sent.getConstraint(),
                sent.getTable(),
                sent.getColumn(),
                OWN_FRAMES.matcher(sent.getContext()).replaceFirst(""),
                sent.getNode(),
                sent.getFurtherMap().entrySet().stream()
                        .collect(Collectors.toUnmodifiableMap(
                                field -> (char) (int) field.getKey(), Map.Entry::getValue))));
    }

    public static Reply failed(SqlError error) {
        return Reply.newBuilder().setFailure(failure(error)).build();
    }

    /** Throws the reply's failure, if it has one. */
    public static Reply checked(Reply reply) {
        if (reply.hasFailure()) {
            throw Steps.error(reply.getFailure());
        }
        return reply;
    }

    public static List<Row> rows(Reply reply) {
        return Row.decode(RowBatch.of(reply.getRows()));
    }
}
