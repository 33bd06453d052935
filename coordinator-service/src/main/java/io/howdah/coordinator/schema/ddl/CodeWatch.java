package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.CustomSettings;
import io.howdah.coordinator.schema.constraint.GuardWatch;
import io.howdah.coordinator.schema.reference.ReferenceChanges;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.model.SqlError;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Brackets a statement that runs users' functions or triggers on the catalog, and deals with what they did there. */
@Component
public final class CodeWatch {
    /**
     * Counts this transaction's writes to the system catalogs of the schema, and to those of roles and their settings.
     * The third column changes with a placed table's row-security flags or triggers, which differ between servers.
     */
    private static final String TRACES = """
            WITH written AS (
                SELECT shared, name, pg_stat_get_xact_tuples_updated(name) AS updates,
                    pg_stat_get_xact_tuples_inserted(name) + pg_stat_get_xact_tuples_updated(name)
                        + pg_stat_get_xact_tuples_deleted(name) AS writes
                FROM (SELECT false, unnest('{pg_class,pg_attribute,pg_attrdef,pg_constraint,pg_depend,pg_enum,pg_namespace,
                        pg_policy,pg_proc,pg_rewrite,pg_trigger,pg_type,pg_extension,pg_ts_config_map,pg_ts_dict}'::regclass[])
                      UNION ALL SELECT true, unnest('{pg_authid,pg_auth_members,pg_db_role_setting}'::regclass[])) c (shared, name)
            )
            SELECT sum(writes) FILTER (WHERE NOT shared), sum(writes) FILTER (WHERE shared),
                CASE WHEN sum(updates) FILTER (WHERE name IN ('pg_class'::regclass, 'pg_trigger'::regclass)) > 0 THEN (
                    SELECT sum(hashtid(ctid)) FROM (
                        SELECT ctid, xmin, oid, false AS guard FROM pg_class
                        UNION ALL SELECT ctid, xmin, tgrelid, starts_with(tgname, 'howdah_') FROM pg_trigger) c
                    WHERE CASE WHEN guard OR oid IN (SELECT relation FROM howdah.placed_table) THEN howdah.is_own(xmin) END) END,
                pg_current_xact_id_if_assigned() IS NOT NULL
            FROM written
            """;

    private record Traces(
            long schemaWrites, long roleWrites, @Nullable String placedTables, boolean wrote) {}

    private final ReferenceChanges references;
    private final CustomSettings settings;

    CodeWatch(ReferenceChanges references, CustomSettings settings) {
        this.settings = settings;
        this.references = references;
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
            if (after.roleWrites != before.roleWrites) {
                throw SqlError.unsupported(
                        "roles and their settings cannot be changed through Howdah", "Use SET in each session.");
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
