package io.howdah.coordinator.transaction.link;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.model.Steps;
import java.util.List;
import java.util.regex.Pattern;

/** The settings that one transaction changes. They change on the catalog, and the session's copy follows. */
public final class SettingChanges {
    private static final Pattern MAY_RESET = Pattern.compile("(?i)reset|default|zone");

    private final Links links;
    private final Participants participants;
    private final Savepoints savepoints;
    private final Enlistment enlistment;
    private final Runnable start;
    private boolean any;

    public SettingChanges(
            Links links, Participants participants, Savepoints savepoints, Enlistment enlistment, Runnable start) {
        this.links = links;
        this.start = start;
        this.participants = participants;
        this.savepoints = savepoints;
        this.enlistment = enlistment;
    }

    /** Whether the catalog's settings may differ from those that the transaction began with. */
    public boolean any() {
        return any;
    }

    /** Whether a SET has yet to be replayed. */
    public boolean hasWaiting() {
        return !enlistment.catalogPreamble.isEmpty();
    }

    public void setCharacteristics(Characteristics wanted) {
        enlistment.setCharacteristics(wanted);
    }

    /** Runs a SET or RESET. Before the first query that must take no snapshot, so it is tried, and replayed later. */
    public void set(String statement) {
        if (enlistment.isUnderWay()) {
            start.run();
            run(statement);
        } else {
            links.inspect(() -> {
                run(statement);
                return true;
            });
            enlistment.catalogPreamble.add(statement);
        }
    }

    /** A RESET that was replayed has yet to give way to the session's default. */
    public void afterReplay() {
        if (enlistment.catalogPreamble.stream().anyMatch(MAY_RESET.asPredicate())) {
            read();
        }
    }

    private void run(String statement) {
        links.execute(Server.CATALOG, statement);
        read();
    }

    /** Reads the session's settings from the catalog, after something that may have changed them. */
    public void read() {
        any = true;
        SessionState session = links.session();
        session.update(links.call(Server.CATALOG, List.of(session.readBack())).rows());
    }

    public void afterPartialRollback() {
        if (any) {
            SessionState session = links.session();
            session.update(Steps.rows(participants.connect(Server.CATALOG).call(List.of(session.readBack().step))));
        }
    }

    /** Runs a statement such as SET CONSTRAINTS on the workers now, and on those that join later. */
    public void onEveryWorker(String statement) {
        List<Server> begun = participants.all().stream()
                .filter(participant -> participant.begun && !participant.server.isCatalog())
                .map(participant -> participant.server)
                .toList();
        // A worker that joined later would get it outside the savepoint that should undo it.
        links.callAll(savepoints.isEmpty() ? begun : links.workers(), server -> List.of(Op.execute(statement)));
        if (savepoints.isEmpty()) {
            enlistment.workerPreamble.add(statement);
        }
    }
}
