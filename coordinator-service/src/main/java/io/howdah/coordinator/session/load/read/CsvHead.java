package io.howdah.coordinator.session.load.read;

import io.howdah.coordinator.session.load.read.CsvLayout.Field;
import io.howdah.coordinator.session.load.read.CsvLayout.Ignored;
import io.howdah.coordinator.session.load.read.CsvLayout.Into;
import io.howdah.coordinator.session.load.read.CsvLayout.Unnamed;
import io.howdah.coordinator.session.load.read.CsvReading.Line;
import io.howdah.model.SqlError;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Works out a CSV file's layout from its first lines and the table's columns, or says what it needs to be told. */
final class CsvHead {
    /** How many lines are looked at for the header or the delimiter. */
    private static final int LINES = 50;

    private static final Pattern LINE = Pattern.compile("([^\r\n]*+)(\r\n|\r|\n|$)");
    private static final Pattern EXCEL_SEPARATOR = Pattern.compile("(?i)\"?sep=([^\"])\"?[,;\t|]*");

    private final FileText text;
    private final LoadOptions options;
    private final ColumnNames names;
    private final List<Line> lines = new ArrayList<>();
    private List<Character> delimiters = List.of(',', ';', '\t', '|');

    CsvHead(FileText text, LoadOptions options, ColumnNames names) {
        this.text = text;
        this.options = options;
        this.names = names;
        Matcher line = LINE.matcher(text.head());
        for (int number = 1; lines.size() < LINES && line.find(); number++) {
            Matcher separator = EXCEL_SEPARATOR.matcher(line.group(1));
            if (number == 1 && separator.matches()) {
                delimiters = List.of(separator.group(1).charAt(0));
            } else if (number > options.skip() && !line.group(1).isBlank()) {
                lines.add(new Line(number, line.start(), line.group(1)));
            }
        }
        if (options.delimiter() != null) {
            delimiters = List.of(options.delimiter());
        }
    }

    CsvLayout layout() {
        if (lines.isEmpty() && (options.header() || !text.headIsAll())) {
            throw error(options.skip() + 1, "the file is empty", "A file without rows still needs its header.");
        }
        if (!options.header()) {
            return withoutHeader();
        }
        CsvReading header = options.columns() == null ? namedHeader() : replacedHeader();
        requireReadable(header.line());
        List<Field> fields = fields(options.columns() == null ? header.cells() : options.columns(), header.line());
        while (fields.size() < header.cells().size()) {
            fields.add(new Unnamed());
        }
        requireOnlyTitlesAbove(header, fields);
        return new CsvLayout(
                header.dialect(), fields, header.line().offset(), header.line().number() - 1);
    }

    /** The first of the lines that name the most columns. */
    private CsvReading namedHeader() {
        CsvReading best = mostNames();
        if (best == null) {
            requireReadable(lines.getFirst());
            throw error(
                    lines.getFirst().number(),
                    "no header names the table's columns; the file starts with "
                            + LineError.show(lines.getFirst().text()),
                    "If it has no header, say header=false. If its header has other names, list the columns with"
                            + " columns=. For a delimiter other than comma, semicolon, tab or bar, say delimiter=.");
        }
        return best;
    }

    private @Nullable CsvReading mostNames() {
        CsvReading best = null;
        long most = 0;
        for (Line line : lines) {
            for (char delimiter : delimiters) {
                CsvReading reading = readAsHeader(line, delimiter);
                long known = known(reading);
                if (known > most) {
                    best = reading;
                    most = known;
                }
            }
            if (best != null && most > 1 && most == best.filled()) {
                break;
            }
        }
        return best;
    }

    private long known(CsvReading reading) {
        return reading.cells().stream()
                .filter(cell -> !cell.isBlank() && names.knows(cell))
                .count();
    }

    /** The header whose names the option {@code columns} takes the place of: the first line that is wide enough. */
    private CsvReading replacedHeader() {
        List<Field> fields = given();
        for (Line line : lines) {
            List<CsvReading> fitting = delimiters.stream()
                    .map(delimiter -> readAsHeader(line, delimiter))
                    .filter(reading -> reading.fits(fields) && reading.fillsMost(fields))
                    .toList();
            if (fitting.isEmpty()) {
                continue;
            }
            CsvReading header = fields.size() == 1 ? fitting.getFirst() : only(fitting);
            if (header.hasTypedValue(fields)) {
                throw error(
                        line.number(),
                        "this looks like a row, and would be dropped as the header",
                        "Say header=false. If it is a header, add skip=" + line.number() + ".");
            }
            requireSameOrder(header, fields);
            return header;
        }
        throw error(
                lines.getFirst().number(),
                "no header has the " + fields.size() + " fields that columns= lists",
                "List one name for each field. An empty name leaves its field out.");
    }

    private void requireSameOrder(CsvReading header, List<Field> given) {
        if (known(header) == given.size() && header.filled() == given.size()) {
            List<Field> named = fields(header.cells().subList(0, given.size()), header.line());
            if (!named.equals(given) && Set.copyOf(named).equals(Set.copyOf(given))) {
                throw error(
                        header.line().number(),
                        "the header has the columns in another order than columns= does",
                        "Leave columns= out, or overrule the header with header=false and skip="
                                + header.line().number() + ".");
            }
        }
    }

