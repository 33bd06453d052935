package io.howdah.coordinator.schema.constraint;

import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.ForeignKey.End;
import io.howdah.coordinator.schema.constraint.ForeignKey.Kind;
import io.howdah.coordinator.schema.constraint.ForeignKey.Standing;
import io.howdah.coordinator.schema.placement.StoredRows;
import io.howdah.coordinator.transaction.link.Links;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads foreign keys from the catalog, and refuses those that no one server can enforce. */
public final class ForeignKeys {
    private record Stored(
            String name,
            long child,
            String childName,
            @Nullable String childKind,
            long parent,
            String parentName,
            @Nullable String parentKind,
            boolean colocated,
            char onUpdate,
            char onDelete) {}

    private ForeignKeys() {}

    static List<ForeignKey> all(Links links) {
        return where(links, "true");
    }

    /** Those from or to the tables. */
    public static List<ForeignKey> around(Links links, List<Table> tables) {
        return where(links, "conrelid = ANY ($1) OR confrelid = ANY ($1)", Tables.ids(tables));
    }

    public static void check(Links links, List<Table> touched) {
        for (ForeignKey key : around(links, touched)) {
            if (key.standing() == Standing.NEVER) {
                throw key.refusal();
            }
        }
    }

    public static void checkAtCommit(Links links) {
        for (ForeignKey key : unsettled(links)) {
            throw key.refusal();
        }
    }

    /** Those that this transaction has made unsound, and must mend before it commits. */
    static List<ForeignKey> unsettled(Links links) {
        return where(links, "ARRAY[conrelid, confrelid] && ARRAY(SELECT relation FROM howdah.locked_relation)").stream()
                .filter(key -> switch (key.standing()) {
                    case SOUND -> false;
                    case WHILE_CHILD_IS_EMPTY ->
                        StoredRows.mayHaveRows(
                                links, new Tables(links).require(key.child().root()));
                    case UNTIL_COMMIT, NEVER -> true;
                })
                .toList();
    }

    private static List<ForeignKey> where(Links links, String condition, String... parameters) {
        return links.lookUp(Stored.class, """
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
                        row.name,
                        new End(row.child, row.childName, kind(row.childKind)),
                        new End(row.parent, row.parentName, kind(row.parentKind)),
                        row.colocated,
                        row.onUpdate,
                        row.onDelete))
                .toList();
    }

    private static Kind kind(@Nullable String placement) {
        return placement == null ? Kind.LOCAL : placement.equals("reference") ? Kind.REFERENCE : Kind.SHARDED;
    }
}
