package io.howdah.coordinator.execution.cache;

import io.howdah.coordinator.execution.PreparedPlan;
import io.howdah.coordinator.execution.StalePlan;
import io.howdah.coordinator.schema.catalog.LiveCatalog;
import io.howdah.coordinator.schema.catalog.NameBinding;
import io.howdah.coordinator.schema.catalog.SchemaFacts;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.model.SqlError;
import java.time.Duration;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The plan of a shape, at one schema version.
 *
 * @param prepared its parameters are the shape's, and not those of any one statement
 * @param basis null if the plan cannot be shown to hold at another version
 */
record KeptPlan(PreparedPlan prepared, @Nullable Basis basis) {
    /** All that the plan was made from, but for its text and the session's settings. */
    record Basis(NameBinding binding, List<AskedCatalog.Question> questions, long madeAtNanos) {}

    boolean isYoungerThan(Duration age) {
        return basis != null && System.nanoTime() - basis.madeAtNanos() < age.toNanos();
    }

    /** The same plan for the version that the transaction sees, if planning anew would start from the same basis. */
    @Nullable
    KeptPlan carriedOver(Transaction transaction, LongFunction<SchemaFacts> facts) {
        if (basis == null) {
            return null;
        }
        Links links = transaction.links();
        return NeutralQuery.analysing(links, () -> {
            long version = transaction.schema().read();
            SchemaFacts known = facts.apply(version);
            LiveCatalog catalog = new LiveCatalog(transaction, known, parameter -> "NULL");
            boolean holds;
            try {
                holds = basis.binding().holds(links, known, catalog.learned())
                        && basis.questions().stream().allMatch(question -> question.holdsIn(catalog));
            } catch (SqlError e) {
                if (!PlanPreparer.isAboutText(e)) {
                    throw e;
                }
                return null;
            }
            if (transaction.schema().read() != version) {
                throw new StalePlan();
            }
            known.addAll(catalog.learned());
            return holds
                    ? new KeptPlan(
                            new PreparedPlan(prepared.plan(), version, prepared.columns(), prepared.parameters()),
                            basis)
                    : null;
        });
    }
}
