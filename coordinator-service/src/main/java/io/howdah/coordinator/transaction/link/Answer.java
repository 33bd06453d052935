package io.howdah.coordinator.transaction.link;

import io.howdah.coordinator.result.ResultColumn;
import io.howdah.model.Row;
import io.howdah.model.RowBatch;
import io.howdah.rpc.Reply;
import java.util.List;
import java.util.Map;

/** What a server says to a command that has succeeded. */
public final class Answer {
    private final Reply reply;

    public record Field(String name, ResultColumn.Origin origin) {}

    Answer(Reply reply) {
        this.reply = reply;
    }

    /** For rows that were fetched earlier. */
    public static Answer of(RowBatch rows, boolean last) {
        return new Answer(
                Reply.newBuilder().setRows(rows.toRows()).setDone(last).build());
    }

    public RowBatch batch() {
        return RowBatch.of(reply.getRows());
    }

    public List<Row> rows() {
        return Row.decode(batch());
    }

    /** Whether the cursor has no more rows. */
    public boolean done() {
        return reply.getDone();
    }

    /** The count in the command tag. */
    public long affected() {
        return reply.getAffected();
    }

    /** Whether a check found another schema version, and so stopped the command. */
    public boolean stale() {
        return reply.getStale();
    }

    /** Whether the statement has a result, even if one without columns. */
    public boolean returnsRows() {
        return reply.getReturnsRows();
    }

    public List<Field> fields() {
        return reply.getFieldsList().stream()
                .map(field -> new Field(
                        field.getName(),
                        new ResultColumn.Origin(
                                field.getType(),
                                field.getLength(),
                                field.getModifier(),
                                field.getTable(),
                                field.getPosition())))
                .toList();
    }

    public List<Integer> parameterTypes() {
        return reply.getParameterTypesList();
    }

    /** The rows that it sent on, by the id of their server. */
    public Map<Integer, Long> shipped() {
        return reply.getShippedMap();
    }

    public long shippedBytes() {
        return reply.getShippedBytes();
    }
}
