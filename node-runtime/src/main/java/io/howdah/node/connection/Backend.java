package io.howdah.node.connection;

import static org.postgresql.core.QueryExecutor.QUERY_DESCRIBE_ONLY;
import static org.postgresql.core.QueryExecutor.QUERY_FORWARD_CURSOR;
import static org.postgresql.core.QueryExecutor.QUERY_NO_BINARY_TRANSFER;
import static org.postgresql.core.QueryExecutor.QUERY_ONESHOT;
import static org.postgresql.core.QueryExecutor.QUERY_SUPPRESS_BEGIN;

import com.google.protobuf.ByteString;
import io.howdah.model.Row;
import io.howdah.model.Steps;
import io.howdah.node.lease.CopiedRows;
import io.howdah.rpc.Notice;
import io.howdah.rpc.Parameter;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Rows;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import org.postgresql.copy.CopyIn;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.NativeQuery;
import org.postgresql.core.ParameterList;
import org.postgresql.core.Query;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.ResultCursor;
import org.postgresql.core.SqlCommand;
import org.postgresql.core.TransactionState;
import org.postgresql.util.HostSpec;

/**
 * A borrowed connection. It goes beneath JDBC, which would rewrite {@code ?} and braces in users' SQL, cannot bind
 * {@code $1}, and reports notices only when a statement has ended.
 */
public final class Backend implements AutoCloseable {
    private static final int FLAGS = QUERY_SUPPRESS_BEGIN | QUERY_NO_BINARY_TRANSFER;
    private static final int PREPARED_STATEMENTS = 256;

    private final ConnectionPool pool;
    private final Connection pooled;
    private final BaseConnection connection;
    private final QueryExecutor executor;
    private final Memory memory;

    /** What a connection keeps between borrowers. */
    static final class Memory {
        final SequencedMap<String, Query> prepared = new LinkedHashMap<>(16, 0.75f, true);
        final Set<String> customSettings = new HashSet<>();
        final RowIntake intake;
        final Notices notices = new Notices();
        Map<String, String> settings = Map.of();

        Memory(BaseConnection connection) {
            intake = RowIntake.of(connection);
        }
    }

    /** A statement with its parameters. */
    public record Call(String sql, List<Parameter> parameters, boolean prepare) {}

    Backend(ConnectionPool pool, Connection pooled, BaseConnection connection, Memory memory) {
        this.pool = pool;
        this.pooled = pooled;
        this.connection = connection;
        this.executor = connection.getQueryExecutor();
        this.memory = memory;
    }

    public Reply execute(String... statements) {
        return execute(Arrays.asList(statements));
    }

    /** Runs the statements in one round trip, and returns the last rows that any of them gave. */
    public Reply execute(List<String> statements) {
        return execute(statements, new Results()).reply();
    }

    public Results execute(List<String> statements, Results results) {
        Query query = executor.wrap(
                statements.stream().map(sql -> nativeQuery(sql, 0)).toList());
        results.receive(
                memory,
                () -> executor.execute(query, query.createParameterList(), results, 0, 0, FLAGS | QUERY_ONESHOT));
        return results;
    }

    public List<Row> rows(String sql, String... parameters) {
        Call call =
                new Call(sql, Arrays.stream(parameters).map(Steps::parameter).toList(), true);
        return Steps.rows(run(call, 0, new Results()).reply());
    }

    /** Fetches at most {@code fetchSize} rows, or all if it is 0. */
    public Results run(Call call, int fetchSize, Results results) {
        return run(call, 0, fetchSize, results);
    }

    /** Returns just the rows or, if there are more than so many or than one batch, an empty reply that is not done. */
    public Reply readAtMost(Call call, int rows) {
        Results found = run(call, rows + 1, 0, new Results(ArrivedRows.Limit.EACH_ROW));
        Rows first = found.reply().getRows();
        if (found.hasMore() || found.count() > rows) {
            found.close();
            return Reply.getDefaultInstance();
        }
        return Reply.newBuilder().setRows(first).setDone(true).build();
    }

    private Results run(Call call, int mostRows, int fetchSize, Results results) {
        Query query = call.prepare()
                ? prepared(call)
                : query(call.sql(), call.parameters().size());
        int flags = FLAGS | (call.prepare() ? 0 : QUERY_ONESHOT) | (fetchSize > 0 ? QUERY_FORWARD_CURSOR : 0);
        results.receive(memory, () -> {
            ParameterList values = query.createParameterList();
            int index = 1;
            for (Parameter parameter : call.parameters()) {
                if (parameter.hasText()) {
                    values.setStringParameter(index++, parameter.getText(), parameter.getType());
                } else if (parameter.hasData() && parameter.getType() != 0) {
                    values.setBinaryParameter(index++, parameter.getData().toByteArray(), parameter.getType());
                } else if (parameter.hasData()) {
                    values.setBytea(
                            index++,
                            parameter.getData().newInput(),
                            parameter.getData().size());
                } else {
                    values.setNull(index++, parameter.getType());
                }
            }
            executor.execute(query, values, results, mostRows, fetchSize, flags);
        });
        return results;
    }

