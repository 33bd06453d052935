package io.howdah.coordinator.schema.foreign;

import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * CREATE, ALTER, DROP and COMMENT for a foreign table, and ADD and DROP FOREIGN SEGMENT. Without FOREIGN and the
 * options, what is left of a statement is one for the table's shell, and PostgreSQL judges that.
 */
final class TableStatement {
    private final Transaction transaction;
    private final Tokens tokens;
    private final Words words;
    private final ForeignTables tables;

    /** The tokens that the shell's statement lacks. */
    private final BitSet omitted = new BitSet();

    private record ColumnOptions(String column, OptionList options) {}

    TableStatement(Transaction transaction, Tokens tokens) {
        this.transaction = transaction;
        this.tokens = tokens;
        this.words = new Words(tokens, 0);
        this.tables = new ForeignTables(transaction);
    }

    boolean namesForeignTable() {
        if (words.accept("alter", "table")) {
            words.accept("if", "exists");
            words.accept("only");
            words.accept("(");
            return tokens.isName(words.position()) && isForeign(name());
        }
        if (words.accept("drop", "table")) {
            words.accept("if", "exists");
            while (tokens.isName(words.position())) {
                String name = name();
                if (isForeign(name)) {
                    throw new SqlError(
                                    SqlState.WRONG_OBJECT_TYPE,
                                    "\"" + tables.require(name).label() + "\" is not a table")
                            .withHint("Use DROP FOREIGN TABLE to remove a foreign table.");
                }
                if (!words.accept(",")) {
                    break;
                }
            }
        }
        return false;
    }

    private boolean isForeign(String name) {
        transaction.start();
        return new Tables(transaction.links())
                .named(name)
                .filter(Table::isForeign)
                .isPresent();
    }

    void run() {
        if (tokens.is(2, "segment") && tokens.is(1, "foreign")) {
            segment();
            return;
        }
        words.moveTo(tokens.is(0, "comment") ? 2 : 1);
        if (words.accept("foreign")) {
            omitted.set(words.position() - 1);
        }
        words.expect("table");
        switch (tokens.name(0)) {
            case "create" -> create();
            case "alter" -> alter();
            default -> dropOrComment();
        }
    }

    private void segment() {
        words.moveTo(3);
        words.expect("from", "server");
        String server = words.name();
        boolean adds = tokens.is(0, "add");
        OptionList options = adds ? OptionList.parse(tokens, words, false) : OptionList.NONE;
        words.expect(adds ? "into" : "from");
        String name = name();
        words.expectEnd();
        if (adds) {
            tables.addSegment(tables.require(name), server, options);
        } else {
            tables.dropSegment(tables.require(name), server);
        }
    }

    private void create() {
        words.accept("if", "not", "exists");
        name();
        int open = words.position();
        if (words.peek("partition") || tokens.is(tokens.skip(open), "inherits")) {
            throw SqlError.unsupported(
                    "a foreign table cannot be a partition or a child of another table",
                    "Add its server as a segment of one foreign table, or use a view with UNION ALL.");
        }
        words.expect("(");
        int end = Math.min(tokens.skip(open), tokens.size());
        List<ColumnOptions> columns = new ArrayList<>();
        for (Tokens.Range column : tokens.split(open + 1, end - 1)) {
            takeColumnOptions(column.from(), column.to(), false, columns);
        }
        words.moveTo(end);
        words.expect("server");
        String server = words.name();
        OptionList options = OptionList.parse(tokens, words, false);
        words.expectEnd();
        omitted.set(end, tokens.size());
        tables.create(shell(), server, options).ifPresent(table -> apply(columns, table));
    }

    private void alter() {
        boolean ifExists = words.accept("if", "exists");
        words.accept("only");
        String name = name();
        words.accept("*");
        if (ifExists && new Tables(transaction.links()).named(name).isEmpty()) {
            return;
        }
        Table table = tables.require(name);
        if (words.atEnd()) {
            throw words.syntaxError();
        }

        List<ColumnOptions> columns = new ArrayList<>();
        boolean changesShell = false;
        for (Tokens.Range action : tokens.split(words.position(), tokens.size())) {
            if (takeOptions(action, table, columns)) {
                omitted.set(action.from(), action.to());
                omitted.set(action.to());
            } else {
                changesShell = true;
            }
        }
        if (changesShell) {
            int last = omitted.previousClearBit(tokens.size() - 1);
            omitted.set(last, tokens.is(last, ",") && last < tokens.size() - 1);
            tables.alterShell(table, shell());
        }
        apply(columns, table);
    }

    /** Takes the options out of one action of an ALTER, and returns whether they were all of it. */
    private boolean takeOptions(Tokens.Range action, Table table, List<ColumnOptions> columns) {
        words.moveTo(action.from());
        if (words.peek("options")) {
            tables.alter(table, OptionList.parse(tokens, words, true));
        } else if (words.accept("alter")) {
            words.accept("column");
            if (!tokens.is(words.position() + 1, "options")) {
                return false;
            }
            takeColumnOptions(words.position(), action.to(), true, columns);
        } else {
            if (words.accept("add")) {
                words.accept("column");
                words.accept("if", "not", "exists");
                takeColumnOptions(words.position(), action.to(), false, columns);
            }
            return false;
        }
        if (words.position() < action.to()) {
            throw words.syntaxError();
        }
        return true;
    }

    private void takeColumnOptions(int column, int end, boolean altering, List<ColumnOptions> columns) {
        int clause = tokens.find(column + 1, end, "options", "(");
        if (clause < end) {
            words.moveTo(clause);
            columns.add(new ColumnOptions(tokens.name(column), OptionList.parse(tokens, words, altering)));
            omitted.set(clause, words.position());
        }
    }

    private void apply(List<ColumnOptions> columns, Table table) {
        columns.forEach(each -> tables.alterColumn(table, each.column(), each.options()));
    }

    private void dropOrComment() {
        boolean ifExists = words.accept("if", "exists");
        new ForeignMetadata(transaction).beginChange(tokens.is(0, "drop") ? "DROP FOREIGN TABLE" : "COMMENT");
        do {
            String name = name();
            if (new Tables(transaction.links()).named(name).isPresent()) {
                tables.require(name);
            } else if (!ifExists) {
                throw new SqlError(
                        SqlState.UNDEFINED_OBJECT,
                        "foreign table \"" + tokens.name(words.position() - 1) + "\" does not exist");
            }
        } while (words.accept(","));
        ForeignShells.change(transaction, shell());
    }

    /** A name with or without its schema, as SQL spells it. */
    private String name() {
        StringBuilder name = new StringBuilder(Quote.name(words.name()));
        while (words.accept(".")) {
            name.append('.').append(Quote.name(words.name()));
        }
        return name.toString();
    }

    /** Blanks stand for what is omitted, so that the positions in errors stay right. */
    private Tokens shell() {
        StringBuilder sql = new StringBuilder();
        int copied = 0;
        for (int i = omitted.nextSetBit(0); i >= 0 && i < tokens.size(); i = omitted.nextSetBit(i + 1)) {
            sql.append(tokens.sql(), copied, tokens.start(i))
                    .append(" ".repeat(tokens.sql().codePointCount(tokens.start(i), tokens.end(i))));
            copied = tokens.end(i);
        }
        return new Tokens(
                sql.append(tokens.sql(), copied, tokens.sql().length()).toString());
    }
}
