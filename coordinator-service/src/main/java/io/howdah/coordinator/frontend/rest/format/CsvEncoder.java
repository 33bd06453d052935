package io.howdah.coordinator.frontend.rest.format;

import io.howdah.coordinator.result.ResultColumn;
import io.howdah.model.Bytes;
import io.howdah.model.PlainFields;
import io.howdah.model.RowBatch;
import io.howdah.model.RowWriter;
import java.util.List;
import java.util.Set;

/** CSV as PostgreSQL's COPY writes it, with a header: NULL is nothing, and an empty string is two quotes. */
public final class CsvEncoder implements Encoder {
    private static final Set<String> NUMBERS = Set.of("int2", "int4", "int8", "float4", "float8", "numeric");

    private final PlainFields plain = new PlainFields(',', '"');
    private final BodyWriter out;
    private final boolean spreadsheet;
    /** For each column, whether a value that looks like a formula is marked as text. */
    private boolean[] guarded = {};

    /** @param spreadsheet whether to keep a spreadsheet from misreading the charset and from running formulas */
    public CsvEncoder(BodyWriter out, boolean spreadsheet) {
        this.out = out;
        this.spreadsheet = spreadsheet;
    }

    @Override
    public void columns(List<ResultColumn> columns) {
        if (columns.isEmpty()) {
            return;
        }
        out.write(spreadsheet ? "\uFEFF" : "");
        guarded = new boolean[columns.size()];
        RowWriter header = new RowWriter();
        for (int i = 0; i < guarded.length; i++) {
            header.text(columns.get(i).name());
            guarded[i] = spreadsheet;
        }
        rows(header.endRow().take());
        for (int i = 0; i < guarded.length; i++) {
            guarded[i] &= !(columns.get(i).shape() instanceof ResultColumn.Scalar(String t) && NUMBERS.contains(t));
        }
    }

    @Override
    public void rows(RowBatch rows) {
        Bytes bytes = rows.bytes();
        int column = 0;
        for (int at = 0; at < bytes.length(); at++) {
            int length = spreadsheet ? 0 : plain.convert(bytes, at);
            if (length > 0) {
                out.write(plain.converted(), 0, length);
                at += length - 1;
                continue;
            }
            if (CopyText.isNull(bytes, at)) {
                at += 2;
            } else if (guarded.length > 0) {
                at = field(bytes, at, guarded[column] && startsFormula(bytes, at));
            }
            boolean last = bytes.at(at) == '\n';
            out.write(last ? '\n' : ',');
            column = last || !spreadsheet ? 0 : column + 1;
        }
    }

    private static boolean startsFormula(Bytes bytes, int at) {
        int first = bytes.at(at) == '\\' ? CopyText.unescape(bytes.at(at + 1)) : bytes.at(at);
        return !CopyText.isEnd(bytes.at(at)) && "=+-@\t\r\n".indexOf(first) >= 0;
    }

    /** Returns where the field ends. */
    private int field(Bytes bytes, int start, boolean markAsText) {
        int at = start;
        byte b = bytes.at(at);
        // Where a spreadsheet splits at semicolons, a formula could start after one.
        while (!CopyText.isEnd(b) && b != ',' && b != '"' && b != '\\' && !(b == ';' && spreadsheet)) {
            b = bytes.at(++at);
        }
        // Without quotes, a row of spaces would read as an empty one.
        if (CopyText.isEnd(b) && at > start && bytes.at(start) != ' ' && !markAsText) {
            out.write(bytes, start, at);
            return at;
        }
        out.write('"');
        if (markAsText) {
            out.write('\'');
        }
        out.write(bytes, start, at);
        for (; !CopyText.isEnd(bytes.at(at)); at++) {
            if (bytes.at(at) == '"') {
                out.write('"');
            }
            out.write(bytes.at(at) == '\\' ? CopyText.unescape(bytes.at(++at)) : bytes.at(at));
        }
        out.write('"');
        return at;
    }

    @Override
    public void end(Summary summary) {}

    @Override
    public boolean fail(String problem) {
        return false;
    }
}
