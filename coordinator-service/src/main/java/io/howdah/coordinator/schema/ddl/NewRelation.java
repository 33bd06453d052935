package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.Syntax;
import java.util.List;
import java.util.Optional;

/** The parts of a CREATE TABLE or CREATE MATERIALIZED VIEW, either of which may end in {@code AS query}. */
public final class NewRelation {
    private static final String COLUMNS = """
            SELECT quote_ident(attname), format_type(atttypid, atttypmod),
                coalesce(' COLLATE ' || nullif(attcollation, 0)::regcollation, '')
            FROM pg_attribute
            WHERE attrelid = $1 AND attnum > 0 ORDER BY attnum
            """;

    private final Tokens statement;
    private final int name;
    private final int as;
    private final int queryEnd;

    /** @param collation empty, or a COLLATE clause */
    record Column(String name, String type, String collation) {}

    public NewRelation(Tokens statement) {
        this.statement = statement;
        int kind = Syntax.after(statement, Classifier.objectKind(statement), "materialized");
        this.name = Syntax.after(statement, kind + 1, "if", "not", "exists");
        this.as = statement.find(Syntax.afterName(statement, name), statement.size(), "as");
        int size = statement.size();
        this.queryEnd = statement.matches(size - 3, "with", "no", "data")
                ? size - 3
                : statement.matches(size - 2, "with", "data") ? size - 2 : size;
    }

    boolean hasQuery() {
        return as + 1 < queryEnd;
    }

    /** All that comes before the query, up to its AS. */
    String head() {
        return statement.text(0, as + 1);
    }

    String query() {
        return statement.text(as + 1, queryEnd);
    }

    boolean withData() {
        return !statement.is(queryEnd + 1, "no");
    }

    /** The statement, changed so that it does not run its query. */
    String withNoData() {
        return statement.sql().substring(0, statement.end(queryEnd - 1)) + " WITH NO DATA";
    }

    /** The relation that has the name now, in the schema where the statement would create it. */
    public Optional<Table> find(Links links) {
        String written = Syntax.name(statement, name);
        Tables tables = new Tables(links);
        if (written.isEmpty()) {
            return Optional.empty();
        }
        if (statement.is(name + 1, ".")) {
            return tables.named(written);
        }
        if (TemporaryObjects.isDeclared(statement)) {
            return tables.named("pg_temp." + written);
        }
        return tables.where("c.oid = to_regclass(quote_ident(current_schema) || '.' || $1)", written).stream()
                .findFirst();
    }

    static List<Column> columns(Links links, Table created) {
        return links.lookUp(Column.class, COLUMNS, created.id());
    }

    /** An INSERT of a query's rows. A WITH clause that writes must stay at the top. */
    static String insert(String table, String query) {
        Tokens tokens = new Tokens(query);
        int main = 0;
        if (tokens.is(0, "with")) {
            boolean writes = false;
            do {
                writes |= tokens.is(main, "(") && tokens.isAny(main + 1, "insert", "update", "delete", "merge", "with");
                main = tokens.skip(main);
            } while (main < tokens.size()
                    && !(tokens.is(main - 1, ")") && tokens.isAny(main, "select", "values", "table", "("))
                    && !tokens.is(main, "select"));
            main = writes ? main : 0;
        }
        return tokens.text(0, main) + " INSERT INTO " + table + " " + tokens.text(main, tokens.size());
    }
}
