package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The list of relations in a statement such as TRUNCATE or VACUUM, from which those that the workers lack can be left
 * out.
 */
record TableList(Tokens statement, int from, int to) {
    /** The list that starts at a token, and ends before the first of these keywords. */
    static TableList at(Tokens statement, int from, String... enders) {
        int to = Math.min(from + 1, statement.size());
        while (to < statement.size() && !(statement.isAny(to, enders) && !statement.isAny(to - 1, ",", ".", "only"))) {
            to = statement.skip(to);
        }
        return new TableList(statement, Math.min(from, statement.size()), Math.min(to, statement.size()));
    }

    /** Empty for any statement but a DROP of relations. */
    static TableList ofDrop(Tokens statement) {
        return statement.is(0, "drop") && statement.isAny(1, "table", "view", "sequence", "index")
                ? at(
                        statement,
                        Syntax.after(statement, Syntax.after(statement, 2, "concurrently"), "if", "exists"),
                        "cascade",
                        "restrict")
                : at(statement, statement.size());
    }

    /** The statement without some of its relations, or nothing if it had only those. */
    Optional<String> without(Links links, Predicate<Table> unwanted) {
        List<Tokens.Range> all = statement.split(from, to);
        List<String> kept = all.stream()
                .filter(item -> find(links, item).filter(unwanted).isEmpty())
                .map(item -> statement.text(item.from(), item.to()))
                .toList();
        if (kept.size() == all.size()) {
            return Optional.of(statement.sql());
        }
        return kept.isEmpty()
                ? Optional.empty()
                : Optional.of(String.join(
                        " ", statement.text(0, from), String.join(", ", kept), statement.text(to, statement.size())));
    }

    List<Table> tables(Links links) {
        return statement.split(from, to).stream()
                .flatMap(item -> find(links, item).stream())
                .toList();
    }

    /** The statement with each placed materialized view replaced by the table that has its rows. */
    String withStorage(Links links) {
        List<Tokens.Range> all = statement.split(from, to);
        String sql = statement.sql();
        for (Tokens.Range item : all.reversed()) {
            int name = Syntax.after(statement, item.from(), "only");
            Optional<Table> storage = find(links, item).flatMap(new Tables(links)::storageOf);
            if (storage.isPresent()) {
                sql = sql.substring(0, statement.start(name))
                        + storage.orElseThrow().name()
                        + sql.substring(statement.end(Syntax.afterName(statement, name) - 1));
            }
        }
        return sql;
    }

    private Optional<Table> find(Links links, Tokens.Range item) {
        int at = Syntax.after(statement, Syntax.after(statement, item.from(), "only"), "(");
        String name = Syntax.name(statement, at);
        return name.isEmpty() ? Optional.empty() : new Tables(links).named(name);
    }
}
