package io.howdah.coordinator.frontend.wire;

import io.howdah.coordinator.result.ResultColumn;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.TypedStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The anonymous records that a client wants in binary. A record's text does not tell its fields' types, so the statement
 * itself is made to give those columns as bytes.
 */
final class BinaryRecords {
    private static final Map<Integer, String> SENDERS = Map.of(2249, "record_send", 2287, "array_send");

    private BinaryRecords() {}

    /** Returns null if the statement will do as it is. */
    static @Nullable TypedStatement sending(
            DataStatement statement, List<ResultColumn> columns, List<Integer> formats) {
        List<String> inner = new ArrayList<>();
        List<String> outer = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            String sender = ResultWriter.isBinary(formats, i, columns.size())
                    ? SENDERS.get(columns.get(i).origin().type())
                    : null;
            inner.add("c" + i);
            outer.add(sender == null ? "c" + i : "pg_catalog." + sender + "(c" + i + ")");
        }
        if (inner.equals(outer)) {
            return null;
        }
        String select = "SELECT " + String.join(", ", outer) + " FROM ";
        String name = "howdah_result (" + String.join(", ", inner) + ")";
        String body = "(" + statement.tokens().sql() + "\n)";
        return new DataStatement(new Tokens(
                statement.tag().equals("SELECT")
                        ? select + body + " " + name
                        : "WITH " + name + " AS " + body + " " + select + "howdah_result"));
    }
}
