package io.howdah.coordinator.session.load.read;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.util.List;

/** @param spaced whether a space follows each delimiter */
record CsvDialect(char delimiter, boolean spaced) {
    CsvReader.CsvReaderBuilder reader() {
        return CsvReader.builder()
                .fieldSeparator(delimiter)
                .trimWhitespacesAroundQuotes(spaced)
                .skipEmptyLines(false)
                .allowUnclosedQuote(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                // FileText has the limit.
                .maxBufferSize(Integer.MAX_VALUE);
    }

    /** The fields of the record that the text starts with; none if it is malformed. */
    List<String> firstRecord(String text) {
        try {
            return reader().ofSingleCsvRecord(text).getFields();
        } catch (CsvParseException e) {
            return List.of();
        }
    }
}
