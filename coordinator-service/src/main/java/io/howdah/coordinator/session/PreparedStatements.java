package io.howdah.coordinator.session;

import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.Description;
import io.howdah.coordinator.execution.QueryEngine;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Oids;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.DdlKind;
import io.howdah.sql.statement.Syntax;
import io.howdah.sql.statement.TypedStatement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * PREPARE, EXECUTE and DEALLOCATE. A prepared statement is only its text and its parameters' types: the plan cache
 * keeps its plan, as it does any other's.
 */
final class PreparedStatements {
    private static final int MOST_CHARACTERS = 2_000_000;

    private final QueryEngine queries;
    private final Map<String, Named> statements = new LinkedHashMap<>();
    private long characters;

    private record Named(ParsedStatement parsed, Listed listed) {}

    /** A row of {@code pg_prepared_statements}. */
    record Listed(
            String name, String statement, Instant at, List<Integer> parameters, List<Integer> results, boolean sql) {}

    PreparedStatements(QueryEngine queries) {
        this.queries = queries;
    }

    void prepare(Portal statement, Links links) {
        Tokens tokens = statement.tokens();
        Words words = new Words(tokens, 1);
        String name = words.name();
        List<Tokens.Range> declared = list(tokens, words);
        words.expect("as");
        if (!Classifier.startsQuery(tokens, words.position())) {
            throw words.syntaxError();
        }
        Tokens body = statement.from(words.position()).tokens();
        Description description = Description.of(links, body, oids(tokens, declared, links));
        add(
                name,
                tokens.sql(),
                true,
                new ParsedStatement(Classifier.classify(new Tokens(body.sql().stripLeading())), description));
    }

    void add(String name, String text, boolean fromSql, ParsedStatement parsed) {
        Description description = parsed.lastDescription();
        Named named = new Named(
                parsed,
                new Listed(
                        name,
                        text,
                        Instant.now(),
                        description.parameterTypes(),
                        Lists.transform(
                                description.columns(), column -> column.origin().type()),
                        fromSql));
        if (statements.containsKey(name)) {
            throw new SqlError("42P05", "prepared statement \"" + name + "\" already exists");
        }
        if (characters + size(named) > MOST_CHARACTERS) {
            throw new SqlError(
                            SqlState.PROGRAM_LIMIT_EXCEEDED,
                            "a session's prepared statements can have at most " + MOST_CHARACTERS + " characters")
                    .withHint("DEALLOCATE some. A statement with parameters keeps its plan without PREPARE.");
        }
        characters += size(named);
        statements.put(name, named);
    }

    /** Works out the arguments of an EXECUTE. */
    Portal call(Portal execute, Transaction transaction, Describer describer) {
        Tokens tokens = execute.tokens();
        Words words = new Words(tokens, 1);
        String name = words.name();
        List<Tokens.Range> given = list(tokens, words);
        words.expectEnd();
        ParsedStatement named = find(name);
        Tokens body = named.statement().tokens();
        List<Integer> types = named.describe(describer).parameterTypes();
        // PostgreSQL, too, passes over the arguments of a statement that has no parameters.
        if (types.isEmpty()) {
            return new Portal(named.statement(), List.of(), execute.alone());
        }
        if (given.size() != types.size()) {
            throw new SqlError(
                            SqlState.SYNTAX_ERROR, "wrong number of parameters for prepared statement \"" + name + "\"")
                    .withDetail("Expected " + types.size() + " parameters but got " + given.size() + ".");
        }
        transaction.links().session().requireIsoDates();
        List<Argument> arguments = new ExecuteArguments(execute, given, types).evaluate(body, transaction, queries);
        return new Portal(named.statement(), arguments.subList(0, Syntax.parameterCount(body)), execute.alone());
    }

    static boolean fillsTable(TypedStatement.Ddl ddl) {
        Tokens tokens = ddl.tokens();
        int as = tokens.find(0, tokens.size(), "as");
        return ddl.kind() == DdlKind.CREATE_TABLE && tokens.is(as + 1, "execute") && tokens.isName(as + 2);
    }

    /** Puts the query itself into a CREATE TABLE AS EXECUTE. */
    Portal inCreateTable(Portal create, Transaction transaction, Describer describer) {
        Tokens tokens = create.tokens();
        int as = tokens.find(0, tokens.size(), "as", "execute");

        int end = tokens.is(as + 3, "(") ? tokens.skip(as + 3) : as + 3;
        Portal call = call(create.with(tokens.text(as + 1, end), create.arguments()), transaction, describer);
        Tokens query = call.tokens();
        if (!call.statement().tag().equals("SELECT")) {
            throw new SqlError("42809", "prepared statement is not a SELECT");
        }
        // The statement's parameters arrive without their types.
        Map<Integer, ResultTypes.Type> types = ResultTypes.lookUp(
                transaction.links(),
                call.arguments().stream().map(Argument::type).toList());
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
        return create.with(sql + " " + tokens.text(end, tokens.size()), call.arguments());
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
            find(name);
            remove(name);
        }
    }

    void remove(String name) {
        Named named = statements.remove(name);
        characters -= named == null ? 0 : size(named);
    }

    void clear() {
        statements.clear();
        characters = 0;
    }

    List<Listed> list() {
        return statements.values().stream().map(Named::listed).toList();
    }

    ParsedStatement find(String name) {
        Named named = statements.get(name);
        if (named == null) {
            throw new SqlError("26000", "prepared statement \"" + name + "\" does not exist");
        }
        return named.parsed;
    }

    private static long size(Named named) {
        return (long) named.listed.name.length() + named.listed.statement.length() + named.listed.parameters.size();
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

    private static List<Integer> oids(Tokens tokens, List<Tokens.Range> types, Links links) {
        if (types.isEmpty()) {
            return List.of();
        }
        List<String> names =
                types.stream().map(type -> tokens.text(type.from(), type.to())).toList();
        try {
            return links
                    .inspect(() -> links.query(
                            Server.CATALOG,
                            "SELECT pg_catalog.unnest($1::pg_catalog.regtype[])::pg_catalog.oid",
                            Quote.array(names)))
                    .stream()
                    .map(row -> row.number(0) == Oids.UNKNOWN_TYPE ? 0 : (int) row.number(0))
                    .toList();
        } catch (SqlError e) {
            throw e.withPosition(0);
        }
    }
}
