package io.howdah.coordinator.transaction.link;

import io.howdah.model.Bytes;
import io.howdah.model.Steps;
import io.howdah.rpc.Sql;
import io.howdah.rpc.SqlPart;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A statement as a server gets it, with its parameters' values and the inputs that it reads. */
public final class TaskSql {
    final Sql message;

    private TaskSql(Sql.Builder message) {
        this.message = message.build();
    }

    public static TaskSql of(String text, List<? extends @Nullable String> values) {
        return new TaskSql(Steps.sql(text, values).toBuilder());
    }

    /** Between each two texts comes a subquery for an input's rows, with columns c1, c2 and so on. */
    public static TaskSql around(List<String> texts, List<StageInput> inputs) {
        return new TaskSql(parts(texts, inputs));
    }

    private static Sql.Builder parts(List<String> texts, List<StageInput> inputs) {
        Sql.Builder sql = Sql.newBuilder();
        for (int i = 0; i < inputs.size(); i++) {
            sql.addParts(SqlPart.newBuilder().setText(texts.get(i)));
            sql.addParts(SqlPart.newBuilder().setInput(inputs.get(i).message));
        }
        return sql.addParts(SqlPart.newBuilder().setText(texts.getLast()));
    }

    /** The same statement, with each stretch of its text changed. */
    public TaskSql rewritten(UnaryOperator<String> change) {
        Sql.Builder sql = message.toBuilder();
        sql.getPartsBuilderList().stream()
                .filter(SqlPart.Builder::hasText)
                .forEach(part -> part.setText(change.apply(part.getText())));
        return new TaskSql(sql);
    }

    /** The same text will come again, so PostgreSQL should keep its plan. */
    public TaskSql prepared() {
        return new TaskSql(message.toBuilder().setPrepare(true));
    }

    /** A prepared one, whose names and literals may stand for something else under another meaning. */
    public static TaskSql prepared(
            List<String> texts, List<StageInput> inputs, List<? extends @Nullable String> values, long meaning) {
        Sql.Builder sql = parts(texts, inputs).setPrepare(true).setMeaning(meaning);
        values.forEach(value -> sql.addParameters(Steps.parameter(value)));
        return new TaskSql(sql);
    }

    public TaskSql prepared(long meaning) {
        return new TaskSql(message.toBuilder().setPrepare(true).setMeaning(meaning));
    }

    /** @param types an OID for each parameter, or 0 to have it inferred */
    public TaskSql typed(List<Integer> types) {
        Sql.Builder sql = message.toBuilder();
        IntStream.range(0, types.size())
                .forEach(i -> sql.getParametersBuilder(i).setType(types.get(i)));
        return new TaskSql(sql);
    }

    /** With further parameters, each a bytea of any size. */
    public TaskSql and(List<Bytes> values) {
        Sql.Builder sql = message.toBuilder();
        values.forEach(value -> sql.addParametersBuilder().setData(value.toByteString()));
        return new TaskSql(sql);
    }
}
