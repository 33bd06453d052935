package io.howdah.node.lease;

import io.howdah.node.connection.ArrivedRows;
import io.howdah.node.connection.RowIntake;
import io.howdah.rpc.Reply;
import java.sql.SQLException;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.BaseConnection;

/** The rows of a running COPY TO STDOUT. They are read only when asked for, so a slow reader slows the server. */
public final class CopiedRows {
    private final RowIntake intake;
    private final CopyOut copy;
    private final ArrivedRows rows;

    public CopiedRows(BaseConnection connection, RowIntake intake, String query, ArrivedRows.Limit limit)
            throws SQLException {
        this.intake = intake;
        this.rows = new ArrivedRows(limit);
        this.copy = connection.getCopyAPI().copyOut("COPY (" + query + "\n) TO STDOUT");
    }

    /** The next rows, up to the one that makes them so many bytes. */
    public Reply fetch(int bytes) throws SQLException {
        rows.endBatchesAt(bytes);
        intake.sendRowsTo(rows);
        try {
            boolean done = copy.readFromCopy() == null;
            return Reply.newBuilder()
                    .setRows(rows.take().toRows())
                    .setDone(done)
                    .build();
        } finally {
            intake.sendRowsTo(null);
        }
    }

    boolean isActive() {
        return copy.isActive();
    }

    void dropRest() throws SQLException {
        while (copy.readFromCopy() != null) {
            // PostgreSQL notices a cancel once it has room to write.
        }
    }
}
