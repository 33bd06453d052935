package io.howdah.sql.canonical;

import io.howdah.sql.tree.Aliases;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Schema;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses canonical SQL: what PostgreSQL prints for a statement that it has analysed. */
public final class StatementParser {
    private final Source source;
    private final @Nullable Scope parent;

    record Parsed(Statement statement, List<String> names) {}

    StatementParser(Source source, @Nullable Scope parent) {
        this.source = source;
        this.parent = parent;
    }

    public static Statement parse(String canonical, Schema schema, Aliases aliases) {
        Source source = new Source(canonical, schema, aliases, true);
        return new StatementParser(source, null)
                .parse(0, source.tokens().size())
                .statement();
    }

    /** Parses an expression without columns, such as a default. */
    public static Expr parseExpression(String canonical, Schema schema) {
        Source source = new Source(canonical, schema, new Aliases(), false);
        return new ExpressionParser(source, new Scope(null))
                .parse(0, source.tokens().size());
    }

    Parsed parse(int from, int to) {
        // FOR UPDATE and FOR NO KEY UPDATE only follow a SELECT.
        int verb = source.first(from, to, "SELECT", "INSERT INTO", "UPDATE", "DELETE FROM", "MERGE INTO");
        if (!source.tokens().isAny(verb, "INSERT", "UPDATE", "DELETE", "MERGE") || verb == to) {
            QueryParser.Parsed parsed = new QueryParser(source, parent).parse(from, to);
            return new Parsed(parsed.query(), parsed.names());
        }
        Scope scope = new Scope(parent);
        WithParser.Clause with = new WithParser(source, scope).parse(from, to);
        List<String> names = new ArrayList<>();
        Write write = new WriteParser(source, scope, with.end(), to).parse(names);
        return new Parsed(
                with.kept().isEmpty() ? write : new Statement.WriteWith(with.kept(), with.recursive(), write), names);
    }
}
