package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.CustomSettings;
import io.howdah.coordinator.schema.constraint.GuardWatch;
import io.howdah.coordinator.schema.reference.ReferenceChanges;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.model.SqlError;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Brackets a statement that runs users' functions or triggers on the catalog, and deals with what they did there. */
@Component
public final class CodeWatch {
    private static final String TRACES = "SELECT * FROM howdah.traces()";

    private record Traces(
            long schemaWrites, long roleWrites, @Nullable String placedTables, boolean wrote) {}

    private final ReferenceChanges references;
    private final CustomSettings settings;

    CodeWatch(ReferenceChanges references, CustomSettings settings) {
        this.settings = settings;
        this.references = references;
    }

    /** Fails if a role has made an object that Howdah's own SQL could take for one of PostgreSQL's. */
    static void refuseShadows(Links links) {
        if (links.session().isRoleLogin()) {
            links.execute(Server.CATALOG, "SELECT howdah.refuse_shadows()");
        }
    }

    /** Comes before the statement. */
    public Watch watch(Transaction transaction) {
        return new Watch(transaction);
    }

    /** One statement that is being watched. */
    public final class Watch {
        private final Transaction transaction;
        private final Traces before;
        private final GuardWatch guards;

        private Watch(Transaction transaction) {
            this.transaction = transaction;
            transaction.links().declare(Server.CATALOG, ServerEffects.RUNS_CODE);
            this.before = traces();
            this.guards = new GuardWatch(transaction);
            if (transaction.links().session().isRoleLogin()) {
                transaction.beforeCommit("deferred code", this::checkDeferredCode);
            }
        }

        private void checkDeferredCode() {
            Traces earlier = traces();
            if (earlier.wrote) {
                transaction.links().execute(Server.CATALOG, "SET CONSTRAINTS ALL IMMEDIATE");
                Traces after = traces();
                refuseRoleChanges(earlier, after);
                if (after.schemaWrites != earlier.schemaWrites) {
                    refuseShadows(transaction.links());
                }
            }
        }

        private static void refuseRoleChanges(Traces earlier, Traces after) {
            if (after.roleWrites != earlier.roleWrites) {
                throw SqlError.unsupported(
                        "code that runs on one server cannot change roles or their settings",
                        "Send the statement by itself.");
            }
        }

        /** Comes after the statement's last row. */
        public void finish() {
            finish("");
        }

        /** @param statement its text, if only the code that it calls can have written reference tables */
        public void finish(String statement) {
            settle("");
            references.applyAfter(transaction, statement);
        }

        /**
         * Reads back the settings, and refuses any change of permanent objects.
         *
         * @param code what ran besides stored functions
         */
        void settle(String code) {
            Traces after = traces();
            refuseRoleChanges(before, after);
            if (after.schemaWrites != before.schemaWrites) {
                refuseShadows(transaction.links());
            }
            if (after.wrote) {
                transaction.links().declare(Server.CATALOG, ServerEffects.WRITES);
            }
            settings.readBack(transaction, code);
            if (after.schemaWrites == before.schemaWrites) {
                return;
            }
            guards.check();
            // Temporary tables write the system catalogs too.
            if (!Objects.equals(after.placedTables, before.placedTables)
                    || !Fingerprint.matchesAWorker(transaction.links())) {
                throw SqlError.unsupported(
                        "code that runs on one server cannot change the schema",
                        "Send the DDL by itself, or write it out in a PL/pgSQL function, procedure or DO block.");
            }
        }

        private Traces traces() {

            return transaction.links().lookUp(Traces.class, TRACES).getFirst();
        }
    }
}
