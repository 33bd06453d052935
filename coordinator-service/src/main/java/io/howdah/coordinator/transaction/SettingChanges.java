package io.howdah.coordinator.transaction;

import io.howdah.coordinator.cluster.Server;
import io.howdah.model.Steps;
import java.util.List;
import java.util.regex.Pattern;

/** The settings that one transaction changes. They change on the catalog, and the session's copy follows. */
final class SettingChanges {
    private static final Pattern MAY_RESET = Pattern.compile("(?i)reset|default|zone");

    private final Transaction transaction;
    private final Participants participants;
    private final Savepoints savepoints;
    private final Enlistment enlistment;
    private boolean any;

    SettingChanges(Transaction transaction, Participants participants, Savepoints savepoints, Enlistment enlistment) {
        this.transaction = transaction;
        this.participants = participants;
        this.savepoints = savepoints;
        this.enlistment = enlistment;
    }

    /** Whether the catalog's settings may differ from those that the transaction began with. */
    boolean any() {
        return any;
    }

    /** Before the first query a SET must take no snapshot, so it is tried, and replayed later. */
    void set(String statement, boolean started) {
        if (started || enlistment.isBegunOnCatalog()) {
            transaction.start();
            run(statement);
        } else {
            transaction.inspect(() -> {
                run(statement);
                return true;
            });
            enlistment.catalogPreamble.add(statement);
        }
    }

    /** A RESET that was replayed has yet to give way to the session's default. */
    void afterReplay() {
        if (enlistment.catalogPreamble.stream().anyMatch(MAY_RESET.asPredicate())) {
            read();
        }
    }

    private void run(String statement) {
        transaction.execute(Server.CATALOG, statement);
        read();
    }

    void read() {
        any = true;
        SessionState session = transaction.session();
        session.update(Steps.rows(transaction.call(Server.CATALOG, List.of(session.readBack()))));
    }

    void afterPartialRollback() {
        if (any) {
            SessionState session = transaction.session();
            session.update(Steps.rows(participants.connect(Server.CATALOG).call(List.of(session.readBack()))));
        }
    }

    void onEveryWorker(String statement) {
        List<Server> begun = participants.all().stream()
                .filter(participant -> participant.begun && !participant.server.isCatalog())
                .map(participant -> participant.server)
                .toList();
        // A worker that joined later would get it outside the savepoint that should undo it.
        transaction.callAll(
                savepoints.isEmpty() ? begun : transaction.workers(), server -> List.of(Steps.execute(statement)));
        if (savepoints.isEmpty()) {
            enlistment.workerPreamble.add(statement);
        }
    }
}
