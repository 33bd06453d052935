package io.howdah.sql.statement;

import com.google.common.base.Ascii;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.TypedStatement.Control;
import io.howdah.sql.statement.TypedStatement.CursorUse;
import io.howdah.sql.statement.TypedStatement.Ddl;
import io.howdah.sql.statement.TypedStatement.Deallocate;
import io.howdah.sql.statement.TypedStatement.Discard;
import io.howdah.sql.statement.TypedStatement.Execute;
import io.howdah.sql.statement.TypedStatement.Explain;
import io.howdah.sql.statement.TypedStatement.Foreign;
import io.howdah.sql.statement.TypedStatement.Notify;
import io.howdah.sql.statement.TypedStatement.Prepare;
import io.howdah.sql.statement.TypedStatement.Refused;
import io.howdah.sql.statement.TypedStatement.Setting;
import java.util.stream.IntStream;

/** The one place that tells what kind a statement is. */
public final class Classifier {
    private static final String[] MODIFIERS =
            "or replace global local temp temporary unlogged unique recursive constraint default".split(" ");
    /** The first word of each kind of object that belongs to a schema, or that every server can have alike. */
    private static final String[] OBJECTS = """
            aggregate cast collation conversion domain extension function index materialized operator policy privileges
            procedure routine rule schema sequence statistics table text trigger type view""".split("\\s");

    private static final String[] PLACING_FUNCTIONS = {
        "create_distributed_table", "create_reference_table", "undistribute_table", "declare_shard_local"
    };

    private Classifier() {}

    public static TypedStatement classify(Tokens tokens) {
        if (tokens.size() == 0) {
            return new TypedStatement.Empty(tokens);
        }
        if (startsQuery(tokens, 0)) {
            return query(tokens);
        }
        if ((tokens.isAny(0, "commit", "rollback") && tokens.is(1, "prepared"))
                || (tokens.matches(0, "prepare", "transaction") && tokens.isString(2))) {
            return new Refused(
                    tokens,
                    "prepared transactions are not supported",
                    "Howdah itself commits in two phases. Use COMMIT.");
        }
        if (tokens.matches(0, "alter", "large", "object")
                || (tokens.isAny(0, "comment", "grant", "revoke")
                        && tokens.matches(tokens.find(0, tokens.size(), "on") + 1, "large", "object"))) {
            return new TypedStatement.LargeObject(tokens);
        }
        return switch (tokens.kind(0) == TokenKind.WORD ? tokens.name(0) : "") {
            case "begin", "start" -> new Control(tokens, Control.Action.BEGIN);
            case "commit", "end" -> new Control(tokens, Control.Action.COMMIT);
            case "abort" -> new Control(tokens, Control.Action.ROLLBACK);
            case "rollback" ->
                new Control(tokens, tokens.contains("to") ? Control.Action.ROLLBACK_TO : Control.Action.ROLLBACK);
            case "savepoint" -> new Control(tokens, Control.Action.SAVEPOINT);
            case "release" -> new Control(tokens, Control.Action.RELEASE);
            case "set", "reset", "show" -> new Setting(tokens);
            case "declare", "fetch", "move", "close" ->
                new CursorUse(tokens, CursorUse.Verb.valueOf(Ascii.toUpperCase(tokens.text(0))));
            case "prepare" -> new Prepare(tokens);
            case "execute" -> new Execute(tokens);
            case "deallocate" -> new Deallocate(tokens);
            case "discard" -> new Discard(tokens, tokens.is(1, "all") && tokens.size() == 2);
            case "explain" -> new Explain(tokens);
            case "notify", "listen", "unlisten" -> new Notify(tokens);
            case "copy" -> new TypedStatement.Copy(tokens);
            case "create", "alter", "drop" -> definition(tokens);
            case "add" ->
                tokens.matches(1, "foreign", "segment") ? new Foreign(tokens, false) : ddl(tokens, DdlKind.UNKNOWN);
            case "import" -> new Foreign(tokens, false);
            case "comment" ->
                tokens.matches(1, "on", "foreign", "table") ? new Foreign(tokens, false) : onObject(tokens);
            case "grant", "revoke" -> onObject(tokens);
            case "reassign" -> ddl(tokens, DdlKind.ROLE);
            case "refresh" -> ddl(tokens, DdlKind.REFRESH);
            case "truncate" -> ddl(tokens, DdlKind.TRUNCATE);
            case "lock" -> ddl(tokens, DdlKind.LOCK);
            case "analyze", "analyse" -> ddl(tokens, DdlKind.ANALYZE);
            case "vacuum" -> new Ddl(tokens, DdlKind.REBUILD, true);
            case "reindex", "cluster" -> new Ddl(tokens, DdlKind.REBUILD, rebuildsOutside(tokens));
            case "do", "call" -> ddl(tokens, DdlKind.CODE);
            default -> ddl(tokens, DdlKind.UNKNOWN);
        };
    }

    private static TypedStatement query(Tokens tokens) {
        if (!tokens.isAny(0, "select", "with", "(")) {
            return new DataStatement(tokens);
        }
        if (intoClause(tokens) >= 0) {
            return ddl(tokens, DdlKind.SELECT_INTO);
        }
        return IntStream.range(0, tokens.size()).anyMatch(i -> isPlacingCall(tokens, i))
                ? ddl(tokens, DdlKind.PLACING_CALL)
                : new DataStatement(tokens);
    }

