package io.howdah.coordinator.frontend.rest;

import static java.util.Objects.requireNonNull;

import io.howdah.coordinator.frontend.rest.format.BodyWriter;
import io.howdah.coordinator.frontend.rest.format.Encoder;
import io.howdah.coordinator.frontend.rest.format.StatementOutcome;
import io.howdah.coordinator.frontend.rest.http.ClientConnection;
import io.howdah.coordinator.frontend.rest.http.Problems;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.result.ResultSink;
import io.howdah.model.RowBatch;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends one result as its rows come. The client's pace is the statement's. */
final class StreamedResult implements ResultSink {
    /** A first batch this small is most likely all there is, so it waits to go out with the end. */
    private static final int SMALL_BYTES = 8 * 1024;

    private final ChunkedBody body;
    private final ClientConnection connection;
    private final BodyWriter out;
    private final Encoder encoder;
    private boolean hasRows;
    private @Nullable Summary summary;

    StreamedResult(ChunkedBody body, ClientConnection connection, Function<BodyWriter, Encoder> format) {
        this.body = body;
        this.connection = connection;
        this.out = new BodyWriter(body);
        this.encoder = format.apply(out);
    }

    /** Throws the statement's error only if nothing has been sent. Success is said only once it has returned. */
    void send(Consumer<ResultSink> statement) {
        try {
            statement.accept(this);
            encoder.end(requireNonNull(summary));
        } catch (RuntimeException e) {
            if (!body.hasBegun()) {
                throw e;
            }
            if (body.isBroken() || !encoder.fail(Problems.json(Problems.describe(e)))) {
                connection.abort();
                return;
            }
        } catch (Error e) {
            // The encoder may have stopped anywhere, and what has gone out must not look whole.
            if (body.hasBegun()) {
                connection.abort();
            }
            throw e;
        }
        out.drain();
    }

    void report(List<StatementOutcome> outcomes) {
        encoder.report(outcomes);
    }

    @Override
    public void columns(List<ResultColumn> columns) {
        encoder.columns(columns);
    }

    @Override
    public void rows(RowBatch rows) {
        encoder.rows(rows);
        if (hasRows || body.hasBegun() || out.size() > SMALL_BYTES) {
            out.drain();
            body.flush();
        }
        hasRows = true;
    }

    @Override
    public void end(Summary summary) {
        this.summary = summary;
    }
}
