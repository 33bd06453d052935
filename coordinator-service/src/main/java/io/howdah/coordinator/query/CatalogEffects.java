package io.howdah.coordinator.query;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.plan.Plan;
import io.howdah.coordinator.reference.ReferenceChanges;
import io.howdah.coordinator.reference.Referrers;
import io.howdah.coordinator.result.QueryStats;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.routine.CustomSettings;
import io.howdah.coordinator.routine.WorkerSettings;
import io.howdah.coordinator.schema.UserCode;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.RowBatch;
import io.howdah.rpc.Parameter;
import io.howdah.sql.TokenKind;
import io.howdah.sql.Tokens;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Follows up what a statement may do on the catalog: to reference tables, to settings, and to its connection. */
@Component
final class CatalogEffects {
    private final ReferenceChanges referenceChanges;
    private final UserCode userCode;
    private final CustomSettings settings;
    private final WorkerSettings workerSettings;

    CatalogEffects(
            ReferenceChanges referenceChanges,
            UserCode userCode,
            CustomSettings settings,
            WorkerSettings workerSettings) {
        this.workerSettings = workerSettings;
        this.settings = settings;
        this.referenceChanges = referenceChanges;
        this.userCode = userCode;
    }

    Result around(QueryEngine.Bound bound, Tokens tokens, Supplier<Result> statement) {
        Transaction transaction = bound.run().transaction();
        WorkerSettings.noteComputedNames(transaction, tokens);
        if (!(bound.prepared().plan().body() instanceof Plan.OnCatalog)) {
            workerSettings.requireAllKnown(transaction);
        }
        Result result = onCatalog(bound, tokens, statement);
        // A change to a reference table may cascade to rows with triggers.
        return transaction.hasRunCodeOnWorkers()
                        || bound.prepared().plan().effects().writesCatalog()
                ? new Followed(result, () -> workerSettings.bringBack(transaction), false)
                : result;
    }

    private Result onCatalog(QueryEngine.Bound bound, Tokens tokens, Supplier<Result> statement) {
        Transaction transaction = bound.run().transaction();
        Plan.Effects effects = bound.prepared().plan().effects();
        settings.catchUp(transaction, bound.run().schemaVersion());
        if (effects.writesCatalog()) {
            transaction.wrote(Server.CATALOG);
        }
        if (effects.usesSequences() || effects.runsUserCode()) {
            transaction.ranUserCode(Server.CATALOG);
        }
        if (effects.runsUserCode()) {
            transaction.session().watch(settingNames(tokens, bound.text().getParametersList()));
            var watch = userCode.watch(transaction);
            String code = effects.writesReference() && !effects.firesTriggers() ? "" : tokens.sql();
            return new Followed(
                    locking(bound, statement.get()),
                    () -> watch.finish(code),
                    bound.run().interleaved());
        }
        Result result = locking(bound, statement.get());
        return effects.writesReference()
                ? new Followed(result, () -> referenceChanges.apply(transaction), false)
                : result;
    }

    /** The workers check foreign keys on their own copies of a reference table, so FOR UPDATE must lock those too. */
    private static Result locking(QueryEngine.Bound bound, Result result) {
        Map<Long, Boolean> locked = bound.prepared().plan().effects().lockedReferences();
        Runnable lockCopies = () ->
                locked.forEach((table, nowait) -> Referrers.lockHeld(bound.run().transaction(), table, nowait));
        return locked.isEmpty()
                ? result
                : new Followed(result, lockCopies, bound.run().interleaved());
    }

    /** The strings that the statement might give to set_config() as the name of a custom setting. */
    private static List<String> settingNames(Tokens tokens, List<Parameter> parameters) {
        if (!tokens.contains("set_config")) {
            return List.of();
        }
        Stream<String> literals = IntStream.range(0, tokens.size())
                .filter(i -> tokens.kind(i) == TokenKind.STRING)
                .mapToObj(tokens::string);
        return Stream.concat(literals, parameters.stream().map(Parameter::getText))
                .filter(text -> text.length() < 200 && text.matches("[\\p{L}_][\\w$]*([.][\\p{L}_][\\w$]*)+"))
                .map(name -> name.toLowerCase(Locale.ROOT))
                .toList();
    }

    /** A result with work to do after its last row or, for a cursor that may never be read that far, after each batch. */
    private static final class Followed implements Result {
        private final Result result;
        private final Runnable followUp;
        private final boolean eachBatch;
        private boolean ended;

        Followed(Result result, Runnable followUp, boolean eachBatch) {
            this.result = result;
            this.followUp = followUp;
            this.eachBatch = eachBatch;
        }

        @Override
        public @Nullable RowBatch next() {
            RowBatch batch = result.next();
            if (!ended && (batch == null || eachBatch)) {
                ended = batch == null;
                followUp.run();
            }
            return batch;
        }

        @Override
        public List<ResultColumn> columns() {
            return result.columns();
        }

        @Override
        public long rowCount() {
            return result.rowCount();
        }

        @Override
        public QueryStats stats() {
            return result.stats();
        }

        @Override
        public boolean wrote() {
            return result.wrote();
        }

        @Override
        public void close() {
            result.close();
        }
    }
}
