package io.howdah.node;

import io.howdah.model.RowBatch;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.rpc.Command;
import io.howdah.rpc.Input;
import io.howdah.rpc.Release;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Step;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs one stream of commands, which holds one lease after another. */
public final class CommandRunner implements AutoCloseable {
    private final Node node;
    private volatile @Nullable Lease lease;

    CommandRunner(Node node) {
        this.node = node;
    }

    public Reply run(Command command) {
        return Node.reply(() -> {
            List<Step> steps = command.getStepsList();
            if (!steps.isEmpty() && steps.getFirst().hasAcquire()) {
                close();
                lease = node.acquire(steps.getFirst().getAcquire());
                steps = steps.subList(1, steps.size());
            }
            return held().run(command, steps);
        });
    }

    /** Adds rows to an input of the lease. */
    public void deliver(Input input, RowBatch rows) {
        held().inputs().add(input, rows);
    }

    private Lease held() {
        Lease current = lease;
        if (current == null || current.isReleased()) {
            throw new SqlError(SqlState.CONNECTION_FAILURE, "the transaction has no connection on this server");
        }
        return current;
    }

    /** The id of the PostgreSQL backend that is leased, or 0. */
    public int pid() {
        Lease current = lease;
        return current == null ? 0 : current.pid();
    }

    /** Interrupts the running command. Any thread may call this. */
    public void cancel() {
        Lease current = lease;
        if (current != null) {
            current.cancel();
        }
    }

    @Override
    public void close() {
        Lease current = lease;
        lease = null;
        if (current != null) {
            current.release(Release.newBuilder().setReset(true).build());
        }
    }
}
