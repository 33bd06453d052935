package io.howdah.worker.monitor;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import io.howdah.model.Logs;
import io.howdah.node.lease.CommandRunner;
import io.howdah.rpc.Command;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Sql;
import io.howdah.rpc.Step;
import io.howdah.sql.lexer.Masking;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.event.Level;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** Counts and times the leases' commands, and logs those that are slow or meet a fault, under their query's id. */
@Component
public final class CommandMonitor implements MeterBinder {
    private static final Logger LOG = LoggerFactory.getLogger("howdah.commands");
    private static final int MOST_STEPS_LOGGED = 20;

    private final LongAdder commands = new LongAdder();
    private final LongAdder failures = new LongAdder();
    private final LongAdder nanos = new LongAdder();
    private final LongAdder rowsReturned = new LongAdder();
    private final LongAdder rowsShipped = new LongAdder();
    private final long slowNanos;

    CommandMonitor(@Value("${howdah.slow-query}") Duration slow) {
        slowNanos = slow.toNanos();
    }

    public Reply run(CommandRunner runner, Command command) {
        MDC.put(Logs.QUERY_ID, command.getQueryId());
        try {
            long start = System.nanoTime();
            Reply reply = runner.run(command);
            record(command, reply, System.nanoTime() - start);
            return reply;
        } finally {
            MDC.remove(Logs.QUERY_ID);
        }
    }

    private void record(Command command, Reply reply, long elapsed) {
        commands.increment();
        nanos.add(elapsed);
        rowsReturned.add(reply.getRows().getCount());
        if (reply.getShippedCount() > 0) {
            reply.getShippedMap().values().forEach(rowsShipped::add);
        }
        Level level = elapsed >= slowNanos ? Level.INFO : Level.DEBUG;
        if (reply.hasFailure()) {
            failures.increment();
            level = Logs.concernsOperator(reply.getFailure().getSqlState()) ? Level.WARN : level;
        }
        if (LOG.isEnabledForLevel(level)) {
            long millis = TimeUnit.NANOSECONDS.toMillis(elapsed);
            String outcome = reply.hasFailure() ? reply.getFailure().getSqlState() : "ok";
            String steps = command.getStepsList().stream()
                    .limit(MOST_STEPS_LOGGED)
                    .map(CommandMonitor::describe)
                    .collect(joining("; "));
            LOG.atLevel(level)
                    .addKeyValue("durationMs", millis)
                    .addKeyValue("outcome", outcome)
                    .log("{} ms, {}: {}", millis, outcome, steps);
        }
    }

    private static String describe(Step step) {
        return switch (step.getKindCase()) {
            case EXECUTE -> Masking.mask(step.getExecute());
            case QUERY -> describe(step.getQuery());
            case OPEN -> describe(step.getOpen().getSql());
            default -> Ascii.toLowerCase(step.getKindCase().name());
        };
    }

    private static String describe(Sql sql) {
        return Masking.mask(sql.getPartsList().stream()
                .map(part -> part.hasInput() ? "(input)" : part.getText())
                .collect(joining()));
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        FunctionTimer.builder(
                        "howdah.command.duration",
                        this,
                        monitor -> monitor.commands.sum(),
                        monitor -> monitor.nanos.doubleValue(),
                        TimeUnit.NANOSECONDS)
                .register(registry);
        counter("howdah.command.failures", failures).register(registry);
        counter("howdah.rows.sent", rowsReturned).tag("to", "coordinator").register(registry);
        counter("howdah.rows.sent", rowsShipped).tag("to", "workers").register(registry);
    }

    private static FunctionCounter.Builder<LongAdder> counter(String name, LongAdder count) {
        return FunctionCounter.builder(name, count, LongAdder::doubleValue);
    }
}
