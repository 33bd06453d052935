package io.howdah.coordinator.schema.foreign;

import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.PasswordCipher;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.DdlKind;
import io.howdah.sql.statement.TypedStatement;
import org.springframework.stereotype.Component;

/** Runs the statements that define foreign servers, user mappings, foreign tables and segments. */
@Component
public final class ForeignStatements {
    private final PasswordCipher passwords;

    ForeignStatements(PasswordCipher passwords) {
        this.passwords = passwords;
    }

    /** As in PostgreSQL, ALTER TABLE works on a foreign table too, and DROP TABLE is refused. */
    public boolean claims(TypedStatement.Ddl ddl, Transaction transaction) {
        return ServerStatement.isGrant(ddl.tokens())
                || ((ddl.kind() == DdlKind.ALTER_TABLE || ddl.kind() == DdlKind.DROP_TABLE)
                        && new TableStatement(transaction, ddl.tokens()).namesForeignTable());
    }

    public void run(TypedStatement.Foreign foreign, Transaction transaction) {
        Tokens statement = foreign.tokens();
        // A table's name and columns, too, decide what is read with a server's login.
        if (!transaction.links().session().isAdmin()) {
            throw new SqlError(
                    SqlState.INSUFFICIENT_PRIVILEGE, "only the admin token may define foreign servers and tables");
        }
        transaction.start();
        if (foreign.server() || ServerStatement.isGrant(statement)) {
            new ServerStatement(transaction, statement, passwords).run();
        } else if (statement.is(0, "import")) {
            new ImportStatement(transaction, statement).run();
        } else {
            new TableStatement(transaction, statement).run();
        }
    }
}
