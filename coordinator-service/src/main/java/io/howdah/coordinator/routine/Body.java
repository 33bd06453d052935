package io.howdah.coordinator.routine;

import io.howdah.coordinator.routine.Reach.Trait;
import io.howdah.coordinator.sql.Syntax;
import io.howdah.sql.TokenKind;
import io.howdah.sql.Tokens;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** What the text of some SQL or PL/pgSQL does itself, and the names in it that may stand for other code or for tables. */
final class Body {
    private static final String[] BEFORE_A_TABLE =
            "from join into update table using only truncate lock , (".split(" ");

    private static final Pattern DYNAMIC = Pattern.compile(
            "(query|table|schema|database)_to_xml(_and_xmlschema)?|ts_stat|ts_rewrite|crosstab|connectby");

    /** Each has its effect on one server, or tells of that server's own transaction or connection. */
    static final Pattern OF_ONE_SERVER = Pattern.compile("""
            pg_notify|setval|currval|lastval|set_config|pg_(try_)?advisory_.*|txid_current.*|pg_current_(xact_id.*|snapshot)\
            |pg_backend_pid|inet_(client|server)_(addr|port)|current_query|lo_(creat|create|open|get|put|unlink|from_bytea)""");

    private static final Pattern CLOCK = Pattern.compile(
            "(?i)\\b((now|(transaction|statement)_timestamp)\\s*[(]|(current_date|(current_|local)time(stamp)?)\\b)");

    final Set<String> functions = new TreeSet<>();
    final Set<String> relations = new HashSet<>();
    final Set<String> operators = new HashSet<>();

    /** Any of them may be a type with a cast or a check, or a function that is called as a field. */
    final Set<String> words;

    private final Tokens code;
    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    private final List<String> catalogOnly = new ArrayList<>();

    Body(String text) {
        code = new Tokens(text);
        words = Syntax.names(code);
        boolean executes = code.contains("execute");
        for (int i = 0; i < code.size(); i++) {
            noteNames(i);
            noteEffects(i);
            if (executes && code.isString(i) && CLOCK.matcher(code.text(i)).find()) {
                catalogOnly.add("the time in dynamic SQL");
            }
        }
        if (executes || Syntax.hasEscapedName(code) || functions.stream().anyMatch(DYNAMIC.asMatchPredicate())) {
            traits.add(Trait.DYNAMIC);
        }
        functions.stream().filter(OF_ONE_SERVER.asMatchPredicate()).forEach(name -> catalogOnly.add(name + "()"));
    }

    Reach own() {
        return new Reach(Map.of(), Set.of(), traits, catalogOnly.stream().findFirst());
    }

    private void noteNames(int i) {
        if (code.isName(i) && code.is(i + 1, "(")) {
            functions.add(code.name(i));
        } else if (code.kind(i) == TokenKind.OPERATOR) {
            operators.add(code.is(i, "!=") ? "<>" : code.text(i));
        }
        int end = Syntax.afterName(code, i + 1);
        if (end > i + 1 && code.isAny(i, BEFORE_A_TABLE) && !code.isAny(i + 1, "new", "old")) {
            relations.add(code.name(end - 1));
        }
    }

    private void noteEffects(int i) {
        boolean startsStatement = i == 0 || code.isAny(i - 1, ";", "begin", "then", "else", "loop");
        boolean constantName = code.isString(i + 2) && code.isAny(i + 3, ",", ")", "::");
        if (startsStatement && code.isAny(i, "notify", "set", "reset") && code.isName(i + 1)) {
            if (!code.is(i + 1, "constraints")) {
                catalogOnly.add(code.name(i).toUpperCase(Locale.ROOT));
            }
        } else if (code.is(i, "tg_relid") && !isLookedUp(i)) {
            catalogOnly.add("the number in TG_RELID");
        } else if (code.matches(i, "exception", "when")) {
            traits.add(Trait.HANDLES_ERRORS);
        } else if (code.isAny(i, "current_setting", "set_config") && code.is(i + 1, "(") && !constantName) {
            traits.add(code.is(i, "set_config") ? Trait.SETS_COMPUTED_SETTING : Trait.READS_COMPUTED_SETTING);
        }
    }

    /** Each server has its own OID for a table, which is good only for finding the table there. */
    private boolean isLookedUp(int i) {
        return code.matches(i + 1, "::", "regclass")
                || (code.is(i - 1, "=")
                        && code.isName(i - 2)
                        && code.name(i - 2).matches("oid|(att|ind|con|conf|tg|ad|inh|pol)relid")
                        && !code.isAny(i - 4, "new", "old"));
    }
}
