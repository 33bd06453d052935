package io.howdah.node.connection;

import static java.util.Objects.requireNonNullElse;

import io.howdah.model.ErrorFields;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.PSQLWarning;
import org.postgresql.util.ServerErrorMessage;

/** Turns the driver's exceptions back into the errors that PostgreSQL sent. */
public final class PostgresErrors {
    /** The SQLSTATE of the notice that {@code howdah.refuse()} sends. */
    private static final String REFUSAL = "HD003";

    private PostgresErrors() {}

    /** The error that a guard announced in one of these notices. It stands even if users' code then caught it. */
    static Optional<SQLException> refusalIn(@Nullable SQLWarning notices) {
        for (SQLWarning notice = notices; notice != null; notice = notice.getNextWarning()) {
            if (notice instanceof PSQLWarning sent && REFUSAL.equals(sent.getSQLState())) {
                return Optional.of(new PSQLException(sent.getServerErrorMessage()));
            }
        }
        return Optional.empty();
    }

    public static SqlError translate(SQLException exception) {
        String sqlState = requireNonNullElse(exception.getSQLState(), SqlState.CONNECTION_FAILURE);
        ServerErrorMessage sent = exception instanceof PSQLException e ? e.getServerErrorMessage() : null;
        if (sent == null) {
            return sqlState.startsWith("08")
                    ? new SqlError(SqlState.CONNECTION_FAILURE, "the connection to PostgreSQL failed")
                            .withDetail(String.valueOf(exception.getMessage()))
                    : new SqlError(sqlState, String.valueOf(exception.getMessage()));
        }
        return new SqlError(new ErrorFields(
                forClient(sqlState),
                requireNonNullElse(sent.getMessage(), ""),
                requireNonNullElse(sent.getDetail(), ""),
                requireNonNullElse(sent.getHint(), ""),
                sent.getPosition(),
                requireNonNullElse(sent.getConstraint(), ""),
                requireNonNullElse(sent.getTable(), ""),
                requireNonNullElse(sent.getColumn(), ""),
                requireNonNullElse(sent.getWhere(), ""),
                ""));
    }

    private static String forClient(String sqlState) {
        return switch (sqlState) {
            case REFUSAL -> SqlState.FEATURE_NOT_SUPPORTED;
            // That a server is stopping or starting does not end the client's session, as these states would say.
            case "57P01", "57P02", "57P03" -> SqlState.CONNECTION_FAILURE;
            default -> sqlState;
        };
    }

    /** Whether the error ended the connection, so that what it was doing may or may not have happened. */
    public static boolean isConnectionLoss(SqlError error) {
        return (error.sqlState().startsWith("08") && !error.is(SqlState.PROTOCOL_VIOLATION))
                || error.sqlState().startsWith("57P");
    }

    static <T> T call(Call<T> call) {
        try {
            return call.call();
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    public static void run(Action action) {
        try {
            action.run();
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    public interface Call<T> {
        T call() throws SQLException;
    }

    public interface Action {
        void run() throws SQLException;
    }
}
