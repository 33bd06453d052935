package io.howdah.coordinator.session.load.read;

import io.howdah.coordinator.result.JsonValue;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.session.load.read.LoadColumn.Kind;
import io.howdah.coordinator.session.load.read.LoadOptions.Decimal;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** The rows of a file with one JSON object in each line. A column without a key gets its default. */
final class NdjsonSource implements RowSource {
    private final FileText text;
    private final BufferedReader lines;
    private final ColumnNames names;
    private final Cells cells;
    private final int skip;
    private final List<LoadColumn> columns = new ArrayList<>();
    /** The places in {@link #columns} of those that may have a key. */
    private final IdentityHashMap<LoadColumn, Integer> places = new IdentityHashMap<>();

    private @Nullable LoadBatch last;
    private long line;
    private long skippedLines;

    NdjsonSource(FileText text, LoadOptions options, ColumnNames names, List<LoadColumn> required) {
        this.text = text;
        this.lines = new BufferedReader(text);
        this.names = names;
        this.cells = new Cells(options, false);
        this.skip = options.skip();
        List<LoadColumn> keyed = options.columns() == null
                ? names.writable()
                : options.columns().stream()
                        .flatMap(name -> Stream.ofNullable(names.resolve(name)))
                        .toList();
        if (keyed.isEmpty()) {
            throw new SqlError(LineError.BAD_FORMAT, "there is no column to load");
        }
        for (LoadColumn column : keyed) {
            if (places.put(column, columns.size()) != null) {
                throw ColumnNames.twice(column);
            }
            columns.add(column);
        }
        required.stream().filter(column -> !places.containsKey(column)).forEach(columns::add);
    }

    @Override
    public List<LoadColumn> columns() {
        return columns;
    }

    @Override
    public long skippedLines() {
        return skippedLines;
    }

    @Override
    public @Nullable LoadBatch next() throws IOException {
        LoadBatch rows = new LoadBatch(last != null && last.isFull() ? last : null);
        try {
            while (!rows.isFull()) {
                line++;
                text.startRow();
                String object = lines.readLine();
                if (object == null) {
                    break;
                } else if (line <= skip || object.isBlank()) {
                    skippedLines++;
                } else {
                    add(parse(object), rows);
                }
            }
        } catch (SqlError e) {
            throw new LineError(line, null, e);
        }
        last = rows;
        return rows.count() == 0 ? null : rows;
    }

    private @Nullable JsonValue[] parse(String object) {
        if (object.indexOf(FileText.UNREADABLE) >= 0) {
            throw text.unreadable();
        }
        @Nullable JsonValue[] values = new JsonValue[columns.size()];
        try (JsonParser parser = JsonValue.parser(object)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw notOneObject();
            }
            for (String key = parser.nextName(); key != null; key = parser.nextName()) {
                LoadColumn column = names.resolve(key);
                parser.nextToken();
                JsonValue value = JsonValue.read(parser);
                if (column != null) {
                    values[place(column, values)] = value;
                }
            }
            if (parser.nextToken() != null) {
                throw notOneObject();
            }
        } catch (JacksonException e) {
            throw notOneObject().withDetail(String.valueOf(e.getOriginalMessage()));
        }
        return values;
    }

    private int place(LoadColumn column, @Nullable JsonValue[] values) {
        Integer place = places.get(column);
        if (place == null) {
            throw new SqlError(SqlState.UNDEFINED_COLUMN, "column \"" + column.name() + "\" is not among columns=")
                    .withHint("Add it there, or leave its values out with ignore=<name>.");
        }
        if (values[place] != null) {
            throw ColumnNames.twice(column);
        }
        return place;
    }

    private void add(@Nullable JsonValue[] values, LoadBatch rows) {
        for (int i = 0; i < values.length; i++) {
            LoadColumn column = columns.get(i);
            JsonValue value = values[i];
            if (value == null && column.hasDefault()) {
                rows.addDefault();
            } else {
                rows.add(value == null ? null : text(column, value));
            }
        }
        rows.endRow(line);
    }

    private @Nullable String text(LoadColumn column, JsonValue value) {
        return switch (value) {
            case JsonValue.Null() -> null;
            case JsonValue.Text(String cell) when !JsonValue.isJson(column.shape()) -> cells.read(column, cell, line);
            case JsonValue.Literal(String number)
            when column.kind() == Kind.INTEGER && number.contains(".") -> Numbers.read(number, Decimal.POINT, true);
            case JsonValue.Literal(String number) when column.kind() == Kind.DATE -> cells.read(column, number, line);
            case JsonValue.Array array
            when column.shape() instanceof ResultColumn.ArrayOf -> array.text(column.shape());
            default -> value.json();
        };
    }

    private static SqlError notOneObject() {
        return new SqlError(LineError.BAD_FORMAT, "the line is not one JSON object")
                .withHint("Write each row on a line of its own, as in {\"id\": 1}.");
    }
}
