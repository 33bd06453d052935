package io.howdah.coordinator.frontend.rest.format;

import io.howdah.coordinator.result.ResultColumn;
import io.howdah.model.Bytes;
import io.howdah.model.PlainFields;
import io.howdah.model.RowBatch;
import io.howdah.model.RowWriter;
import java.util.List;

/** CSV as PostgreSQL's COPY writes it, with a header: NULL is nothing, and an empty string is two quotes. */
public final class CsvEncoder implements Encoder {
    /** How many significant digits a spreadsheet keeps of a number. */
    private static final int KEPT_DIGITS = 15;

    /** What a spreadsheet could misread in a column, and so is marked as text. */
    private enum Guard {
        NONE,
        NUMBER,
        TEXT;

        static Guard of(ResultColumn column) {
            return switch (column.shape() instanceof ResultColumn.Scalar(String type) ? type : "") {
                case "int2", "int4", "float4", "float8" -> NONE;
                case "int8", "numeric" -> NUMBER;
                default -> TEXT;
            };
        }

        boolean marks(Bytes bytes, int at) {
            return switch (this) {
                case NONE -> false;
                case NUMBER -> losesDigits(bytes, at);
                case TEXT -> startsFormula(bytes, at) || losesDigits(bytes, at);
            };
        }
    }

    private final PlainFields plain = new PlainFields(',', '"');
    private final BodyWriter out;
    private final boolean spreadsheet;
    private Guard[] guarded = {};

    /** @param spreadsheet whether to keep a spreadsheet from misreading the charset, running formulas and dropping digits */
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
        guarded = new Guard[columns.size()];
        RowWriter header = new RowWriter();
        for (int i = 0; i < guarded.length; i++) {
            header.text(columns.get(i).name());
            guarded[i] = spreadsheet ? Guard.TEXT : Guard.NONE;
        }
        rows(header.endRow().take());
        for (int i = 0; i < guarded.length; i++) {
            guarded[i] = spreadsheet ? Guard.of(columns.get(i)) : Guard.NONE;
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
                at = field(bytes, at, guarded[column].marks(bytes, at));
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

    /** Whether the field is a number with a leading zero, or with more digits than a spreadsheet keeps. */
    private static boolean losesDigits(Bytes bytes, int start) {
        int digits = 0;
        int significant = 0;
        boolean fraction = false;
        for (int at = bytes.at(start) == '-' ? start + 1 : start; !CopyText.isEnd(bytes.at(at)); at++) {
            byte b = bytes.at(at);
            if (b == '.' && !fraction) {
                fraction = true;
            } else if (b < '0' || b > '9') {
                return false;
            } else if (b != '0' || digits > 0) {
                digits++;
                significant = b == '0' && fraction ? significant : digits;
            }
        }
        return significant > KEPT_DIGITS || (bytes.at(start) == '0' && Character.isDigit(bytes.at(start + 1)));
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
    public void report(List<StatementOutcome> outcomes) {}

    @Override
    public boolean fail(String problem) {
        return false;
    }
}
