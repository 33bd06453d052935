package io.howdah.coordinator.session;

import io.howdah.coordinator.transaction.Characteristics;
import io.howdah.coordinator.transaction.Characteristics.Isolation;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.SqlError;
import io.howdah.sql.Tokens;
import io.howdah.sql.Words;

/** BEGIN, COMMIT, ROLLBACK, savepoints and SET TRANSACTION. */
final class TransactionControl {
    private final TransactionBlock block;

    TransactionControl(TransactionBlock block) {
        this.block = block;
    }

    static boolean startsOrEnds(Tokens tokens) {
        return tokens.isAny(0, "begin", "start", "commit", "end", "abort")
                || (tokens.is(0, "rollback") && !tokens.contains("to"));
    }

    static boolean handles(Tokens tokens) {
        return startsOrEnds(tokens)
                || tokens.isAny(0, "rollback", "savepoint", "release")
                || (tokens.matches(0, "prepare", "transaction") && tokens.size() == 3);
    }

    void run(Tokens tokens) {
        if (tokens.is(0, "prepare") || tokens.is(1, "prepared")) {
            throw SqlError.unsupported(
                    "prepared transactions are not supported", "Howdah itself commits in two phases. Use COMMIT.");
        }
        Words words = new Words(tokens, 1);
        switch (tokens.name(0)) {
            case "begin", "start" -> {
                if (tokens.is(0, "start")) {
                    words.expect("transaction");
                } else {
                    skipNoise(words);
                }
                // Check the syntax before a block opens.
                modes(new Words(tokens, words.position()), new Characteristics(Isolation.READ_COMMITTED, false));
                setModes(words, block.begin());
            }
            case "savepoint" -> {
                String name = lastName(words);
                block.require("SAVEPOINT");
                block.forStatement(false).savepoint(name);
            }
            case "release" -> block.release(savepointName(words));
            default -> {
                skipNoise(words);
                if (tokens.is(0, "rollback") && words.accept("to")) {
                    block.rollBackTo(savepointName(words));
                } else {
                    end(words, tokens.isAny(0, "commit", "end"));
                }
            }
        }
    }

    private void end(Words words, boolean commit) {
        boolean chain = words.accept("and", "chain");
        words.accept("and", "no", "chain");
        words.expectEnd();
        Characteristics next = chain
                ? block.require((commit ? "COMMIT" : "ROLLBACK") + " AND CHAIN").characteristics()
                : null;
        if (commit) {
            block.commit();
        } else {
            block.rollBack();
        }
        if (next != null) {
            block.begin().setCharacteristics(next);
        }
    }

    /** Applies the modes that follow BEGIN or SET TRANSACTION. */
    static void setModes(Words words, Transaction transaction) {
        transaction.setCharacteristics(modes(words, transaction.characteristics()));
    }

    private static Characteristics modes(Words words, Characteristics current) {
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
            } else if (!words.accept("not", "deferrable")) {
                // DEFERRABLE only trades an error for a wait.
                words.expect("deferrable");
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
