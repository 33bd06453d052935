package io.howdah.coordinator.schema.transit;

import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Columns;
import io.howdah.coordinator.schema.catalog.RelationReader;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.key.GlobalIndex;
import io.howdah.coordinator.schema.placement.UnfilteredRows;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The statements of a flow's steps. What is sent has a <em>weight</em>, which is 1 for a row that has come and -1 for one that has
 * gone, and then the target's stored columns. A row that has gone is found by its text, so a table needs no key.
 */
public final class FlowSql {
    /** The columns that a B-tree can look rows up by, and a format that compares each. Users' writes have no better way. */
    private static final String INDEXED = """
        SELECT DISTINCT ON (attname) attname, howdah.comparison(amopopr)
        FROM pg_index, generate_series(0, indnkeyatts - 1) n, pg_attribute, pg_opclass o, pg_amop
        WHERE indrelid = $1::oid AND indisvalid AND (attrelid, attnum, attgenerated) = (indrelid, indkey[n], '')
          AND o.oid = indclass[n] AND opcmethod = (SELECT oid FROM pg_am WHERE amname = 'btree')
          AND (amopfamily, amoplefttype, amoprighttype, amopstrategy) = (opcfamily, opcintype, opcintype, 3)
          AND (indisprimary OR NOT EXISTS (SELECT FROM pg_index p WHERE p.indrelid = attrelid AND p.indisprimary))
          AND pg_basetype(atttypid) NOT IN (SELECT oid FROM pg_type WHERE typtype = 'c')
        ORDER BY attname, opcdefault DESC
        """;

    private record Indexed(String column, String equality) {}

    final Course course;
    final Table target;
    final Placement to;
    final List<ValueType> types = new ArrayList<>(List.of(ValueType.INTEGER));
    private final boolean hasGlobalIndex;
    private final List<String> read;
    private final Columns stored;
    private final List<Indexed> indexed;

    /** The statement's text on either side of the rows that were sent. */
    record Around(String before, String after) {
        Around inside(String head, String tail) {
            return new Around(head + before, after + tail);
        }
    }

    FlowSql(Links links, Course course) {
        this.course = course;
        GlobalIndex index = course.claims();
        this.target = index == null ? course.source() : new Tables(links).require(index.claimsSql());
        this.to = index == null ? course.to() : target.placement();
        this.stored = Columns.of(links, target);
        this.read = index == null
                ? stored.stored()
                : Columns.of(links, course.source()).all();
        this.hasGlobalIndex = index == null
                && target.isSharded()
                && !GlobalIndex.of(links, target.oid()).isEmpty();
        this.indexed = NeutralQuery.lookUp(links, Indexed.class, INDEXED, target.id());
        // The insert checks each domain.
        RelationReader.attributes(links, target).stream()
                .filter(column -> !column.generated())
                .map(Relation.Attribute::type)
                .forEach(type -> types.add(new ValueType(type.sql(), type.collation(), "", null, false)));
    }

    /** Whether every write on a receiver needs room, and so waits for a step. */
    public boolean hasGlobalIndex() {
        return hasGlobalIndex;
    }

    public SortedSet<Server> receivers(Links links) {
        return new Course(course.source(), to, course.claims()).receivers(links);
    }

    public Table target() {
        return target;
    }

    /** The changes to the pages that were copied, and the rows of the next pages. Each starts with its hash, if the target has one. */
    String send(Server sender, UnfilteredRows rows, String changes, long nextPage, long endPage) {
        String delta = """
            (WITH changes AS MATERIALIZED (SELECT * FROM %1$s WHERE tuple < '(%2$s,0)')
             SELECT -1 AS howdah_weight%3$s FROM (SELECT old_row::%4$s AS r FROM changes WHERE old_row IS NOT NULL OFFSET 0) gone
             UNION ALL SELECT 1%5$s FROM %6$s t WHERE t.%7$s = ANY (ARRAY(SELECT tuple FROM changes WHERE old_row IS NULL))
             UNION ALL SELECT 1%5$s FROM %6$s t WHERE %8$s) t""".formatted(
                        changes,
                        nextPage,
                        more("(r)", read),
                        course.source().name(),
                        more("t", read),
                        rows.name(),
                        rows.tuple(),
                        nextPage == endPage ? "false" : leavesPages(sender, rows, nextPage, endPage));
        GlobalIndex index = course.claims();
        if (index != null) {
            return "SELECT %s, t.*%s FROM (%s) t"
                    .formatted(
                            KeyType.INTEGER.hashSql("c0"),
                            index.deferrable() ? ", 1" : "",
                            index.claimsOf(delta, "howdah_weight, "));
        }
        return "SELECT " + hash() + "t.* FROM " + delta;
    }

