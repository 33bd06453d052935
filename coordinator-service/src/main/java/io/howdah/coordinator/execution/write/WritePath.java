package io.howdah.coordinator.execution.write;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.routine.CustomSettings;
import io.howdah.coordinator.routine.WorkerSettings;
import io.howdah.coordinator.schema.ddl.CodeWatch;
import io.howdah.coordinator.schema.placement.UnloggedTables;
import io.howdah.coordinator.schema.reference.ReferenceChanges;
import io.howdah.coordinator.schema.reference.ReferringKeys;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.coordinator.transaction.link.ServerEffects.Code;
import io.howdah.model.Footprint;
import io.howdah.model.SqlError;
import io.howdah.planner.plan.Plan;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * What comes before and after every statement that is planned, and every load. Its plan says what it may do. This tells
 * the transaction, and then follows up on reference tables, settings and the users' code. {@link StatementLocks} takes the locks.
 */
@Component
public final class WritePath {
    private static final Pattern CUSTOM_SETTING = Pattern.compile("[\\p{L}_][\\w$]*([.][\\p{L}_][\\w$]*)+");

    private final ReferenceChanges references;
    private final CodeWatch userCode;
    private final CustomSettings settings;
    private final WorkerSettings workerSettings;

    /**
     * @param afterRows may run after any batch, since a cursor may never be read to its end
     * @param isIdle whether neither has anything to do, unless code runs on a worker
     */
    public record FollowUp(Runnable afterRows, Runnable afterStatement, boolean isIdle) {
        public void finish() {
            afterRows.run();
            afterStatement.run();
        }

        FollowUp andThen(Runnable more) {
            return new FollowUp(
                    afterRows,
                    () -> {
                        afterStatement.run();
                        more.run();
                    },
                    false);
        }

        public FollowUp hidingValues() {
            return new FollowUp(() -> hidingValues(afterRows), () -> hidingValues(afterStatement), isIdle);
        }

        private static void hidingValues(Runnable work) {
            try {
                work.run();
            } catch (SqlError e) {
                throw e.withoutValues();
            }
        }

        public FollowUp after(Runnable check) {
            return new FollowUp(
                    afterRows,
                    () -> {
                        check.run();
                        afterStatement.run();
                    },
                    false);
        }
    }

    WritePath(ReferenceChanges references, CodeWatch userCode, CustomSettings settings, WorkerSettings workerSettings) {
        this.references = references;
        this.userCode = userCode;
        this.settings = settings;
        this.workerSettings = workerSettings;
    }

    /** @param values those of the statement's parameters */
    public FollowUp begin(PlanRun run, Plan plan, Tokens statement, List<@Nullable String> values) {
        if (plan.effects().triggers() == Plan.Triggers.NATIVE) {
            return beginOwn(run, plan, statement, values);
        }
        run.transaction().becomeCompound();
        TriggerQueue.Source source =
                TriggerQueue.Source.of(run.transaction().links().session());
        if (plan.effects().triggers() == Plan.Triggers.JOINED) {
            run.tally().fires(source.acting());
            return beginOwn(run, plan, statement, values).andThen(() -> {});
        }
        TriggerQueue queue = source.open();
        run.tally().fires(queue);
        return beginOwn(run, plan, statement, values)
                .andThen(() -> run.calling(() -> {
                    queue.finish();
                    return queue;
                }));
    }

    private FollowUp beginOwn(PlanRun run, Plan plan, Tokens statement, List<@Nullable String> values) {
        Transaction transaction = run.transaction();
        Links links = transaction.links();
        Plan.Effects effects = plan.effects();
        WorkerSettings.noteComputedNames(transaction.links(), statement);
        if (plan.needsWorkers()) {
            workerSettings.requireAllKnown(transaction);
        }
        settings.catchUp(transaction, run.schemaVersion());
        links.declare(
                Server.CATALOG,
                new ServerEffects(
                        false,
                        effects.writesCatalog() ? Footprint.EVERYTHING : null,
                        effects.usesSequences() || effects.runsUserCode() ? Code.ANY : Code.NONE));
        if (!effects.command().isEmpty()) {
            links.characteristics().requireWritable(effects.command());
        }
        UnloggedTables.requireWhole(
                transaction.links(), effects.unlogged(), !effects.command().isEmpty() || effects.writesReference());

        // The workers check foreign keys on their own copies of a reference table, so FOR UPDATE must lock those too.
        Runnable lockCopies = () -> effects.lockedReferences()
                .forEach((table, nowait) -> ReferringKeys.lockHeld(transaction, table, nowait));
        if (!effects.runsUserCode()) {
            return new FollowUp(
                    lockCopies,
                    () -> {
                        if (effects.writesReference()) {
                            references.apply(transaction);
                        }
                        workerSettings.bringBack(transaction);
                    },
                    !effects.writesReference() && effects.lockedReferences().isEmpty());
        }
        links.session().noteUserCode();
        links.session().watch(settingNames(statement, values));
        CodeWatch.Watch watch = userCode.watch(transaction);
        String code = effects.writesReference() && !effects.firesTriggers() ? "" : statement.sql();
        return new FollowUp(
                () -> {
                    lockCopies.run();
                    watch.finish(code);
                },
                () -> workerSettings.bringBack(transaction),
                false);
    }

    /** The strings that the statement might give to set_config() as the name of a custom setting. */
    private static List<String> settingNames(Tokens tokens, List<@Nullable String> values) {
        if (!tokens.contains("set_config")) {
            return List.of();
        }
        Stream<String> literals = IntStream.range(0, tokens.size())
                .filter(i -> tokens.kind(i) == TokenKind.STRING)
                .mapToObj(tokens::string);
        return Stream.concat(literals, values.stream().flatMap(Stream::ofNullable))
                .filter(text ->
                        text.length() < 200 && CUSTOM_SETTING.matcher(text).matches())
                .map(name -> name.toLowerCase(Locale.ROOT))
                .toList();
    }
}
