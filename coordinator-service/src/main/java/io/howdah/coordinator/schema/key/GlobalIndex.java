package io.howdah.coordinator.schema.key;

import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.model.ErrorFields;
import io.howdah.model.KeyType;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.tree.GlobalKey;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A unique index whose equal entries may be on different workers. Each of its entries has a <em>claim</em>: a row in a hidden
 * table, which is distributed by the entry's hash and has a real unique index. That table's columns are {@code c0}, for the hash,
 * and then one for each part. A last one may have the row's distribution key. A deferrable index may have duplicates for a while,
 * so its claims count their {@code holders} instead.
 *
 * @param claims the hidden table's bare name
 * @param isBuilt whether that exists
 * @param table a partition, or a table that has none
 * @param lineage its name, and those of the partitioned indexes above it and of any twin
 * @param constraint the name that SET CONSTRAINTS takes
 * @param fields a FROM item that reads {@code given (fields, place)} as the table's rows. It computes generated columns anew, and
 *     has the place as its {@code ctid}, which no column can be named
 * @param home the table's distribution column, if claims have its value
 */
public record GlobalIndex(
        long oid,
        String claims,
        boolean isBuilt,
        long table,
        String tableName,
        String schemaName,
        String name,
        List<String> lineage,
        long schema,
        String constraint,
        boolean deferrable,
        boolean initiallyDeferred,
        boolean nullsCollide,
        String predicate,
        String fields,
        List<Part> parts,
        @Nullable Home home) {
    public static final String SCHEMA = "howdah_keys";

    /** A part is hashed only where the type's own hash agrees with the index on what is equal. */
    private static final String PARTS = """
            SELECT ROW(pg_get_indexdef(indexrelid, x.attnum, false), pg_get_indexdef(indexrelid, x.attnum, true),
                CASE WHEN a.attgenerated = '' THEN a.attname END, format_type(b.oid, -1),
                CASE WHEN l.oid IS NULL THEN '' ELSE ' COLLATE ' || l.oid::regcollation END,
                format('%s.%I', opcnamespace::regnamespace, opcname),
                (SELECT howdah.comparison(amopopr) FROM pg_amop
                 WHERE (amopfamily, amoplefttype, amoprighttype, amopstrategy) = (opcfamily, opcintype, opcintype, 3)),
                l.collisdeterministic IS NOT FALSE AND (opcdefault OR opcname ~ '_pattern_ops$')
                    AND opcintype = CASE b.oid WHEN 'varchar'::regtype THEN 'text'::regtype ELSE b.oid END AND EXISTS (
                        SELECT FROM pg_opclass h JOIN pg_am m ON m.oid = h.opcmethod
                        WHERE h.opcintype = c.opcintype AND h.opcdefault AND amname = 'hash'))
            FROM pg_index JOIN pg_attribute x ON x.attrelid = indexrelid AND x.attnum <= indnkeyatts
            LEFT JOIN pg_attribute a ON (a.attrelid, a.attnum) = (indrelid, indkey[x.attnum - 1])
            JOIN pg_type b ON b.oid = pg_basetype(coalesce(a.atttypid, nullif(x.atttypid, 'cstring'::regtype), 'name'::regtype))
            JOIN pg_opclass c ON c.oid = indclass[x.attnum - 1] LEFT JOIN pg_collation l ON l.oid = indcollation[x.attnum - 1]
            WHERE indexrelid = g.index ORDER BY x.attnum
            """;

    private static final String INDEXES = """
            SELECT DISTINCT ON (claims) index, claims, to_regclass('howdah_keys.' || claims) IS NOT NULL, relation,
                t.relname, nspname, x.relname,
                ARRAY(SELECT relname FROM howdah.global_index twin JOIN pg_class a
                          ON a.oid = ANY (twin.index || ARRAY(SELECT relid::oid FROM pg_partition_ancestors(twin.index)))
                      WHERE twin.relation = g.relation AND twin.claims = g.claims),
                top.relnamespace, top.relname, NOT indimmediate,
                EXISTS (SELECT FROM pg_constraint WHERE conindid = index AND contype <> 'f' AND condeferred),
                indnullsnotdistinct, coalesce(pg_get_expr(indpred, indrelid), 'true'),
                (SELECT format('(SELECT given.*%s FROM (SELECT place AS ctid, %s::oid AS tableoid%s FROM given) given) t',
                     string_agg(format(', (%s)::%s AS %I', pg_get_expr(adbin, adrelid), type, attname), '') FILTER (WHERE attgenerated <> ''),
                     relation, string_agg(format(', fields[%s]::%s AS %I', n, type, attname), '') FILTER (WHERE attgenerated = ''))
                 FROM (SELECT attname, attgenerated, adbin, adrelid, row_number() OVER (ORDER BY attnum) AS n,
                           concat(format_type(atttypid, atttypmod), ' COLLATE ' || nullif(attcollation, 0)::regcollation) AS type
                       FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
                       WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped) a),
                ARRAY(@parts),
                (SELECT ROW(attname, format_type(pg_basetype(atttypid), -1), attgenerated <> '')
                 FROM pg_attribute WHERE (attrelid, attnum) = (relation, home))
            FROM howdah.global_index g JOIN pg_index ON indexrelid = index JOIN pg_class x ON x.oid = index
            JOIN pg_class t ON t.oid = relation JOIN pg_namespace n ON n.oid = t.relnamespace
            JOIN pg_class top ON top.oid = coalesce(pg_partition_root(index), index)
            WHERE relation = $1::oid ORDER BY claims, NOT indisvalid, index
            """.replace("@parts", PARTS);

    /**
     * @param label as an error's detail has it
     * @param column null for an expression or a generated column
     * @param collation a COLLATE clause, or empty
     * @param equality a format for two values
     */
    public record Part(
            String expression,
            String label,
            @Nullable String column,
            String type,
            String collation,
            String operatorClass,
            String equality,
            boolean hashed) {
        public KeyType keyType() {
            return KeyType.of(type, false);
        }
    }

    public record Home(String column, String type, boolean isGenerated) {}

    /** A table's own, in the order in which PostgreSQL checks them. */
    public static List<GlobalIndex> of(Links links, long table) {
        return NeutralQuery.lookUp(links, GlobalIndex.class, INDEXES, Long.toString(table)).stream()
                .sorted(Comparator.comparingLong(GlobalIndex::oid))
                .toList();
    }

    public String claimsSql() {
        return Quote.name(SCHEMA, claims);
    }

    /** A query for the claims of the rows in a FROM item, after these further outputs. */
    public String claimsOf(String rows, String more) {
        StringJoiner hash = new StringJoiner(" # ").setEmptyValue("0");
        for (int i = 0; i < parts.size(); i++) {
            if (parts.get(i).hashed) {
                hash.add("(" + parts.get(i).keyType().hashSql("c" + (i + 1)) + " >> " + i + ")");
            }
        }
        return "SELECT %s%s AS c0, %s FROM (SELECT %1$s%s FROM %s WHERE %s) entry WHERE %s"
                .formatted(
                        more,
                        hash,
                        columns() + (home == null ? "" : ", home"),
                        list((part, column) -> "(" + part.expression + ")::" + part.type + " AS " + column, ", ")
                                + (home == null ? "" : ", " + Quote.name(home.column) + "::" + home.type + " AS home"),
                        rows,
                        predicate,
                        nullsCollide ? "true" : "pg_catalog.num_nulls(" + columns() + ") = 0");
    }

    /** The hash that {@link #claimsOf} gives, where Java can be sure of it. */
    public OptionalInt hash(List<@Nullable String> values) {
        int hash = 0;
        for (int i = 0; i < parts.size(); i++) {
            OptionalInt own = parts.get(i).hashed ? parts.get(i).keyType().hash(values.get(i)) : OptionalInt.of(0);
            if (own.isEmpty()) {
                return own;
            }
            hash = GlobalKey.mix(hash, own.getAsInt(), i);
        }
        return OptionalInt.of(hash);
    }

    /** The hidden table's columns for the parts. */
    public String columns() {
        return list((part, column) -> column, ", ");
    }

    /** Joins a text for each part and its column in the hidden table. */
    public String list(BiFunction<Part, String, String> item, String separator) {
        return IntStream.range(0, parts.size())
                .mapToObj(i -> item.apply(parts.get(i), "c" + (i + 1)))
                .collect(Collectors.joining(separator));
    }

    /** A condition that a value of a part equals another. */
    public String equal(Part part, String one, String other) {
        String equal = part.equality.formatted("(" + one + ")" + part.collation, other);
        return nullsCollide ? "(%s OR (%s) IS NULL AND %s IS NULL)".formatted(equal, one, other) : equal;
    }

    /** @param values in brackets, and then how they are at fault */
    public SqlError violation(String message, String values) {
        return new SqlError(new ErrorFields(
                SqlState.UNIQUE_VIOLATION,
                message + " \"" + name + "\"",
                "Key (" + list((part, column) -> part.label, ", ") + ")=" + values,
                "",
                0,
                name,
                tableName,
                "",
                "",
                "",
                Map.of('s', schemaName)));
    }

    /** Runs work on the claims, and gives their index's error the user's names. */
    public void asOwn(String message, UnaryOperator<String> detail, Runnable work) {
        try {
            work.run();
        } catch (SqlError e) {
            if (!e.is(SqlState.UNIQUE_VIOLATION) || !e.fields().table().equals(claims)) {
                throw e;
            }
            String given = e.fields().detail();
            throw violation(message, detail.apply(given.substring(given.indexOf('=') + 1)));
        }
    }
}
