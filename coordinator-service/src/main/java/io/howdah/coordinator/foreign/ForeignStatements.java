package io.howdah.coordinator.foreign;

import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.PasswordCipher;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.TokenKind;
import io.howdah.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import org.springframework.stereotype.Component;

/** Runs the statements that define foreign servers, user mappings, foreign tables and segments. */
@Component
public final class ForeignStatements {
    private final PasswordCipher passwords;

    ForeignStatements(PasswordCipher passwords) {
        this.passwords = passwords;
    }

    /** As in PostgreSQL, ALTER TABLE works on a foreign table too. */
    public boolean handles(Tokens statement, Transaction transaction) {
        if (!isAboutServer(statement) && hasPassword(statement)) {
            // PostgreSQL would refuse it too, and write it to its log.
            throw new SqlError(
                    SqlState.SYNTAX_ERROR, "a password belongs only in CREATE USER MAPPING or ALTER USER MAPPING");
        }
        return isAboutServer(statement) || new TableStatement(transaction, statement).isAboutForeignTable();
    }

    /** @param admin whether the admin token opened the session */
    public void run(Tokens statement, Transaction transaction, boolean admin) {
        // A table's name and columns, too, decide what is read with a server's login.
        if (!admin) {
            throw new SqlError(
                    SqlState.INSUFFICIENT_PRIVILEGE, "only the admin token may define foreign servers and tables");
        }
        transaction.start();
        if (isAboutServer(statement)) {
            new ServerStatement(transaction, statement, new ForeignServers(transaction, passwords)).run();
        } else {
            new TableStatement(transaction, statement).run();
        }
    }

    private static boolean isAboutServer(Tokens statement) {
        return statement.isAny(0, "create", "alter", "drop")
                && (statement.is(1, "server") || statement.matches(1, "user", "mapping"));
    }

    /** The SQL without what an OPTIONS clause gives as a password, or would give if it were well formed. */
    public static String withoutPasswords(String sql) {
        Tokens tokens = new Tokens(sql);
        StringBuilder shown = new StringBuilder();
        int copied = 0;
        for (Tokens.Range password : passwords(tokens)) {
            shown.append(sql, copied, tokens.start(password.from())).append("'***'");
            copied = tokens.end(password.to() - 1);
        }
        return shown.append(sql, copied, sql.length()).toString();
    }

    private static boolean hasPassword(Tokens statement) {
        return passwords(statement).stream()
                .anyMatch(value -> statement.kind(value.from()) == TokenKind.STRING
                        || statement.kind(value.from()) == TokenKind.SPECIAL_STRING);
    }

    private static List<Tokens.Range> passwords(Tokens tokens) {
        List<Tokens.Range> values = new ArrayList<>();
        for (int i = 0; i < tokens.size(); i = tokens.matches(i, "options", "(") ? tokens.skip(i + 1) : i + 1) {
            if (tokens.matches(i, "options", "(")) {
                for (Tokens.Range option : tokens.split(i + 2, tokens.skip(i + 1) - 1)) {
                    int name = option.from() + (tokens.isAny(option.from(), "add", "set") ? 1 : 0);
                    if (name + 1 < option.to()
                            && tokens.isName(name)
                            && tokens.name(name).equalsIgnoreCase("password")) {
                        values.add(new Tokens.Range(name + 1, option.to()));
                    }
                }
            }
        }
        return values;
    }
}
