package io.howdah.coordinator.frontend.rest.format;

import io.howdah.coordinator.result.JsonValue;
import io.howdah.coordinator.result.QueryStats;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.result.ServerNotice;
import io.howdah.model.Bytes;
import io.howdah.model.RowBatch;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.json.JsonMapper;

/** One JSON object for a result, or NDJSON: a line of columns, a line for each row, and a last line that sums up. */
public final class JsonEncoder implements Encoder {
    private static final Bytes NULL = Bytes.of(new byte[] {'n', 'u', 'l', 'l'});

    private final BodyWriter out;
    private final Values values;
    private final boolean lines;
    private JsonField[] fields = {};
    private boolean hasRows;
    private String outcomes = "";

    private JsonEncoder(BodyWriter out, Values values, boolean lines) {
        this.out = out;
        this.values = values;
        this.lines = lines;
    }

    public static JsonEncoder document(BodyWriter out, Values values) {
        return new JsonEncoder(out, values, false);
    }

    public static JsonEncoder lines(BodyWriter out, Values values) {
        return new JsonEncoder(out, values, true);
    }

    @Override
    public void columns(List<ResultColumn> columns) {
        fields = new JsonField[columns.size()];
        hasRows = false;
        out.write("{\"columns\":[");
        for (int i = 0; i < fields.length; i++) {
            ResultColumn column = columns.get(i);
            fields[i] = JsonField.of(column.shape(), values);
            out.write((i == 0 ? "{" : ",{") + "\"name\":" + string(column.name()) + ",\"type\":" + string(column.type())
                    + "}");
        }
        out.write(lines ? "]}\n" : "],\"rows\":[");
    }

    @Override
    public void rows(RowBatch rows) {
        Bytes bytes = rows.bytes();
        for (int at = 0; at < bytes.length(); ) {
            if (hasRows && !lines) {
                out.write(',');
            }
            hasRows = true;
            at = row(bytes, at);
            if (lines) {
                out.write('\n');
            }
        }
    }

    /** Returns where the next row starts. */
    private int row(Bytes bytes, int start) {
        int at = start;
        out.write('[');
        for (int i = 0; i < fields.length; i++) {
            if (i > 0) {
                out.write(',');
                at++;
            }
            if (CopyText.isNull(bytes, at)) {
                out.write(NULL, 0, NULL.length());
                at += 2;
            } else {
                at = fields[i].write(bytes, at, out);
            }
        }
        out.write(']');
        return at + 1;
    }

    @Override
    public void end(Summary summary) {
        QueryStats stats = summary.stats();
        last("\"rowCount\":" + summary.rowCount()
                + ",\"commandTag\":" + string(summary.commandTag())
                + ",\"notices\":" + notices(summary.notices())
                + outcomes
                + ",\"stats\":{\"workers\":" + stats.workers()
                + ",\"tasks\":" + stats.tasks()
                + ",\"rowsToCoordinator\":" + stats.rowsToCoordinator()
                + ",\"rowsShuffled\":" + stats.rowsShuffled()
                + ",\"merge\":\"" + stats.merge().name().toLowerCase(Locale.ROOT)
                + "\",\"segments\":" + stats.segments()
                + ",\"rowsFromSegments\":" + stats.rowsFromSegments()
                + "}");
    }

    private static String notices(List<ServerNotice> notices) {
        return notices.isEmpty()
                ? "[]"
                : JsonMapper.shared()
                        .writeValueAsString(notices.stream().map(Notice::of).toList());
    }

    @Override
    public void report(List<StatementOutcome> outcomes) {
        this.outcomes = ",\"outcomes\":" + JsonMapper.shared().writeValueAsString(outcomes);
    }

    @Override
    public boolean fail(String problem) {
        last("\"error\":" + problem);
        return true;
    }

    private void last(String members) {
        out.write(lines ? "{" : "],").write(members).write(lines ? "}\n" : "}");
    }

    private static String string(String text) {
        return new JsonValue.Text(text).json();
    }
}
