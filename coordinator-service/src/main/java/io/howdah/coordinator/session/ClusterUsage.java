package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.membership.Cluster;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.monitor.Activity;
import io.howdah.coordinator.cluster.monitor.Gathered;
import io.howdah.coordinator.cluster.monitor.KeyUsage;
import io.howdah.coordinator.cluster.monitor.StatementMonitor;
import io.howdah.coordinator.cluster.monitor.StatementTotals;
import io.howdah.coordinator.cluster.monitor.StatementUsage;
import io.howdah.coordinator.cluster.monitor.TenantKey;
import io.howdah.coordinator.cluster.monitor.UsageLedger;
import io.howdah.coordinator.result.ServerNotice;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.ColocationGroup;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.tree.Fact;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Sums what all coordinators have counted, for those who may see it. */
@Component
public final class ClusterUsage {
    private static final String GROUPS = """
            SELECT g.id, g.key_type, g.owners || g.isolated_owners, g.isolated, ARRAY(
                SELECT format('%I.%I', nspname, relname)
                FROM howdah.placement p LEFT JOIN howdah.placed_view v ON v.storage = p.relation
                JOIN pg_class c ON c.oid = coalesce(v.view, p.relation) JOIN pg_namespace n ON n.oid = relnamespace
                WHERE p.colocation_group = g.id AND n.oid <> ALL (howdah.own_schemas()) ORDER BY 1)
            FROM howdah.colocation_group g
            """;

    private final UsageLedger ledger;
    private final StatementMonitor monitor;
    private final RemoteUsage remote;
    private final Cluster cluster;

    private record StoredGroup(String id, String keyType, String owners, String isolated, List<String> tables) {}

    private record KeyHome(ColocationGroup group, List<String> tables) {}

    ClusterUsage(UsageLedger ledger, StatementMonitor monitor, RemoteUsage remote, Cluster cluster) {
        this.ledger = ledger;
        this.monitor = monitor;
        this.remote = remote;
        this.cluster = cluster;
    }

    /** Gives a session the rows of the views in {@code R__usage.sql}. */
    void offerTo(SessionState session, Caller caller) {
        Activity activity = session.activity();
        activity.lists(Fact.Of.STATEMENTS, () -> orWarn(statements(caller), activity));
        activity.lists(Fact.Of.TENANTS, () -> {
            if (!session.isAdmin()) {
                throw new SqlError(SqlState.INSUFFICIENT_PRIVILEGE, "permission denied for view stat_tenants")
                        .withDetail("Its keys are values from the tables, so only the admin token may read it.");
            }
            return orWarn(tenants(), activity);
        });
    }

    /** This coordinator's part. */
    public List<StatementUsage> ownStatements(Caller caller) {
        return ledger.statements(caller::covers);
    }

    /** Those that took the most time come first. */
    public Gathered<StatementUsage> statements(Caller caller) {
        Gathered<StatementUsage> others = remote.statements(caller);
        return new Gathered<>(
                summed(ownStatements(caller), others, each -> List.of(each.id(), each.role()), StatementUsage::plus)
                        .sorted(Comparator.comparingDouble(each -> -each.usage().totalMs()))
                        .toList(),
                others.missingCoordinators());
    }

    /** The same for keys, which are for the admin alone. */
    public Gathered<TenantUsage> tenants() {
        Gathered<KeyUsage> others = remote.keys();
        Map<Integer, KeyHome> homes = Row.as(StoredGroup.class, cluster.lookUp(GROUPS)).stream()
                .map(row ->
                        new KeyHome(Tables.group(row.id(), row.keyType(), row.owners(), row.isolated()), row.tables()))
                .collect(Collectors.toMap(home -> home.group().id(), home -> home));
        return new Gathered<>(
                summed(ledger.keys(), others, each -> each.key().id(), KeyUsage::plus)
                        .map(each -> placed(each, homes.get(each.key().group())))
                        .sorted(Comparator.comparingDouble(each -> -each.usage().totalMs()))
                        .toList(),
                others.missingCoordinators());
    }

    /** One for each coordinator. */
    public Gathered<StatementTotals> totals() {
        Gathered<StatementTotals> others = remote.totals();
        return new Gathered<>(
                Stream.concat(Stream.of(monitor.totals()), others.items().stream())
                        .toList(),
                others.missingCoordinators());
    }

    public void forgetStatements() {
        ledger.forgetStatements();
        requireAll(remote.forgetStatements());
    }

    public void forgetTenants() {
        ledger.forgetKeys();
        requireAll(remote.forgetKeys());
    }

    private TenantUsage placed(KeyUsage counted, @Nullable KeyHome home) {
        TenantKey key = counted.key();
        return new TenantUsage(
                key.group(),
                key.value(),
                home == null
                        ? null
                        : cluster.name(new Server(home.group().shards().ownerOf(key.hash()))),
                home == null ? List.of() : home.tables(),
                counted.usage());
    }

    private static <T> Stream<T> summed(
            List<T> own, Gathered<T> others, Function<T, Object> subject, BinaryOperator<T> plus) {
        return Stream.concat(own.stream(), others.items().stream())
                .collect(Collectors.toMap(subject, each -> each, plus))
                .values()
                .stream();
    }

    private static List<?> orWarn(Gathered<?> gathered, Activity activity) {
        if (gathered.missingCoordinators() > 0) {
            SqlError warning = new SqlError("01000", "the statistics are incomplete")
                    .withDetail(silent(gathered.missingCoordinators()));
            activity.notice(new ServerNotice("WARNING", warning.fields()));
        }
        return gathered.items();
    }

    private static void requireAll(int missing) {
        if (missing > 0) {
            throw new SqlError(SqlState.CONNECTION_FAILURE, "the statistics were reset only in part")
                    .withDetail(silent(missing))
                    .withHint("Try again.");
        }
    }

    private static String silent(int coordinators) {
        return coordinators + " of the coordinators did not answer.";
    }
}