    private static TypedStatement definition(Tokens tokens) {
        int kind = objectKind(tokens);
        boolean create = tokens.is(0, "create");
        boolean alter = tokens.is(0, "alter");
        if (tokens.is(1, "server") || tokens.matches(1, "user", "mapping")) {
            return new Foreign(tokens, true);
        }
        if (tokens.matches(1, "foreign", "table") || tokens.matches(0, "drop", "foreign", "segment")) {
            return new Foreign(tokens, false);
        }
        if (tokens.isAny(1, "role", "user", "group") || tokens.matches(0, "drop", "owned")) {
            return ddl(tokens, DdlKind.ROLE);
        }
        if (tokens.is(kind, "table")) {
            boolean detaches =
                    alter && tokens.contains("detach", "partition") && tokens.is(tokens.size() - 1, "concurrently");
            return new Ddl(
                    tokens, create ? DdlKind.CREATE_TABLE : alter ? DdlKind.ALTER_TABLE : DdlKind.DROP_TABLE, detaches);
        }
        if (tokens.matches(kind, "index", "concurrently") && !alter) {
            return new Ddl(tokens, create ? DdlKind.CREATE_INDEX_CONCURRENTLY : DdlKind.DROP_INDEX_CONCURRENTLY, true);
        }
        if (create && tokens.matches(kind, "materialized", "view")) {
            return ddl(tokens, DdlKind.CREATE_MATERIALIZED_VIEW);
        }
        if (alter && tokens.is(kind, "sequence")) {
            return ddl(tokens, DdlKind.ALTER_SEQUENCE);
        }
        return ddl(tokens, tokens.isAny(kind, OBJECTS) ? DdlKind.DEFINITION : DdlKind.UNKNOWN);
    }

    private static Ddl onObject(Tokens tokens) {
        int on = tokens.find(0, tokens.size(), "on");
        if (tokens.is(0, "comment")
                ? tokens.is(on + 1, "role")
                : on == tokens.size()
                        || (tokens.is(on + 1, "database") && !tokens.isAny(on + 2, "to", "from", ".", ","))) {
            return ddl(tokens, DdlKind.ROLE);
        }
        boolean everywhere = on < tokens.size()
                && (!tokens.isAny(on + 1, "database", "tablespace", "parameter")
                        || tokens.isAny(on + 2, "to", "from", ".", ","));
        return ddl(tokens, everywhere ? DdlKind.DEFINITION : DdlKind.UNKNOWN);
    }

    private static Ddl ddl(Tokens tokens, DdlKind kind) {
        return new Ddl(tokens, kind, false);
    }

    private static boolean rebuildsOutside(Tokens tokens) {
        int target = afterOptions(tokens);
        return tokens.contains("concurrently")
                || target == tokens.size()
                || (tokens.is(0, "reindex") && tokens.isAny(target, "schema", "database", "system"));
    }

    public static boolean startsQuery(Tokens tokens, int at) {
        return tokens.isAny(at, "select", "with", "values", "table", "insert", "update", "delete", "merge", "(");
    }

    /** Where the query starts that the statement is or holds; or else its end. */
    public static int queryStart(Tokens tokens) {
        int at = tokens.is(0, "explain") ? afterOptions(tokens) : 0;
        if (tokens.isAny(at, "create", "prepare", "declare")) {
            at = tokens.find(at, tokens.size(), tokens.is(at, "declare") ? "for" : "as") + 1;
        }
        return startsQuery(tokens, at) ? at : tokens.size();
    }

    /** Where the query ends that starts there. */
    public static int queryEnd(Tokens tokens, int from) {
        int at = from;
        while (at < tokens.size()
                && !(tokens.is(at, "distributed") && tokens.isAny(at + 1, "by", "randomly", "replicated"))
                && !(at > from
                        && tokens.is(at, "with")
                        && tokens.isAny(at + 1, "no", "data", "check", "local", "cascaded")
                        && at + 4 >= tokens.size())) {
            at = tokens.skip(at);
        }
        return Math.min(at, tokens.size());
    }

    /** Where EXPLAIN, VACUUM or the like has its subject. */
    public static int afterOptions(Tokens tokens) {
        int at = tokens.is(1, "(") && !startsQuery(tokens, 2) ? Math.min(tokens.skip(1), tokens.size()) : 1;
        while (tokens.isAny(at, "full", "freeze", "verbose", "analyze", "analyse")) {
            at++;
        }
        return at;
    }

    /** Where CREATE, ALTER or DROP names the kind of object. */
    public static int objectKind(Tokens statement) {
        int at = 1;
        while (statement.isAny(at, MODIFIERS)) {
            at++;
        }
        return at;
    }

    /** Where a SELECT has its INTO, or -1. */
    public static int intoClause(Tokens query) {
        int select = 0;
        while (query.is(select, "(")) {
            select++;
        }
        for (int i = select; i < query.size(); i = query.skip(i)) {
            if (query.is(i, "into") && !query.isAny(i - 1, "as", ".")) {
                return query.isAny(i - 1, "insert", "merge") && !query.isAny(i - 2, "as", ".") ? -1 : i;
            }
        }
        return -1;
    }

    /** Whether the token is the name in a call of {@code create_distributed_table} or its kin. */
    public static boolean isPlacingCall(Tokens query, int i) {
        return query.is(i + 1, "(")
                && query.isAny(i, PLACING_FUNCTIONS)
                && (!query.is(i - 1, ".") || query.is(i - 2, "howdah"));
    }
}
