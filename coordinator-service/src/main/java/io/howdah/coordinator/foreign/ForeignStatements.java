package io.howdah.coordinator.foreign;

import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.PasswordCipher;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.Tokens;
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
        return isAboutServer(statement) || new TableStatement(transaction, statement).isAboutForeignTable();
    }

    public void run(Tokens statement, Transaction transaction) {
        // A table's name and columns, too, decide what is read with a server's login.
        if (!transaction.session().isAdmin()) {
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

    public static boolean isAboutServer(Tokens statement) {
        return statement.isAny(0, "create", "alter", "drop")
                && (statement.is(1, "server") || statement.matches(1, "user", "mapping"));
    }
}
