package io.howdah.coordinator.session.routine;

import com.google.common.base.Ascii;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.result.ServerNotice;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.ErrorFields;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.plpgsql.Code;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** RAISE, and what handlers catch. */
final class Raising {
    private static final String ROUTINE = "exec_stmt_raise";
    private static final List<String> LEVELS = List.of("debug", "log", "notice", "warning", "error");

    /** Howdah's own refusals, and the troubles of a cluster. One PostgreSQL would not have had them. */
    private static final Pattern OF_CLUSTER = Pattern.compile("(0A|08|53|54|57P|58|XX|HD|HC|40001).*");

    private final Evaluator evaluator;

    Raising(Evaluator evaluator) {
        this.evaluator = evaluator;
    }

    /** An error that PostgreSQL would raise too, and that a handler may therefore catch. */
    static SqlError asPostgres(String sqlState, String message) {
        return new SqlError(new ErrorFields(sqlState, message, "", "", 0, "", "", "", "", "", Map.of('R', ROUTINE)));
    }

    void raise(Code.Raise raise, Namespace scope) {
        Map<String, String> options = new HashMap<>();
        Code.Condition condition = raise.condition();
        if (condition != null) {
            options.put("errcode", condition.text());
        }
        Tokens format = raise.format();
        if (format != null) {
            options.put("message", formatted(format, raise.values(), scope));
        }
        for (Code.Option option : raise.options()) {
            String value = evaluator.evaluate(option.value(), scope).text();
            if (value == null) {
                throw new SqlError("22004", "RAISE statement option cannot be null");
            }
            if (options.put(option.name(), value) != null) {
                throw new SqlError(
                        SqlState.SYNTAX_ERROR, "RAISE option already specified: " + Ascii.toUpperCase(option.name()));
            }
        }
        boolean fails = raise.level().equals("exception");
        ErrorFields fields = fields(options, fails ? "P0001" : raise.level().equals("warning") ? "01000" : "00000");
        if (fails) {
            throw new SqlError(fields);
        }
        notify(raise.level(), new SqlError(fields));
    }

    private void notify(String level, SqlError notice) {
        String least = session().settings().getOrDefault("client_min_messages", "notice");
        if (level.equals("info") || LEVELS.indexOf(level) >= LEVELS.indexOf(least.replaceFirst("[0-9]$", ""))) {
            session()
                    .activity()
                    .notice(new ServerNotice(
                            Ascii.toUpperCase(level),
                            evaluator.frame.located(notice).fields()));
        }
    }

    /** Whether the session asks for one of PL/pgSQL's extra checks. */
    boolean checks(String check) {
        return lists("plpgsql.extra_errors", check) || lists("plpgsql.extra_warnings", check);
    }

    /** Reports what an extra check has found, as the session asks. */
    void extra(String check, SqlError found) {
        if (lists("plpgsql.extra_errors", check)) {
            throw found;
        } else if (checks(check)) {
            notify("warning", found);
        }
    }

    private boolean lists(String setting, String check) {
        String checks = Ascii.toLowerCase(session().settings().getOrDefault(setting, ""));
        return checks.equals("all") || checks.contains(check);
    }

    private SessionState session() {
        return evaluator.host.transaction().links().session();
    }

    private ErrorFields fields(Map<String, String> options, String usualState) {
        String named = options.get("errcode");
        String sqlState = named == null ? usualState : sqlStateOf(named);
        Map<Character, String> further = new HashMap<>(Map.of('R', ROUTINE));
        Map.of('s', "schema", 'd', "datatype").forEach((letter, option) -> {
            if (options.containsKey(option)) {
                further.put(letter, options.get(option));
            }
        });
        return new ErrorFields(
                sqlState.equals("00000") ? usualState : sqlState,
                options.getOrDefault("message", named == null ? sqlState : named),
                options.getOrDefault("detail", ""),
                options.getOrDefault("hint", ""),
                0,
                options.getOrDefault("constraint", ""),
                options.getOrDefault("table", ""),
                options.getOrDefault("column", ""),
                "",
                "",
                Map.copyOf(further));
    }

    private String formatted(Tokens format, List<Tokens> values, Namespace scope) {
        boolean plain = format.size() == 1 && format.kind(0) == TokenKind.STRING;
        String text = plain
                ? format.string(0)
                : String.valueOf(evaluator.evaluate(format, scope).text());
        StringBuilder message = new StringBuilder();
        Iterator<Tokens> rest = values.iterator();
        for (int i = 0; i < text.length(); i++) {
            if (text.startsWith("%%", i)) {
                message.append(text.charAt(i++));
            } else if (text.charAt(i) == '%' && rest.hasNext()) {
                message.append(Objects.requireNonNullElse(
                        evaluator.evaluate(rest.next(), scope).text(), "<NULL>"));
            } else {
                message.append(text.charAt(i));
            }
        }
        return message.toString();
    }

    private String sqlStateOf(String condition) {
        if (condition.matches("[0-9A-Z]{5}")) {
            return condition;
        }
        Links links = evaluator.host.transaction().links();
        try {
            return Memo.forEver(
                    "condition",
                    condition,
                    () -> links.query(Server.CATALOG, "SELECT howdah.sqlstate_of($1)", condition)
                            .getFirst()
                            .text(0));
        } catch (SqlError e) {
            throw e.withContext("");
        }
    }

    /** Comes before the handlers' block, since the catalog cannot be asked after an error. */
    Predicate<SqlError> catching(Code.Handler handler) {
        boolean others = false;
        List<String> states = new ArrayList<>();
        for (Code.Condition condition : handler.conditions()) {
            if (!condition.isCode() && condition.text().equals("others")) {
                others = true;
            } else {
                states.add(sqlStateOf(condition.text()));
            }
        }
        boolean any = others;
        return error -> isCatchable(error)
                && ((any && !error.is(SqlState.QUERY_CANCELED) && !error.is("P0004"))
                        || states.stream()
                                .anyMatch(state -> error.is(state)
                                        || state.equals(error.sqlState().substring(0, 2) + "000")));
    }

    private static boolean isCatchable(SqlError error) {
        String routine = error.fields().further().getOrDefault('R', "");
        if (error.fields().context().contains("PL/pgSQL function howdah.refuse(")) {
            return false;
        }
        return !OF_CLUSTER.matcher(error.sqlState()).matches()
                || routine.equals(ROUTINE)
                || (!routine.isEmpty() && error.sqlState().matches("(0A|54|40001).*"));
    }

    /** An item of GET STACKED DIAGNOSTICS. */
    static String item(SqlError error, String name) {
        ErrorFields fields = error.fields();
        return switch (name) {
            case "returned_sqlstate" -> fields.sqlState();
            case "message_text" -> fields.message();
            case "pg_exception_detail" -> fields.detail();
            case "pg_exception_hint" -> fields.hint();
            case "pg_exception_context" -> fields.context();
            case "column_name" -> fields.column();
            case "constraint_name" -> fields.constraint();
            case "table_name" -> fields.table();
            case "schema_name" -> fields.further().getOrDefault('s', "");
            default -> fields.further().getOrDefault('d', "");
        };
    }
}
