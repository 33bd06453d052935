package io.howdah.node.connection;

import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.Steps;
import io.howdah.rpc.Notice;
import io.howdah.rpc.Parameter;
import io.howdah.rpc.Reply;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.util.HostSpec;

/** A connection to PostgreSQL. One thread at a time uses it. These methods wait for their answers; its {@link Pipeline} need not. */
public final class Backend implements AutoCloseable {
    /** Those that the session has set, as opposed to a transaction. */
    Map<String, String> settings = Map.of();

    final Set<String> customSettings = new HashSet<>();
    final long openedAt = System.nanoTime();
    long idleSince;
    Account account = Account.OWN;

    private final Line line;
    private final Notices notices = new Notices();
    private final Pipeline pipeline;
    private final Consumer<Backend> home;
    private int portals;

    /** @param home takes it when it is closed, whether or not it is broken */
    public Backend(BaseConnection login, Consumer<Backend> home) {
        try {
            this.line = new Line(login);
        } catch (IOException e) {
            login.getQueryExecutor().abort();
            throw PostgresErrors.lost(e);
        }
        this.pipeline = new Pipeline(line, notices);
        this.home = home;
    }

    public Pipeline pipeline() {
        return pipeline;
    }

    public Reply execute(String... statements) {
        return execute(Arrays.asList(statements));
    }

    /** Runs the statements in one round trip, and returns the last rows that any of them gave. */
    public Reply execute(List<String> statements) {
        Results results = new Results();
        statements.forEach(sql -> pipeline.send(Call.once(sql), results));
        pipeline.await();
        return results.reply();
    }

    public List<Row> rows(String sql, String... parameters) {
        return Steps.rows(run(Call.prepared(sql, parameters)));
    }

    public Reply run(Call call) {
        Results results = pipeline.send(call, new Results());
        pipeline.await();
        return results.reply();
    }

    public Reply describe(String sql, List<Integer> parameterTypes) {
        List<Parameter> parameters = parameterTypes.stream()
                .map(type -> Parameter.newBuilder().setType(type).build())
                .toList();
        Results results = new Results();
        pipeline.describe(new Call(sql, parameters, false, 0), results);
        pipeline.await();
        return results.reply();
    }

    public CopyIn copyIn(String sql) {
        return new CopyIn(line, pipeline, sql);
    }

    /** A name that no portal has. */
    public String newPortal() {
        return "howdah_p" + ++portals;
    }

    /** With null, they are kept for {@link #takeNotices}. */
    public void sendNoticesTo(@Nullable Consumer<Notice> listener) {
        notices.listener = listener;
    }

    /** Those since the last call. */
    public List<Notice> takeNotices() {
        return notices.take();
    }

    /** Whether it is logged in as one of the users' roles, who are not trusted as the tokens are. */
    public boolean hasOwnRole() {
        return !account.equals(Account.OWN);
    }

    /** Interrupts the running statement. Any thread may call this. */
    public void cancel() {
        line.cancel();
    }

    HostSpec host() {
        return line.host();
    }

    public int pid() {
        return line.pid();
    }

    public Pipeline.State state() {
        return pipeline.state();
    }

    public boolean isBroken() {
        return line.isClosed();
    }

    /** Whether it is outside a transaction, and PostgreSQL has answered all that it was sent. */
    boolean settle() {
        try {
            pipeline.await();
            return !isBroken() && state() == Pipeline.State.IDLE;
        } catch (SqlError e) {
            return false;
        }
    }

    /** Ends the connection, and with it whatever it holds. Any thread may call this. */
    public void hangUp() {
        line.close();
    }

    public void discard() {
        hangUp();
        close();
    }

    /** Gives it back. One that was left in a transaction is ended. */
    @Override
    public void close() {
        if (state() != Pipeline.State.IDLE) {
            hangUp();
        }
        home.accept(this);
    }
}
