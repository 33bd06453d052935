package io.howdah.coordinator.schema;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.relocation.Table;
import io.howdah.coordinator.relocation.Tables;
import io.howdah.coordinator.schema.ForeignKey.End;
import io.howdah.coordinator.schema.ForeignKey.Kind;
import io.howdah.coordinator.schema.ForeignKey.Standing;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads foreign keys from the catalog, and refuses those that no one server can enforce. */
final class ForeignKeys {
    private ForeignKeys() {}

    static List<ForeignKey> all(Transaction transaction) {
        return where(transaction, "true");
    }

    /** Those from or to the tables. */
    static List<ForeignKey> around(Transaction transaction, List<Table> tables) {
        return where(transaction, "conrelid = ANY ($1) OR confrelid = ANY ($1)", Tables.ids(tables));
    }

    static void check(Transaction transaction, List<Table> touched) {
        for (ForeignKey key : around(transaction, touched)) {
            if (key.standing() == Standing.NEVER) {
                throw key.refusal();
            }
        }
    }

    static void checkAtCommit(Transaction transaction) {
        for (ForeignKey key : unsettled(transaction)) {
            throw key.refusal();
        }
    }

    /** Those that this transaction has made unsound, and must mend before it commits. */
    static List<ForeignKey> unsettled(Transaction transaction) {
        return where(transaction, "ARRAY[conrelid, confrelid] && ARRAY(SELECT relation FROM howdah.locked_relation)")
                .stream()
                .filter(key -> switch (key.standing()) {
                    case SOUND -> false;
                    case WHILE_CHILD_IS_EMPTY ->
                        Contents.mayHaveRows(
                                transaction,
                                new Tables(transaction).require(key.child().root()));
                    case UNTIL_COMMIT, NEVER -> true;
                })
                .toList();
    }

    private static List<ForeignKey> where(Transaction transaction, String condition, String... parameters) {
        return transaction.query(Server.CATALOG, """
            SELECT conname, coalesce(c.root, conrelid), (SELECT relname FROM pg_class WHERE oid = conrelid), c.kind,
                coalesce(p.root, confrelid), (SELECT relname FROM pg_class WHERE oid = confrelid), p.kind,
                c.colocation_group = p.colocation_group
                    AND (c.key_column, p.key_column) IN (SELECT * FROM unnest(conkey, confkey)),
                confupdtype, confdeltype
            FROM pg_constraint
            LEFT JOIN LATERAL (SELECT * FROM howdah.placed_table WHERE relation = conrelid OFFSET 0) c ON true
            LEFT JOIN LATERAL (SELECT * FROM howdah.placed_table WHERE relation = confrelid OFFSET 0) p ON true
            WHERE contype = 'f' AND conenforced AND conparentid = 0 AND (%s) ORDER BY conname, conrelid
            """.formatted(condition), parameters).stream()
                .map(row -> new ForeignKey(
                        row.text(0),
                        end(row, 1),
                        end(row, 4),
                        row.flag(7),
                        row.text(8).charAt(0),
                        row.text(9).charAt(0)))
                .toList();
    }

    private static End end(Row row, int from) {
        return new End(row.number(from), row.text(from + 1), kind(row.nullable(from + 2)));
    }

    private static Kind kind(@Nullable String placement) {
        return placement == null ? Kind.LOCAL : placement.equals("reference") ? Kind.REFERENCE : Kind.SHARDED;
    }
}
