package io.howdah.cli.terminal;

import io.howdah.cli.client.ResultField;
import io.howdah.cli.client.RowSink;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Prints a result as a table. It holds one page of rows at a time, so columns may widen from one page to the next. */
public final class TablePrinter implements RowSink {
    private static final int PAGE_ROWS = 1000;
    private static final int PAGE_CHARACTERS = 1 << 20;

    /** A longer value is printed whole, but other rows are not padded to it. */
    private static final int MAX_WIDTH = 200;

    private static final Set<String> NUMBERS = Set.of("int2", "int4", "int8", "numeric", "float4", "float8", "oid");

    private final Consumer<String> out;
    private final List<List<String>> page = new ArrayList<>();
    private List<ResultField> columns = List.of();
    private int[] widths = {};
    private long characters;
    private boolean headed;

    public TablePrinter(Consumer<String> out) {
        this.out = out;
    }

    @Override
    public void columns(List<ResultField> described) {
        columns = described;
        widths = names().stream().mapToInt(Printable::width).toArray();
    }

    @Override
    public void row(List<@Nullable String> values) {
        List<String> cells = new ArrayList<>();
        for (String value : values) {
            String cell = value == null ? "NULL" : Printable.line(value);
            widths[cells.size()] = Math.max(widths[cells.size()], Math.min(MAX_WIDTH, Printable.width(cell)));
            characters += cell.length();
            cells.add(cell);
        }
        page.add(cells);
        if (page.size() >= PAGE_ROWS || characters >= PAGE_CHARACTERS) {
            printPage();
        }
    }

    /** Prints the last rows and the count. A result that never gets here has no count, and so looks unfinished. */
    public void finish(long rowCount, String commandTag) {
        String count = rowCount + (rowCount == 1 ? " row" : " rows");
        if (columns.isEmpty()) {
            out.accept(commandTag + "\n");
        } else {
            printPage();
            out.accept("(" + count + ")\n\n");
        }
    }

    private void printPage() {
        StringBuilder text = new StringBuilder();
        if (!headed) {
            headed = true;
            append(text, names());
            for (int i = 0; i < widths.length; i++) {
                text.append(i == 0 ? "" : "+").repeat('-', widths[i] + 2);
            }
            text.append('\n');
        }
        page.forEach(cells -> append(text, cells));
        page.clear();
        characters = 0;
        out.accept(text.toString());
    }

    private void append(StringBuilder text, List<String> cells) {
        for (int i = 0; i < cells.size(); i++) {
            String padding = " ".repeat(Math.max(0, widths[i] - Printable.width(cells.get(i))));
            text.append(i == 0 ? " " : " | ");
            if (NUMBERS.contains(columns.get(i).type())) {
                text.append(padding).append(cells.get(i));
            } else {
                text.append(cells.get(i)).append(i == cells.size() - 1 ? "" : padding);
            }
        }
        text.append('\n');
    }

    private List<String> names() {
        return columns.stream().map(column -> Printable.line(column.name())).toList();
    }
}
