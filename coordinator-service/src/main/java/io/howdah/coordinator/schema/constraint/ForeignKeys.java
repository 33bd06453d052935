package io.howdah.coordinator.schema.constraint;

import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.ForeignKey.End;
import io.howdah.coordinator.schema.constraint.ForeignKey.Kind;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.SqlError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads foreign keys from the catalog. */
public final class ForeignKeys {
    private static final String KEYS = """
            SELECT k.oid, conname, coalesce(pg_partition_root(conrelid)::oid, conrelid), (SELECT relname FROM pg_class WHERE oid = conrelid), c.kind,
                ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)),
                coalesce(pg_partition_root(confrelid)::oid, confrelid), (SELECT relname FROM pg_class WHERE oid = confrelid), p.kind,
                ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY (confkey)),
                c.colocation_group = p.colocation_group AND (c.key_column, p.key_column) IN (SELECT * FROM unnest(conkey, confkey)),
                condeferrable, confupdtype, confdeltype,
                ARRAY(WITH RECURSIVE copy (oid) AS (
                          SELECT k.oid WHERE convalidated UNION ALL SELECT below.oid FROM copy JOIN pg_constraint below ON below.conparentid = copy.oid)
                      TABLE copy ORDER BY 1)
            FROM pg_constraint k
            LEFT JOIN LATERAL (SELECT * FROM howdah.placed_table WHERE relation = conrelid OFFSET 0) c ON true
            LEFT JOIN LATERAL (SELECT * FROM howdah.placed_table WHERE relation = confrelid OFFSET 0) p ON true
            WHERE contype = 'f' AND conenforced AND conparentid = 0 AND (%s) ORDER BY conname, conrelid
            """;

    private record Stored(
            long oid,
            String name,
            long child,
            String childName,
            @Nullable String childKind,
            List<String> childColumns,
            long parent,
            String parentName,
            @Nullable String parentKind,
            List<String> parentColumns,
            boolean colocated,
            boolean deferrable,
            char onUpdate,
            char onDelete,
            List<String> validated) {}

    private ForeignKeys() {}

    public static List<ForeignKey> all(Links links) {
        return read(links, KEYS.formatted("true"));
    }

    /** Those from or to the tables. */
    public static List<ForeignKey> around(Links links, List<Table> tables) {
        return read(links, KEYS.formatted("conrelid = ANY ($1) OR confrelid = ANY ($1)"), Tables.ids(tables));
    }

    /** Refuses those that neither one server nor the coordinator can enforce. Until the commit, placing the other table may mend one. */
    public static void checkAtCommit(Links links) {
        for (ForeignKey key : read(links, KEYS.formatted("conperiod"))) {
            if (key.spans()) {
                throw SqlError.unsupported(
                        "temporal foreign key \"" + key.name() + "\" cannot span servers",
                        "Make \"%s\" a reference table, or distribute \"%s\" with it by a column of the foreign key."
                                .formatted(key.parent().label(), key.child().label()));
            }
        }
    }

    private static List<ForeignKey> read(Links links, String query, String... parameters) {
        return links.lookUp(Stored.class, query, parameters).stream()
                .map(row -> new ForeignKey(
                        row.oid,
                        row.name,
                        new End(row.child, row.childName, kind(row.childKind), row.childColumns),
                        new End(row.parent, row.parentName, kind(row.parentKind), row.parentColumns),
                        row.colocated,
                        row.deferrable,
                        row.onUpdate,
                        row.onDelete,
                        row.validated))
                .toList();
    }

    private static Kind kind(@Nullable String placement) {
        return placement == null ? Kind.LOCAL : placement.equals("reference") ? Kind.REFERENCE : Kind.SHARDED;
    }
}