    /** The rows of some pages for {@link #copy}, each after its hash. */
    String sendPages(Server sender, UnfilteredRows rows, long firstPage, long endPage) {
        return "SELECT %s%s FROM %s t WHERE %s"
                .formatted(
                        hash(), Columns.fields("t", read), rows.name(), leavesPages(sender, rows, firstPage, endPage));
    }

    /** SQL that tests whether row {@code t} is on these pages, and is to be sent. */
    private String leavesPages(Server sender, UnfilteredRows rows, long firstPage, long endPage) {
        return rows.onPages(firstPage, endPage) + " AND " + course.leavesSql(sender, "t");
    }

    /** Null for claims, and for a table that stores no column. */
    @Nullable
    String copy() {
        return course.claims() != null || read.isEmpty()
                ? null
                : "COPY " + target.name() + " (" + Quote.names(read) + ") FROM STDIN";
    }

    private String hash() {
        return switch (to) {
            case Placement.Hashed hashed -> hashed.group().keyType().hashSql("t." + Quote.name(hashed.key())) + ", ";
            // A row that has gone must follow its copy.
            case Placement.Random random -> "pg_catalog.hashtext(" + image("t", read) + "), ";
            default -> "";
        };
    }

    /** For each pattern of NULLs in the indexed columns, how many copies must be deleted. */
    Around countGone(@Nullable String evicted) {
        return net(evicted).inside("SELECT pattern, pg_catalog.sum(n) FROM ", " WHERE n > 0 GROUP BY 1");
    }

    Around deleteGone(UnfilteredRows rows, @Nullable String evicted, String pattern, long count) {
        StringBuilder same = new StringBuilder(image("t", stored.stored()) + " = g.image");
        for (int i = 0; i < indexed.size(); i++) {
            Indexed by = indexed.get(i);
            String column = "t." + Quote.name(by.column);
            same.append(" AND ")
                    .append(
                            pattern.charAt(i) == '1'
                                    ? column + " IS NULL"
                                    : by.equality.formatted(column, "g." + sent(by.column)));
        }
        // The limit tells the planner how few they are.
        return net(evicted)
                .inside(
                        "DELETE FROM %1$s WHERE %2$s = ANY (ARRAY(SELECT tuple FROM (SELECT t.%2$s AS tuple, g.n, pg_catalog.row_number() OVER (PARTITION BY g.image) AS k FROM (SELECT * FROM "
                                .formatted(rows.name(), rows.tuple()),
                        " WHERE n > 0 AND pattern = '%s' LIMIT %s) g JOIN %s t ON %s) found WHERE k <= n))"
                                .formatted(pattern, count, rows.name(), same));
    }

    /** Puts back the ghosts that were set aside, unless their rows have gone. */
    Around restore(UnfilteredRows rows, String evicted) {
        return net(evicted).inside(insert(rows), ", pg_catalog.generate_series(1, -n)");
    }

    Around insertNew(UnfilteredRows rows) {
        return new Around(insert(rows), " g WHERE c1 > 0");
    }

    private String insert(UnfilteredRows rows) {
        return "INSERT INTO " + rows.name()
                + (stored.stored().isEmpty() ? "" : " (" + Quote.names(stored.stored()) + ")")
                + " OVERRIDING SYSTEM VALUE SELECT " + Columns.fields("g", sent()) + " FROM ";
    }

    /** One of each row that has gone or was set aside, as {@code g}. Its {@code n} is how many more have gone. */
    private Around net(@Nullable String evicted) {
        String pattern = indexed.stream()
                .map(by -> "pg_catalog.num_nulls(" + sent(by.column) + ")")
                .collect(Collectors.joining(", ", "pg_catalog.concat(", indexed.isEmpty() ? "'')" : ")"));
        String setAside = evicted == null
                ? ""
                : " UNION ALL SELECT 1%s FROM (SELECT old_row::%s AS r FROM %s OFFSET 0) e"
                        .formatted(more("(r)", stored.stored()), target.name(), evicted);
        return new Around(
                "(SELECT DISTINCT ON (image) *, -pg_catalog.sum(c1) OVER (PARTITION BY image) AS n, %s AS pattern FROM (SELECT *, %s AS image FROM (SELECT * FROM "
                        .formatted(pattern, image("u", sent())),
                " i WHERE c1 < 0" + setAside + ") u) imaged) g");
    }

    private List<String> sent() {
        return Lists.transform(stored.stored(), this::sent);
    }

    private String sent(String column) {
        return "c" + (stored.stored().indexOf(column) + 2);
    }

    private static String image(String row, List<String> columns) {
        return "(pg_catalog.concat(ROW(" + Columns.fields(row, columns) + ")) COLLATE \"C\")";
    }

    private static String more(String row, List<String> columns) {
        return columns.isEmpty() ? "" : ", " + Columns.fields(row, columns);
    }
}
