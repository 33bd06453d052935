package io.howdah.coordinator.session;

import com.google.common.base.Ascii;
import io.howdah.coordinator.cluster.membership.HowdahSetting;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Characteristics;
import io.howdah.coordinator.transaction.link.Characteristics.Isolation;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import java.util.List;
import java.util.Set;

/** SET, RESET and SHOW. The catalog runs them; this checks Howdah's own settings, and keeps the encoding apart. */
final class SettingStatements {
    private static final Set<String> TRUE = Set.of("on", "true", "yes", "1", "t", "y");
    private static final Set<String> FALSE = Set.of("off", "false", "no", "0", "f", "n");

    private final Tokens tokens;
    private final Transaction transaction;
    private final Links links;
    private final Words words;
    private final String verb;
    private final String name;

    SettingStatements(Tokens tokens, Transaction transaction) {
        this.tokens = tokens;
        this.transaction = transaction;
        this.links = transaction.links();
        this.words = new Words(tokens, 1);
        if (tokens.is(0, "set") && !tokens.isAny(2, "characteristics", "authorization", ".")) {
            words.moveTo(tokens.isAny(1, "local", "session") ? 2 : 1);
        }
        this.verb = tokens.text(0, words.position());
        StringBuilder dotted = new StringBuilder(words.name());
        while (words.accept(".")) {
            dotted.append('.').append(words.name());
        }
        this.name = Ascii.toLowerCase(dotted.toString()).replaceFirst("^citus\\.", "howdah.");
    }

    Result run() {
        if (tokens.is(0, "show")) {
            return show();
        }
        switch (name) {
            case "transaction" -> TransactionControl.setModes(words, transaction);
            case "transaction_isolation", "transaction_read_only" -> setCharacteristic();
            case "client_encoding", "names" -> setEncoding();
            case "constraints" -> {
                transaction.start();
                links.execute(Server.CATALOG, tokens.sql());
                transaction.settings().onEveryWorker(tokens.sql());
            }
            default -> transaction.settings().set(statement());
        }
        return Result.none();
    }

    private Result show() {
        String statement = name.startsWith("howdah.") ? "SHOW " + own().sqlName() : tokens.sql();
        // These two belong to the transaction, which need not have begun on the catalog.
        Characteristics characteristics = links.characteristics();
        if (name.equals("transaction_isolation") || name.equals("transaction")) {
            statement = "SELECT '" + characteristics.isolation().sqlName() + "'::text AS transaction_isolation";
        } else if (name.equals("transaction_read_only")) {
            statement = "SELECT '" + (characteristics.readOnly() ? "on" : "off") + "'::text AS " + name;
        } else if (name.equals("client_encoding")) {
            statement =
                    "SELECT '" + EncodingSetting.in(links.session().settings()).name() + "'::text AS " + name;
        }
        String sql = statement;
        return links.inspect(() -> {
            Answer reply = links.call(Server.CATALOG, List.of(Op.execute(sql)));
            return ResultTypes.result(links, reply);
        });
    }

    private void setEncoding() {
        if (name.equals("client_encoding") && !tokens.is(0, "reset") && !words.accept("=")) {
            words.expect("to");
        }
        String statement = verb + " " + EncodingSetting.STORED_AS;
        if (words.atEnd() || words.accept("default")) {
            statement += tokens.is(0, "reset") ? "" : " TO DEFAULT";
        } else {
            int at = words.position();
            words.moveTo(at + 1);
            statement += " TO "
                    + Quote.literal(
                            EncodingSetting.checked(tokens.isString(at) ? tokens.content(at) : tokens.name(at), links));
        }
        words.expectEnd();
        links.session().watch(List.of(EncodingSetting.STORED_AS));
        transaction.settings().set(statement);
    }

    private void setCharacteristic() {
        Characteristics current = links.characteristics();
        String value = value();
        if (name.equals("transaction_read_only")) {
            transaction.settings().setCharacteristics(new Characteristics(current.isolation(), isTrue(value)));
            return;
        }
        for (Isolation level : Isolation.values()) {
            if (level.sqlName().equals(value)) {
                transaction.settings().setCharacteristics(new Characteristics(level, current.readOnly()));
                return;
            }
        }
        throw invalid(value);
    }

    /** The statement for the catalog. */
    private String statement() {
        boolean resets = tokens.is(0, "reset") || tokens.is(tokens.size() - 1, "default");
        if (name.startsWith("howdah.")) {
            HowdahSetting setting = own();
            links.session().watch(List.of(name));
            String rest = resets ? tokens.text(words.position(), tokens.size()) : "TO " + validated(setting);
            return verb + " " + setting.sqlName() + " " + rest;
        }
        if (name.contains(".")) {
            links.session().watch(List.of(name));
        }
        return tokens.sql();
    }

    private HowdahSetting own() {
        return HowdahSetting.named(name)
                .orElseThrow(() -> new SqlError(
                        SqlState.UNDEFINED_OBJECT, "unrecognized configuration parameter \"" + name + "\""));
    }

    private String validated(HowdahSetting setting) {
        String value = value();
        if (setting.isSwitch()) {
            return isTrue(value) ? "'on'" : "'off'";
        }
        setting.require(value);
        return "'" + value + "'";
    }

    private boolean isTrue(String value) {
        if (!TRUE.contains(value) && !FALSE.contains(value)) {
            throw new SqlError(SqlState.INVALID_PARAMETER_VALUE, "parameter \"" + name + "\" requires a Boolean value");
        }
        return TRUE.contains(value);
    }

    private String value() {
        if (!words.accept("=")) {
            words.expect("to");
        }
        int at = words.position();
        boolean quoted = words.remaining() == 1 && tokens.kind(at) == TokenKind.STRING;
        return Ascii.toLowerCase(quoted ? tokens.string(at) : tokens.text(at, tokens.size()));
    }

    private SqlError invalid(String value) {
        return new SqlError(
                SqlState.INVALID_PARAMETER_VALUE, "invalid value for parameter \"" + name + "\": \"" + value + "\"");
    }
}
