package io.howdah.coordinator.session;

import io.howdah.coordinator.catalog.ResultTypes;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.query.Argument;
import io.howdah.coordinator.query.Description;
import io.howdah.coordinator.query.QueryEngine;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.TokenKind;
import io.howdah.sql.Tokens;
import io.howdah.sql.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * PREPARE, EXECUTE and DEALLOCATE. A prepared statement is only its text and its parameters' types: the plan cache
 * keeps its plan, as it does any other's.
 */
final class PreparedStatements {
    private static final int MOST_CHARACTERS = 2_000_000;
    private static final int UNKNOWN_OID = 705;

    private final QueryEngine queries;
    private final Map<String, Named> statements = new HashMap<>();
    private long characters;

    private record Named(String sql, List<Integer> types) {}

    /** A statement to run, with its values. */
    record Call(Tokens tokens, List<Argument> arguments) {}

    PreparedStatements(QueryEngine queries) {
        this.queries = queries;
    }

    void prepare(Statement statement, Transaction transaction) {
        Tokens tokens = statement.tokens();
        Words words = new Words(tokens, 1);
        String name = words.name();
        List<Tokens.Range> declared = list(tokens, words);
        words.expect("as");
        if (!QueryEngine.startsAt(tokens, words.position())) {
            throw words.syntaxError();
        }
        Tokens body = statement.from(words.position()).tokens();
        List<Integer> types = new ArrayList<>(oids(tokens, declared, transaction));
        types.addAll(Collections.nCopies(Math.max(0, QueryEngine.parameterCount(body) - types.size()), 0));
        Named named = new Named(
                body.sql().stripLeading(),
                Description.of(transaction, body.sql(), types).parameterTypes());
        if (statements.containsKey(name)) {
            throw new SqlError("42P05", "prepared statement \"" + name + "\" already exists");
        }
        if (characters + size(name, named) > MOST_CHARACTERS) {
            throw new SqlError(
                            SqlState.PROGRAM_LIMIT_EXCEEDED,
                            "a session's prepared statements can have at most " + MOST_CHARACTERS + " characters")
                    .withHint("DEALLOCATE some. A statement with parameters keeps its plan without PREPARE.");
        }
        characters += size(name, named);
        statements.put(name, named);
    }

    /** Works out the arguments of an EXECUTE. */
    Call call(Statement execute, Transaction transaction) {
        Tokens tokens = execute.tokens();
        Words words = new Words(tokens, 1);
        String name = words.name();
        List<Tokens.Range> given = list(tokens, words);
        words.expectEnd();
        Named named = find(name);
        Tokens body = new Tokens(named.sql());
        // PostgreSQL, too, passes over the arguments of a statement that has no parameters.
        if (named.types().isEmpty()) {
            return new Call(body, List.of());
        }
        if (given.size() != named.types().size()) {
            throw new SqlError(
                            SqlState.SYNTAX_ERROR, "wrong number of parameters for prepared statement \"" + name + "\"")
                    .withDetail("Expected " + named.types().size() + " parameters but got " + given.size() + ".");
        }
        List<Argument> arguments =
                new ExecuteArguments(execute, given, named.types()).evaluate(body, transaction, queries);
        return new Call(body, arguments.subList(0, QueryEngine.parameterCount(body)));
    }

    /** Puts the query itself into a CREATE TABLE AS EXECUTE. Any other statement stays as it is. */
    Call inCreateTable(Statement create, Transaction transaction) {
        Tokens tokens = create.tokens();
        int as = tokens.find(0, tokens.size(), "as", "execute");
        if (tokens.find(0, as, "table") == as || !tokens.isName(as + 2)) {
            return new Call(tokens, create.untypedArguments());
        }
        int end = tokens.is(as + 3, "(") ? tokens.skip(as + 3) : as + 3;
        Call call = call(new Statement(new Tokens(tokens.text(as + 1, end)), create.arguments(), false), transaction);
        Tokens query = call.tokens();
        int select = query.find(0, query.size(), "select");
        if (Stream.of("insert", "update", "delete", "merge").anyMatch(verb -> query.find(0, select, verb) < select)) {
            throw new SqlError("42809", "prepared statement is not a SELECT");
        }
        // The statement's parameters arrive without their types.
        Map<Integer, ResultTypes.Type> types = ResultTypes.lookUp(
                transaction, call.arguments().stream().map(Argument::type).toList());
        StringBuilder sql = new StringBuilder(tokens.text(0, as + 1));
        for (int i = 0; i < query.size(); i++) {
            sql.append(i == 0 ? " " : query.sql().substring(query.end(i - 1), query.start(i)));
            if (query.kind(i) == TokenKind.PARAMETER) {
                Argument argument =
                        call.arguments().get(Integer.parseInt(query.text(i).substring(1)) - 1);
                sql.append("(" + query.text(i) + "::"
                        + Objects.requireNonNull(types.get(argument.type())).sql() + ")");
            } else {
                sql.append(query.text(i));
            }
        }
        return new Call(new Tokens(sql + " " + tokens.text(end, tokens.size())), call.arguments());
    }

    void deallocate(Tokens tokens) {
        Words words = new Words(tokens, 1);
        if (words.remaining() > 1) {
            words.accept("prepare");
        }
        boolean all = words.peek("all");
        String name = words.name();
        words.expectEnd();
        if (all) {
            clear();
        } else {
            characters -= size(name, find(name));
            statements.remove(name);
        }
    }

    void clear() {
        statements.clear();
        characters = 0;
    }

    private Named find(String name) {
        Named named = statements.get(name);
        if (named == null) {
            throw new SqlError("26000", "prepared statement \"" + name + "\" does not exist");
        }
        return named;
    }

    private static long size(String name, Named named) {
        return (long) name.length() + named.sql().length() + named.types().size();
    }

    /** The items of the bracketed list that comes next, if one does. */
    private static List<Tokens.Range> list(Tokens tokens, Words words) {
        if (!words.peek("(")) {
            return List.of();
        }
        int close = tokens.skip(words.position()) - 1;
        List<Tokens.Range> items = new ArrayList<>();
        do {
            int from = words.position() + 1;
            words.moveTo(tokens.find(from, close, ","));
            if (words.position() == from) {
                throw words.syntaxError();
            }
            items.add(new Tokens.Range(from, words.position()));
        } while (words.position() < close);
        words.expect(")");
        return items;
    }

    private static List<Integer> oids(Tokens tokens, List<Tokens.Range> types, Transaction transaction) {
        if (types.isEmpty()) {
            return List.of();
        }
        List<String> names =
                types.stream().map(type -> tokens.text(type.from(), type.to())).toList();
        try {
            return transaction
                    .inspect(() -> transaction.query(
                            Server.CATALOG,
                            "SELECT pg_catalog.unnest($1::pg_catalog.regtype[])::pg_catalog.oid",
                            Quote.array(names)))
                    .stream()
                    .map(row -> row.number(0) == UNKNOWN_OID ? 0 : (int) row.number(0))
                    .toList();
        } catch (SqlError e) {
            throw e.withPosition(0);
        }
    }
}