    public Results fetch(ResultCursor portal, int fetchSize, Results results) {
        results.receive(memory, () -> executor.fetch(portal, results, fetchSize, false));
        return results;
    }

    public Reply describe(String sql, List<Integer> parameterTypes) {
        Query query = query(sql, parameterTypes.size());
        ParameterList values = query.createParameterList();
        Results results = new Results();
        results.receive(memory, () -> {
            for (int i = 0; i < parameterTypes.size(); i++) {
                values.setNull(i + 1, parameterTypes.get(i));
            }
            executor.execute(query, values, results, 0, 0, FLAGS | QUERY_ONESHOT | QUERY_DESCRIBE_ONLY);
        });
        return results.reply().toBuilder()
                .addAllParameterTypes(
                        Arrays.stream(values.getTypeOIDs()).boxed().toList())
                .build();
    }

    public CopiedRows copyOut(String sql, ArrivedRows.Limit limit) {
        forgetNotices();
        return inCopy(() -> new CopiedRows(connection, memory.intake, sql, limit));
    }

    public CopyIn copyIn(String sql) {
        forgetNotices();
        return inCopy(() -> connection.getCopyAPI().copyIn(sql));
    }

    /** The driver takes only arrays, so large rows go a part at a time. */
    public static void write(CopyIn copy, ByteString data) {
        byte[] part = new byte[Math.min(data.size(), 64 * 1024)];
        for (int at = 0; at < data.size(); at += part.length) {
            int length = Math.min(part.length, data.size() - at);
            data.substring(at, at + length).copyTo(part, 0);
            PostgresErrors.run(() -> copy.writeToCopy(part, 0, length));
        }
    }

    /** Takes a step of a COPY. The driver keeps its notices on the connection, and one may be a guard's refusal. */
    public <T> T inCopy(PostgresErrors.Call<T> step) {
        T result;
        try {
            result = step.call();
        } catch (SQLException e) {
            throw PostgresErrors.translate(
                    PostgresErrors.refusalIn(executor.getWarnings()).orElse(e));
        }
        SQLWarning said = executor.getWarnings();
        memory.notices.add(said);
        PostgresErrors.refusalIn(said).ifPresent(refusal -> {
            throw PostgresErrors.translate(refusal);
        });
        return result;
    }

    /** Those since the last call. */
    public List<Notice> takeNotices() {
        return memory.notices.take();
    }

    /** A COPY that was given up may have left some. */
    private void forgetNotices() {
        PostgresErrors.run(connection::clearWarnings);
    }

    /** Interrupts the running statement. Any thread may call this. */
    public void cancel() {
        PostgresErrors.run(connection::cancelQuery);
    }

    HostSpec host() {
        return executor.getHostSpec();
    }

    public int pid() {
        return executor.getBackendPID();
    }

    public TransactionState state() {
        return executor.getTransactionState();
    }

    public boolean isBroken() {
        return executor.isClosed();
    }

    Memory memory() {
        return memory;
    }

    private Query prepared(Call call) {
        Query query = memory.prepared.computeIfAbsent(
                call.sql(), sql -> query(sql, call.parameters().size()));
        if (memory.prepared.size() > PREPARED_STATEMENTS) {
            memory.prepared.pollFirstEntry().getValue().close();
        }
        return query;
    }

    private Query query(String sql, int parameters) {
        return executor.wrap(List.of(nativeQuery(sql, parameters)));
    }

    private static NativeQuery nativeQuery(String sql, int parameters) {
        return new NativeQuery(sql, new int[parameters], false, SqlCommand.BLANK);
    }

    /** Ends the connection, and with it whatever it holds. */
    public void discard() {
        if (isBroken()) {
            pool.evictAll();
        }
        executor.abort();
        pool.evict(pooled);
    }

    /** Returns the connection to its pool, unless it is broken or was left in a transaction. */
    @Override
    public void close() {
        if (isBroken() || state() != TransactionState.IDLE) {
            discard();
        } else {
            PostgresErrors.run(pooled::close);
        }
    }
}
