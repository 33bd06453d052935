package io.howdah.coordinator.session;

import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Characteristics;
import io.howdah.coordinator.transaction.link.Characteristics.Isolation;
import io.howdah.coordinator.transaction.link.SettingChanges;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import io.howdah.sql.statement.TypedStatement;
import java.util.function.Consumer;

/** BEGIN, COMMIT, ROLLBACK, savepoints and SET TRANSACTION. */
final class TransactionControl {
    private final TransactionBlock block;

    TransactionControl(TransactionBlock block) {
        this.block = block;
    }

    void run(TypedStatement.Control control) {
        Tokens tokens = control.tokens();
        Words words = new Words(tokens, 1);
        switch (control.action()) {
            case BEGIN -> {
                if (tokens.is(0, "start")) {
                    words.expect("transaction");
                } else {
                    skipNoise(words);
                }
                // Check the syntax before a block opens.
                modes(
                        new Words(tokens, words.position()),
                        new Characteristics(Isolation.READ_COMMITTED, false),
                        mode -> {});
                if (block.state() == BlockState.OPEN) {
                    block.warn(SqlState.ACTIVE_SQL_TRANSACTION, "there is already a transaction in progress");
                }
                setModes(words, block.begin());
            }
            case SAVEPOINT -> {
                String name = lastName(words);
                block.require("SAVEPOINT");
                block.forStatement(false).savepoint(name);
            }
            case RELEASE -> block.release(savepointName(words));
            case ROLLBACK_TO -> {
                skipNoise(words);
                words.expect("to");
                block.rollBackTo(savepointName(words));
            }
            case COMMIT, ROLLBACK -> {
                skipNoise(words);
                end(words, control.action() == TypedStatement.Control.Action.COMMIT);
            }
        }
    }

    private void end(Words words, boolean commit) {
        boolean chain = words.accept("and", "chain");
        words.accept("and", "no", "chain");
        words.expectEnd();
        Characteristics next = chain
                ? block.require((commit ? "COMMIT" : "ROLLBACK") + " AND CHAIN")
                        .links()
                        .characteristics()
                : null;
        if (!block.isExplicit()) {
            block.warn(SqlState.NO_ACTIVE_SQL_TRANSACTION, "there is no transaction in progress");
        }
        if (commit) {
            block.commit();
        } else {
            block.rollBack();
        }
        if (next != null) {
            block.begin().settings().setCharacteristics(next);
        }
    }

    /** Applies the modes that follow BEGIN or SET TRANSACTION. */
    static void setModes(Words words, Transaction transaction) {
        SettingChanges settings = transaction.settings();
        // DEFERRABLE only trades an error for a wait, so the workers do without it.
        settings.setCharacteristics(
                modes(words, transaction.links().characteristics(), mode -> settings.set("SET TRANSACTION " + mode)));
    }

    private static Characteristics modes(Words words, Characteristics current, Consumer<String> deferral) {
        Isolation isolation = current.isolation();
        boolean readOnly = current.readOnly();
        while (!words.atEnd()) {
            if (words.accept("isolation", "level")) {
                isolation = level(words);
            } else if (words.accept("read", "only")) {
                readOnly = true;
            } else if (words.accept("read", "write")) {
                readOnly = false;
            } else if (words.accept("snapshot")) {
                throw SqlError.unsupported("a snapshot cannot be imported", "Use one REPEATABLE READ transaction.");
            } else if (words.accept("not", "deferrable")) {
                deferral.accept("NOT DEFERRABLE");
            } else {
                words.expect("deferrable");
                deferral.accept("DEFERRABLE");
            }
            words.accept(",");
        }
        return new Characteristics(isolation, readOnly);
    }

    private static Isolation level(Words words) {
        for (Isolation level : Isolation.values()) {
            if (words.accept(level.name().split("_"))) {
                return level;
            }
        }
        throw words.syntaxError();
    }

    private static void skipNoise(Words words) {
        if (!words.accept("work")) {
            words.accept("transaction");
        }
    }

    private static String savepointName(Words words) {
        if (words.remaining() > 1) {
            words.expect("savepoint");
        }
        return lastName(words);
    }

    private static String lastName(Words words) {
        String name = words.name();
        words.expectEnd();
        return name;
    }
}