    /** A value can equal a column's name, so the less a header proves, the plainer the titles above it must be. */
    private void requireOnlyTitlesAbove(CsvReading header, List<Field> fields) {
        int place = lines.indexOf(header.line());
        boolean proven = known(header) > 1 || (options.columns() != null && header.hasMistypedValue(fields));
        boolean plausible = known(header) == 1 && place < lines.size() - 1;
        for (Line line : lines.subList(0, place)) {
            boolean title = delimiters.stream()
                    .map(delimiter -> readAsRow(line, delimiter))
                    .allMatch(reading ->
                            !reading.looksLikeRow(fields) && (proven || (plausible && reading.filled() < 2)));
            if (!title && readAsRow(line, header.dialect().delimiter()).filled() > 0) {
                throw error(
                        line.number(),
                        "this could be data or a title, since line "
                                + header.line().number() + " could be the header",
                        "If all above that line is a title, say skip="
                                + (header.line().number() - 1)
                                + ". If the header is this line, list the table's columns with columns=. If the file"
                                + " has no header, say header=false.");
            }
        }
    }

    private CsvLayout withoutHeader() {
        List<Field> fields = given();
        CsvDialect dialect = new CsvDialect(delimiters.getFirst(), false);
        Line first = lines.stream()
                .filter(line -> !line.text().chars().allMatch(c -> c == ' ' || delimiters.contains((char) c)))
                .findFirst()
                .orElse(null);
        if (first != null && fields.size() > 1) {
            List<CsvReading> readings = delimiters.stream()
                    .map(delimiter -> read(first, new CsvDialect(delimiter, false)))
                    .toList();
            List<CsvReading> fitting =
                    readings.stream().filter(reading -> reading.fits(fields)).toList();
            List<CsvReading> typed = fitting.stream()
                    .filter(reading -> !reading.hasMistypedValue(fields))
                    .toList();
            // If none fits, the one that splits the most gives the most telling error.
            CsvReading row = fitting.isEmpty()
                    ? Collections.max(
                            readings,
                            Comparator.comparingInt(reading -> reading.cells().size()))
                    : only(typed.isEmpty() ? fitting : typed);
            dialect = row.dialect();
            if (!fitting.isEmpty() && row.cells().size() > fields.size()) {
                fields.add(new Unnamed());
            }
        }
        // Empty lines may be rows, so none is passed over here.
        Matcher line = LINE.matcher(text.head());
        int before = 0;
        while (line.find() && line.start() < text.head().length()) {
            if (before >= options.skip()
                    && (before > 0 || !EXCEL_SEPARATOR.matcher(line.group(1)).matches())) {
                return new CsvLayout(dialect, fields, line.start(), before);
            }
            before++;
        }
        return new CsvLayout(dialect, fields, text.head().length(), before);
    }

    private static CsvReading only(List<CsvReading> readings) {
        if (readings.size() > 1) {
            throw error(
                    readings.getFirst().line().number(),
                    "the delimiter could be \"" + readings.get(0).dialect().delimiter() + "\" or \""
                            + readings.get(1).dialect().delimiter() + "\"",
                    "Say which with delimiter=comma, semicolon, tab or bar.");
        }
        return readings.getFirst();
    }

    /** The fields that the options give, which by default are the table's columns. */
    private List<Field> given() {
        if (options.columns() == null) {
            return new ArrayList<>(names.writable().stream().map(Into::new).toList());
        }
        return fields(options.columns(), new Ignored());
    }

    private List<Field> fields(List<String> header, Line line) {
        try {
            return fields(header, options.columns() == null ? new Unnamed() : new Ignored());
        } catch (SqlError e) {
            throw new LineError(line.number(), null, e);
        }
    }

    private List<Field> fields(List<String> header, Field blank) {
        List<Field> fields = new ArrayList<>();
        Set<LoadColumn> seen = new HashSet<>();
        for (String name : header) {
            LoadColumn column = name.isBlank() ? null : names.resolve(name);
            if (column != null && !seen.add(column)) {
                throw ColumnNames.twice(column);
            }
            fields.add(column != null ? new Into(column) : name.isBlank() ? blank : new Ignored());
        }
        return fields;
    }

    private CsvReading readAsHeader(Line line, char delimiter) {
        CsvReading tight = read(line, new CsvDialect(delimiter, false));
        boolean spaced =
                tight.cells().size() > 1 && tight.cells().stream().skip(1).allMatch(cell -> cell.startsWith(" "));
        return spaced ? read(line, new CsvDialect(delimiter, true)) : tight;
    }

    private CsvReading readAsRow(Line line, char delimiter) {
        CsvReading reading = read(line, new CsvDialect(delimiter, false));
        List<String> values = reading.cells().stream()
                .map(cell -> cell.equals(options.nullText()) ? "" : cell)
                .toList();
        return new CsvReading(line, reading.dialect(), values);
    }

    private CsvReading read(Line line, CsvDialect dialect) {
        // Only a quote can carry a record past its line.
        String from = line.text().contains("\"") ? text.head().substring(line.offset()) : line.text();
        return new CsvReading(line, dialect, dialect.firstRecord(from));
    }

    private void requireReadable(Line line) {
        if (line.text().indexOf(FileText.UNREADABLE) >= 0) {
            throw new LineError(line.number(), null, text.unreadable());
        }
    }

    private static LineError error(int line, String message, String hint) {
        return new LineError(line, null, new SqlError(LineError.BAD_FORMAT, message).withHint(hint));
    }
}
