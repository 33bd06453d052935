package io.howdah.coordinator.routine;

import com.google.common.base.Ascii;
import io.howdah.coordinator.routine.Reach.Trait;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.ClockNames;
import io.howdah.sql.statement.CodeText;
import io.howdah.sql.statement.Syntax;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** What the text of some SQL or PL/pgSQL does itself, and the names in it that may stand for other code or for tables. */
final class CodeScan {
    private static final String[] DEFINING = {
        "create", "alter", "drop", "truncate", "comment", "grant", "revoke", "refresh", "analyze", "reindex"
    };
    private static final Pattern DYNAMIC = Pattern.compile(
            "(query|table|schema|database)_to_xml(_and_xmlschema)?|ts_stat|ts_rewrite|crosstab|connectby");

    /** Each has its effect on one server, or tells of that server's own transaction or connection. */
    static final Pattern OF_ONE_SERVER = Pattern.compile("""
            pg_notify|setval|currval|lastval|pg_(try_)?advisory_.*|txid_current.*|pg_current_(xact_id.*|snapshot)\
            |pg_backend_pid|inet_(client|server)_(addr|port)|current_query|lo_(creat|create|open|get|put|unlink|from_bytea)""");

    private static final Pattern CLOCK = Pattern.compile("(?i)\\b((" + String.join("|", ClockNames.FUNCTIONS)
            + ")\\s*[(]|(" + String.join("|", ClockNames.KEYWORDS) + ")\\b)");

    private static final Pattern DEFINITION =
            Pattern.compile("(?i)\\s*(" + String.join("|", DEFINING) + ")\\s+(?!temp(orary)?\\b)\\S");

    final Set<String> functions = new TreeSet<>();
    final Set<String> read = new HashSet<>();
    final Set<String> written = new HashSet<>();
    final Set<String> operators = new HashSet<>();

    /** Any of them may be a type with a cast or a check, or a function that is called as a field. */
    final Set<String> words;

    private final Tokens code;
    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    private final Set<SettingUse> settings = new HashSet<>();
    private final List<String> catalogOnly = new ArrayList<>();

    /** For each level of brackets, whether a comma there comes before a table. */
    private final BitSet inTableList = new BitSet();

    private int level;

    CodeScan(String text) {
        code = new Tokens(text);
        words = Syntax.names(code);
        boolean executes = code.contains("execute");
        for (int i = 0; i < code.size(); i++) {
            noteNames(i);
            noteEffects(i);
            if (executes && code.isString(i) && CLOCK.matcher(code.text(i)).find()) {
                catalogOnly.add("the time in dynamic SQL");
            }
            if (executes
                    && code.isString(i)
                    && DEFINITION.matcher(code.content(i)).lookingAt()) {
                traits.add(Trait.DEFINES);
            }
        }
        if (executes || Syntax.hasEscapedName(code) || functions.stream().anyMatch(DYNAMIC.asMatchPredicate())) {
            traits.add(Trait.DYNAMIC);
        }
        if (CLOCK.matcher(text).find()
                || ClockNames.WORD.matcher(text).find()
                || words.stream()
                        .anyMatch(word -> word.matches("howdah|oid|reg(class|type|proc|procedure|namespace|role)"))) {
            traits.add(Trait.ASKS_CATALOG);
        }
        if (functions.contains("pg_trigger_depth")) {
            traits.add(Trait.READS_DEPTH);
        }
        if (functions.contains("nextval")) {
            traits.add(Trait.DRAWS);
        }
        if (code.contains("open") || code.contains("cursor")) {
            traits.add(Trait.ASKS_CATALOG);
        } else if (IntStream.range(0, code.size())
                .anyMatch(i -> startsStatement(i) && code.isAny(i, "fetch", "move", "close"))) {
            traits.add(Trait.TAKES_CURSOR);
        }
        if (functions.contains("currval") || functions.contains("lastval")) {
            traits.add(Trait.READS_DRAWN_VALUE);
        }
        functions.stream().filter(OF_ONE_SERVER.asMatchPredicate()).forEach(name -> catalogOnly.add(name + "()"));
    }

    Reach own() {
        return new Reach(
                Map.of(),
                Set.of(),
                Set.of(),
                traits,
                settings,
                catalogOnly.stream().findFirst());
    }

    private void noteNames(int i) {
        if (code.isName(i) && code.is(i + 1, "(")) {
            functions.add(code.name(i));
        } else if (code.kind(i) == TokenKind.OPERATOR) {
            operators.add(code.is(i, "!=") ? "<>" : code.text(i));
        }
        boolean writes = startsWrite(i) || (code.is(i, "only") && startsWrite(i - 1));
        int end = Syntax.afterName(code, i + 1);
        if ((precedesTable(i) || writes) && end > i + 1 && !code.isAny(i + 1, "new", "old")) {
            (writes ? written : read).add(code.name(end - 1));
        }
    }

    private boolean startsWrite(int i) {
        return code.matches(i - 1, "insert", "into")
                || code.matches(i - 1, "merge", "into")
                || code.matches(i - 1, "delete", "from")
                || code.is(i, "truncate")
                || (code.is(i, "update") && !code.isAny(i - 1, "for", "key", "on", "do"));
    }

