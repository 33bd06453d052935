package io.howdah.coordinator.frontend.rest.forward;

import io.howdah.coordinator.cluster.monitor.Gathered;
import io.howdah.coordinator.cluster.monitor.KeyUsage;
import io.howdah.coordinator.cluster.monitor.StatementTotals;
import io.howdah.coordinator.cluster.monitor.StatementUsage;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.RemoteUsage;
import org.springframework.stereotype.Component;

/** Asks each other coordinator's {@link UsagePartController}. */
@Component
final class UsageClient implements RemoteUsage {
    private final OtherCoordinators others;
    private final Vouching vouching;

    UsageClient(OtherCoordinators others, Vouching vouching) {
        this.others = others;
        this.vouching = vouching;
    }

    @Override
    public Gathered<StatementUsage> statements(Caller caller) {
        return ask("GET", UsagePartController.STATEMENTS, caller, StatementUsage.class);
    }

    @Override
    public Gathered<KeyUsage> keys() {
        return ask("GET", UsagePartController.TENANTS, Caller.ADMIN, KeyUsage.class);
    }

    @Override
    public Gathered<StatementTotals> totals() {
        return ask("GET", UsagePartController.TOTALS, Caller.QUERY, StatementTotals.class);
    }

    @Override
    public int forgetStatements() {
        return ask("DELETE", UsagePartController.STATEMENTS, Caller.ADMIN, Object.class)
                .missingCoordinators();
    }

    @Override
    public int forgetKeys() {
        return ask("DELETE", UsagePartController.TENANTS, Caller.ADMIN, Object.class)
                .missingCoordinators();
    }

    private <T> Gathered<T> ask(String method, String path, Caller caller, Class<T> type) {
        return others.gather(address -> vouching.request(method, address, path, caller), type);
    }
}
