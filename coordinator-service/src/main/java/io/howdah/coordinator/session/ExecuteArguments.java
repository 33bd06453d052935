package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.QueryEngine;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Oids;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The expressions in an EXECUTE's brackets.
 *
 * @param types the OID of the parameter that each is for
 */
record ExecuteArguments(Portal execute, List<Tokens.Range> items, List<Integer> types) {
    /** The OIDs of int8, int2, int4 and numeric. */
    private static final Set<Integer> EXACT_NUMBERS = Set.of(20, 21, 23, 1700);

    /** Plain constants need no evaluating, so a routed EXECUTE with those does not touch the catalog. */
    List<Argument> evaluate(Tokens body, Transaction transaction, QueryEngine queries) {
        List<Argument> plain = IntStream.range(0, items.size())
                .mapToObj(this::plain)
                .flatMap(Optional::stream)
                .toList();
        // Nothing else would check the value of a parameter that the statement does not use.
        if (plain.size() == items.size() && (!execute.arguments().isEmpty() || usedParameters(body) == items.size())) {
            return plain;
        }
        Row values = onCatalog(transaction, queries);
        transaction.endStatement();
        return IntStream.range(0, items.size())
                .mapToObj(i -> typed(i, values.nullable(i)))
                .toList();
    }

    private static long usedParameters(Tokens body) {
        return IntStream.range(0, body.size())
                .filter(i -> body.kind(i) == TokenKind.PARAMETER)
                .mapToObj(body::text)
                .distinct()
                .count();
    }

    private Optional<Argument> plain(int item) {
        Tokens tokens = execute.tokens();
        int at = items.get(item).from();
        if (items.get(item).to() != at + 1) {
            return Optional.empty();
        }
        // A cast to a domain would cut short a value that an assignment refuses.
        if (tokens.kind(at) == TokenKind.STRING && Integer.toUnsignedLong(types.get(item)) < Oids.FIRST_USER) {
            return Optional.of(typed(item, tokens.string(at)));
        }
        String text = tokens.text(at);
        if (text.matches("[0-9]+") && EXACT_NUMBERS.contains(types.get(item))) {
            return Optional.of(typed(item, text));
        }
        int parameter = text.matches("[$][0-9]{1,5}") ? Integer.parseInt(text.substring(1)) : 0;
        return parameter < 1 || parameter > execute.arguments().size()
                ? Optional.empty()
                : Optional.of(new Argument(
                        types.get(item), execute.arguments().get(parameter - 1).text()));
    }

    private Argument typed(int item, @Nullable String text) {
        return new Argument(types.get(item), shape -> text);
    }

    /** Only a real EXECUTE coerces as one does, so the catalog gets a statement that returns its parameters. */
    private Row onCatalog(Transaction transaction, QueryEngine queries) {
        Map<Integer, ResultTypes.Type> known = ResultTypes.lookUp(transaction.links(), types);
        StringJoiner declared = new StringJoiner(", ");
        StringJoiner returned = new StringJoiner(", ");
        for (int i = 0; i < types.size(); i++) {
            declared.add(Objects.requireNonNull(known.get(types.get(i))).sql());
            returned.add("$" + (i + 1));
        }
        String name = Quote.name("howdah_" + UUID.randomUUID());
        Tokens tokens = execute.tokens();
        Tokens echo = new Tokens("EXECUTE " + name + tokens.text(2, tokens.size()));
        // Starting again would undo what the arguments' functions did.
        transaction.becomeCompound();
        transaction.links().execute(Server.CATALOG, "PREPARE " + name + " (" + declared + ") AS SELECT " + returned);
        try {
            // No rollback removes a prepared statement, so the transaction must live on to deallocate it.
            return transaction.attempt(() -> run(echo, transaction, queries));
        } catch (SqlError e) {
            throw e.withPosition(0);
        } finally {
            transaction.links().execute(Server.CATALOG, "DEALLOCATE " + name);
        }
    }

    private static Row run(Tokens echo, Transaction transaction, QueryEngine queries) {
        boolean calls = IntStream.range(3, echo.size()).anyMatch(i -> echo.isName(i) && echo.is(i + 1, "("));
        if (!calls) {
            return transaction.links().query(Server.CATALOG, echo.sql()).getFirst();
        }
        try (Result result = queries.onCatalog(transaction, echo)) {
            Row row = Row.decode(Objects.requireNonNull(result.next())).getFirst();
            result.drain();
            return row;
        }
    }
}
