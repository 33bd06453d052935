package io.howdah.coordinator.transaction;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.transaction.Characteristics.Isolation;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.rpc.Settings;
import io.howdah.rpc.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Begins a transaction on each server when it first has work there, with the modes and settings that it has so far. */
final class Enlistment {
    private static final String READ_ONLY_SAVEPOINT = "howdah_read_only";
    private static final String INSPECTION_SAVEPOINT = "howdah_inspect";

    /** SET statements that came before the transaction began on the catalog. */
    final List<String> catalogPreamble = new ArrayList<>();
    /** Statements that each worker must run before its first work. */
    final List<String> workerPreamble = new ArrayList<>();

    /** Whether this is a lone statement that changes nothing on the workers, and so keeps one snapshot on each. */
    boolean readsOnlyOnWorkers;

    private final SessionState session;
    private final Participants participants;
    private final Savepoints savepoints;
    private Characteristics characteristics;
    private boolean catalogGuarded;
    private boolean inspectingCatalog;

    Enlistment(SessionState session, Participants participants, Savepoints savepoints) {
        this.session = session;
        this.participants = participants;
        this.savepoints = savepoints;
        this.characteristics = Characteristics.defaults(session.settings());
    }

    Characteristics characteristics() {
        return characteristics;
    }

    void setCharacteristics(Characteristics wanted, boolean started) {
        boolean fixed = started || isBegunOnCatalog();
        if (fixed && wanted.isolation() != characteristics.isolation()) {
            throw new SqlError(
                    SqlState.ACTIVE_SQL_TRANSACTION, "SET TRANSACTION ISOLATION LEVEL must be called before any query");
        }
        if (fixed && characteristics.readOnly() && !wanted.readOnly()) {
            throw new SqlError(
                    SqlState.ACTIVE_SQL_TRANSACTION, "transaction read-write mode must be set before any query");
        }
        if (wanted.readOnly() && !characteristics.readOnly() && !savepoints.isEmpty()) {
            throw SqlError.unsupported(
                    "a transaction cannot become read-only after a savepoint", "Start it with BEGIN READ ONLY.");
        }
        characteristics = wanted;
    }

    /** What follows is Howdah's own work, even in a transaction that has made itself read-only. */
    void allowWrites() {
        characteristics = new Characteristics(characteristics.isolation(), false);
    }

    boolean isBegunOnCatalog() {
        Participant catalog = participants.find(Server.CATALOG);
        return catalog != null && catalog.begun;
    }

    /** Begins on the server if need be, and brings it up to date. */
    Participant join(Server server) {
        Participant participant = participants.connect(server);
        if (!participant.begun) {
            begin(participant);
        }
        savepoints.catchUp(participant);
        if (!server.isCatalog() && !session.workerSettings().equals(participant.settings)) {
            participant.settings = session.workerSettings();
            participant.queue(Step.newBuilder()
                    .setConfigure(Settings.newBuilder().putAllValues(session.workerSettings()))
                    .build());
        }
        if (server.isCatalog() && characteristics.readOnly() && !inspectingCatalog && !catalogGuarded) {
            // Planning creates a procedure, so on the catalog only each statement is read-only.
            catalogGuarded = true;
            participant.queue("SAVEPOINT " + READ_ONLY_SAVEPOINT);
            participant.queue("SET TRANSACTION READ ONLY");
        }
        return participant;
    }

    private void begin(Participant participant) {
        boolean catalog = participant.server.isCatalog();
        Isolation isolation = characteristics.isolation();
        if (!catalog && readsOnlyOnWorkers && !isolation.keepsSnapshot()) {
            isolation = Isolation.REPEATABLE_READ;
        }
        participant.begun = true;
        participant.keepsSnapshot = isolation.keepsSnapshot();
        participant.queue(new Characteristics(isolation, !catalog && characteristics.readOnly()).begin());
        (catalog ? catalogPreamble : workerPreamble).forEach(participant::queue);
    }

    /** Runs work on a server and undoes it. A failure in it leaves the transaction as it was. */
    <T> T inspect(Server server, Supplier<T> work) {
        boolean outer = inspectingCatalog;
        if (server.isCatalog()) {
            inspectingCatalog = true;
        }
        try {
            Participant participant = participants.connect(server);
            return participant.begun ? inSavepoint(participant, work) : beforeBeginning(participant, work);
        } finally {
            if (server.isCatalog()) {
                inspectingCatalog = outer;
            }
        }
    }

    private <T> T inSavepoint(Participant participant, Supplier<T> work) {
        join(participant.server).queue("SAVEPOINT " + INSPECTION_SAVEPOINT);
        try {
            return work.get();
        } finally {
            participant.dropQueuedAfter(INSPECTION_SAVEPOINT);
            participant.call(List.of(
                    Steps.execute("ROLLBACK TO " + INSPECTION_SAVEPOINT),
                    Steps.execute("RELEASE " + INSPECTION_SAVEPOINT)));
        }
    }

    private <T> T beforeBeginning(Participant participant, Supplier<T> work) {
        // Sending the settings again would take a REPEATABLE READ snapshot, and outside the commit gate.
        Map<String, String> settings = participant.settings;
        participant.queue(new Characteristics(Isolation.READ_COMMITTED, false).begin());
        (participant.server.isCatalog() ? catalogPreamble : List.<String>of()).forEach(participant::queue);
        participant.begun = true;
        try {
            return work.get();
        } finally {
            participant.begun = false;
            participant.savepoints = 0;
            participant.settings = settings;
            participant.dropQueued();
            participant.call(List.of(Steps.execute("ROLLBACK")));
        }
    }

    void endStatement() {
        if (catalogGuarded) {
            catalogGuarded = false;
            participants.connect(Server.CATALOG).call(List.of(Steps.execute("RELEASE " + READ_ONLY_SAVEPOINT)));
        }
    }

    /** Notes that the running statement has been undone. */
    void rolledBack() {
        catalogGuarded = false;
    }
}