    private boolean precedesTable(int i) {
        if (code.isAny(i, "from", "join", "using", "table", "only", "truncate", "lock")) {
            inTableList.set(level);
            return true;
        }
        if (code.is(i, "(")) {
            boolean join = inTableList.get(level) && code.isAny(i - 1, "from", "join", "using", "only", ",", "(");
            inTableList.set(++level, join);
            return join;
        }
        if (code.is(i, ")")) {
            level = Math.max(0, level - 1);
        } else if (code.isAny(i, ";", "select", "where", "order", "group", "returning", "loop", "values")) {
            inTableList.clear(level);
        }
        return code.is(i, ",") && inTableList.get(level);
    }

    private boolean startsStatement(int i) {
        return i == 0 || code.isAny(i - 1, ";", "begin", "then", "else", "loop");
    }

    private void noteEffects(int i) {
        boolean startsStatement = startsStatement(i);
        boolean constantName = code.isString(i + 2) && code.isAny(i + 3, ",", ")", "::");
        if ((startsStatement && isDefinition(i)) || Classifier.isPlacingCall(code, i)) {
            traits.add(Trait.DEFINES);
        } else if (startsStatement && code.isAny(i, "commit", "rollback") && code.isAny(i + 1, ";", "and")) {
            traits.add(Trait.ENDS_TRANSACTION);
        } else if (startsStatement && code.is(i, "notify") && code.isName(i + 1)) {
            catalogOnly.add("NOTIFY");
        } else if (startsStatement
                && code.isAny(i, "set", "reset")
                && code.isName(i + 1)
                && !code.is(i + 1, "constraints")) {
            noteSet(i);
        } else if (code.is(i, "tg_relid") && !isLookedUp(i)) {
            catalogOnly.add("the number in TG_RELID");
        } else if (code.matches(i, "exception", "when")) {
            traits.add(Trait.HANDLES_ERRORS);
        } else if (code.matches(i, "current_setting", "(")) {
            if (constantName) {
                settings.add(new SettingUse.Read(Ascii.toLowerCase(code.content(i + 2))));
            } else {
                traits.add(Trait.READS_COMPUTED_SETTING);
            }
        } else if (code.matches(i, "set_config", "(")) {
            noteSetConfig(code.split(i + 2, code.skip(i + 1) - 1), constantName);
        }
    }

    private boolean isDefinition(int i) {
        return code.isAny(i, DEFINING)
                && code.isName(i + 1)
                && !code.isAny(i + 1, "temp", "temporary", "end", "else", "when");
    }

    private void noteSet(int verb) {
        int name = code.isAny(verb + 1, "local", "session") ? verb + 2 : verb + 1;
        int end = Syntax.afterName(code, name);
        if (Syntax.name(code, name).contains(CodeText.UNKNOWN)) {
            traits.add(Trait.SETS_COMPUTED_SETTING);
        }
        boolean zone = code.matches(name, "time", "zone");
        if (code.is(verb, "set") && (zone || code.isAny(end, "=", "to"))) {
            settings.add(new SettingUse.Assignment(
                    zone
                            ? "timezone"
                            : Ascii.toLowerCase(Syntax.name(code, name).replace("\"", "")),
                    code.text(end, code.find(end, code.size(), ";")),
                    code.is(verb + 1, "local")));
        } else {
            catalogOnly.add(code.text(verb, verb + 2));
        }
    }

    private void noteSetConfig(List<Tokens.Range> arguments, boolean constantName) {
        if (!constantName
                && (arguments.isEmpty()
                        || code.kind(arguments.getFirst().from()) != TokenKind.PARAMETER
                        || !code.isAny(arguments.getFirst().from() + 1, ",", "::"))) {
            traits.add(Trait.SETS_COMPUTED_SETTING);
        }
        if (!constantName
                || arguments.size() != 3
                || !code.isAny(arguments.getLast().from(), "true", "false")) {
            catalogOnly.add("set_config() with a computed name or scope");
            return;
        }
        int value = arguments.get(1).from();
        settings.add(new SettingUse.Assignment(
                Ascii.toLowerCase(code.content(arguments.getFirst().from())),
                code.isString(value) && code.isAny(value + 1, ",", "::") ? code.text(value) : "",
                code.is(arguments.getLast().from(), "true")));
    }

    /** Each server has its own OID for a table, which is good only for finding the table there. */
    private boolean isLookedUp(int i) {
        int type = Syntax.after(code, i + 2, "pg_catalog", ".");
        if (code.isAny(i + 1, "::", "as") && code.is(type, "regclass")) {
            int next = code.is(i + 1, "as") ? type + 2 : type + 1;
            return !(code.is(next, "::") && code.isAny(next + 1, "oid", "int", "integer", "int4", "int8", "bigint"));
        }
        boolean argument = code.is(i - 1, "(")
                && code.isName(i - 2)
                && code.name(i - 2).matches("pg_.*|has_.*|.*_description|row_security_active|regclass");
        return argument
                || (code.is(i - 1, "=") && isOfCatalog(i - 2))
                || (code.is(i + 1, "=") && isOfCatalog(Syntax.afterName(code, i + 2) - 1));
    }

    private boolean isOfCatalog(int column) {
        return code.isName(column)
                && code.name(column)
                        .matches("oid|(att|ind|con|conf|tg|ad|inh|pol|typ|part)relid|inhparent|(ref)?objid|objoid")
                && !code.isAny(column - 2, "new", "old");
    }
}
