package io.howdah.coordinator.session;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.Maps;
import io.howdah.coordinator.execution.Description;
import io.howdah.coordinator.schema.foreign.ServerColumn;
import io.howdah.coordinator.schema.placement.PlacingCalls;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.DdlKind;
import io.howdah.sql.statement.Passwords;
import io.howdah.sql.statement.TypedStatement;
import java.util.List;
import java.util.Map;

/** Tells a statement's parameters and columns. The catalog is asked once for each text and schema version. */
final class Describer {
    private static final long NO_VERSION = -1;

    private final TransactionBlock block;
    private final PreparedStatements prepared;
    private final CursorStatements cursors;
    private final Memory memory;

    /** What all sessions share. */
    static final class Memory {
        private static final long MOST_CHARACTERS = 2_000_000;

        private final Cache<Key, Description> known = Caffeine.newBuilder()
                .maximumWeight(MOST_CHARACTERS)
                .weigher((Key key, Description description) ->
                        key.sql.length() + 100 * (1 + description.columns().size() + key.settings.size()))
                .executor(Runnable::run)
                .build();
    }

    private record Key(String role, long version, String sql, List<Integer> types, Map<String, String> settings) {}

    /** @param recalledAt the schema version that it is good for, unless it is sure */
    record Described(Description description, long recalledAt) {
        static Described sure(Description description) {
            return new Described(description, NO_VERSION);
        }

        boolean isSure() {
            return recalledAt == NO_VERSION;
        }
    }

    Describer(TransactionBlock block, PreparedStatements prepared, CursorStatements cursors, Memory memory) {
        this.block = block;
        this.prepared = prepared;
        this.cursors = cursors;
        this.memory = memory;
    }

    /** @param types an OID for each of the first parameters, or 0 to have it inferred */
    Described describe(TypedStatement statement, List<Integer> types) {
        if (!(statement instanceof DataStatement)) {
            return Described.sure(ask(statement, types));
        }
        return block.aside(transaction -> {
            long version = sharedVersion(transaction);
            Map<String, String> settings = Map.copyOf(Maps.filterKeys(
                    transaction.links().session().settings(),
                    name -> !name.contains(".") && !name.equals("application_name")));
            Key key = new Key(
                    transaction.links().session().currentRole(),
                    version,
                    statement.tokens().sql(),
                    types,
                    settings);
            Description known = memory.known.getIfPresent(key);
            if (known != null) {
                return new Described(known, version);
            }
            Description asked = ask(statement, types);
            if (version != NO_VERSION) {
                memory.known.put(key, asked);
            }
            return Described.sure(asked);
        });
    }

    boolean isOutdated(Described described) {
        return !described.isSure() && block.aside(Describer::sharedVersion) != described.recalledAt;
    }

    /** An old snapshot's version says nothing of names, which PostgreSQL looks up as they are now. */
    private static long sharedVersion(Transaction transaction) {
        return transaction.seesOwnSchema()
                        || transaction.links().characteristics().isolation().keepsSnapshot()
                ? NO_VERSION
                : transaction.schema().expected();
    }

    private Description ask(TypedStatement statement, List<Integer> types) {
        return switch (statement) {
            case TypedStatement.Execute execute ->
                new Description(
                        types,
                        prepared.find(new Words(execute.tokens(), 1).name())
                                .describe(this)
                                .columns());
            case TypedStatement.CursorUse use
            when use.verb() == TypedStatement.CursorUse.Verb.FETCH ->
                cursors.describe(use).orElseGet(() -> onCatalog(use, types));
            case TypedStatement.CursorUse use -> onCatalog(use, types);
            case DataStatement data -> onCatalog(data, types);
            case TypedStatement.Explain explain -> onCatalog(explain, types);
            case TypedStatement.Setting show when show.tag().equals("SHOW") -> onCatalog(show, types);
            case TypedStatement.Ddl ddl
            when ddl.kind() == DdlKind.PLACING_CALL ->
                onCatalog(Classifier.classify(new Tokens(PlacingCalls.qualified(ddl.tokens()))), types);
            case TypedStatement.Ddl ddl
            when ddl.kind() == DdlKind.CREATE_TABLE -> new Description(parametersOfQuery(ddl, types), List.of());
            case TypedStatement.Ddl ddl when ddl.kind() == DdlKind.ROLE -> new Description(types, List.of());
            case TypedStatement.Ddl ddl when ddl.takesParameters() -> onCatalog(ddl, types);
            case TypedStatement.Ddl ddl
            when !ddl.tokens().contains("distributed") -> {
                // This finds its syntax errors.
                onCatalog(ddl, List.of());
                yield new Description(types, List.of());
            }
            default -> new Description(statement.padded(types), List.of());
        };
    }

    /** PostgreSQL cannot read a DISTRIBUTED clause, so it gets the query alone. */
    private List<Integer> parametersOfQuery(TypedStatement.Ddl create, List<Integer> types) {
        Tokens tokens = create.tokens();
        int from = Classifier.queryStart(tokens);
        return from == tokens.size() || create.padded(types).isEmpty()
                ? create.padded(types)
                : onCatalog(new DataStatement(new Tokens(tokens.text(from, Classifier.queryEnd(tokens, from)))), types)
                        .parameterTypes();
    }

    private Description onCatalog(TypedStatement statement, List<Integer> types) {
        Passwords.refuse(statement.tokens());
        return block.aside(transaction -> Description.of(
                transaction.links(),
                ServerColumn.resolve(transaction.links(), statement).tokens(),
                types));
    }
}
