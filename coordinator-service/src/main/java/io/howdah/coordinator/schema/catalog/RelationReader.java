package io.howdah.coordinator.schema.catalog;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.schema.constraint.Restrictions;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.model.ErrorFields;
import io.howdah.model.KeyType;
import io.howdah.model.Oids;
import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.Access;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Relation.Attribute;
import io.howdah.sql.tree.StandIns;
import io.howdah.sql.tree.ValueType;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what the planner needs to know of a table or a view. */
public final class RelationReader {
    private static final String RELATION = """
            SELECT c.oid, n.nspname, c.relkind, p.kind, g.id, g.key_type, g.owners || g.isolated_owners, g.isolated, key.attname,
                placed.populated IS TRUE OR c.relkind = 'v' AND EXISTS (
                    WITH RECURSIVE reached(oid) AS (
                        SELECT c.oid
                        UNION
                        SELECT d.refobjid
                        FROM reached
                        JOIN pg_class v ON v.oid = reached.oid AND v.relkind = 'v'
                        JOIN pg_rewrite r ON r.ev_class = v.oid
                        JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
                            AND d.refclassid = 'pg_class'::regclass)
                    SELECT FROM reached
                    WHERE coalesce(pg_partition_root(reached.oid), reached.oid) IN (
                            SELECT relation FROM howdah.placement UNION ALL SELECT relation FROM howdah.stepped_write
                        UNION ALL SELECT view FROM howdah.placed_view)
                       OR CASE WHEN c.oid >= 16384 THEN pg_get_viewdef(reached.oid) ~ $2
                               ELSE pg_get_viewdef(reached.oid) ~ $3 AND pg_get_viewdef(c.oid) !~ $4 END),
                EXISTS (SELECT FROM pg_options_to_table(c.reloptions) WHERE option_name = 'security_barrier' AND option_value::boolean),
                coalesce((SELECT option_value FROM pg_options_to_table(c.reloptions) WHERE option_name = 'check_option'), 'none'),
                -- A write does not pass through a materialized view either.
                placed.view IS NOT NULL OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid AND ev_type <> '1'),
                -- A partition or a table that a cascade reaches may have the trigger.
                EXISTS (
                    SELECT FROM pg_trigger t JOIN pg_proc f ON f.oid = t.tgfoid
                    WHERE NOT t.tgisinternal AND f.pronamespace <> 'howdah'::regnamespace
                      AND (t.tgrelid = c.oid OR c.relkind = 'p' OR EXISTS (SELECT FROM pg_constraint WHERE confrelid = c.oid))),
                ARRAY(SELECT unnest(ARRAY[operation, message, hint]) FROM howdah.restriction
                      WHERE relation IN (c.oid, pg_partition_root(c.oid))),
                p.kind IS NOT NULL AND (c.relpersistence = 'u' OR c.relkind = 'p' AND EXISTS (
                    SELECT FROM pg_class part WHERE relpersistence = 'u' AND relispartition AND pg_partition_root(part.oid) = p.relation)),
                p.kind IS NOT DISTINCT FROM 'hashed' AND EXISTS (
                    SELECT FROM howdah.flow WHERE source = target AND coalesce(pg_partition_root(source), source) = p.relation),
                coalesce(pg_partition_root(c.oid)::oid, c.oid),
                ARRAY(SELECT operation FROM howdah.stepped_write WHERE relation = coalesce(pg_partition_root(c.oid), c.oid)),
                ARRAY(SELECT operation FROM (VALUES ('INSERT', 68), ('DELETE', 72), ('UPDATE', 80)) instead (operation, type)
                      WHERE EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & type = type)),
                CASE WHEN c.oid >= 16384 THEN howdah.actor(c.relowner) ELSE '' END, howdah.is_invokers(c.reloptions),
                (SELECT howdah.authors('pg_rewrite', oid, false) FROM pg_rewrite WHERE ev_class = c.oid AND ev_type = '1' AND c.oid >= 16384
                    AND placed.view IS NULL),
                CASE WHEN unknown THEN c.relrowsecurity ELSE c.relrowsecurity AND howdah.has_row_security(c.oid, false) END,
                CASE WHEN unknown THEN c.relrowsecurity ELSE howdah.is_filtered(c.oid, $5::name) END,
                CASE WHEN unknown THEN c.relrowsecurity ELSE howdah.is_filtered(c.oid, coalesce(nullif($6::name, ''), pg_get_userbyid(c.relowner))) END,
                CASE WHEN unknown THEN c.relrowsecurity ELSE howdah.is_filtered(c.oid, coalesce(nullif($6::name, ''), $5::name)) END,
                ARRAY(SELECT operation FROM unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) operation
                      WHERE has_table_privilege($5::name, c.oid, operation)
                        AND (n.oid = pg_my_temp_schema() OR has_schema_privilege($5::name, n.oid, 'USAGE'))
                        -- Nor can the role spell out a view that has a function or a type from a schema that is closed to it.
                        AND CASE WHEN $6::name = '' THEN true ELSE NOT EXISTS (
                            SELECT FROM pg_depend own JOIN pg_depend other USING (classid, objid),
                                pg_identify_object(other.refclassid, other.refobjid, 0) used
                            WHERE (own.refclassid, own.refobjid, classid) = (c.tableoid, c.oid, 'pg_rewrite'::regclass)
                              AND other.refclassid <> c.tableoid AND NOT has_schema_privilege($5::name, to_regnamespace(used.schema), 'USAGE')) END)
            -- Until an upgrade has ended, a seal may hide any flags.
            FROM (SELECT EXISTS (SELECT FROM howdah.stale_restrictions)) upgrade (unknown), pg_class c
            JOIN pg_namespace n ON n.oid = c.relnamespace
            LEFT JOIN howdah.placement p ON p.relation = coalesce(pg_partition_root(c.oid), c.oid)
            LEFT JOIN howdah.placed_view placed ON placed.view = c.oid
            LEFT JOIN howdah.colocation_group g ON g.id = p.colocation_group
            LEFT JOIN pg_attribute key ON key.attrelid = p.relation AND key.attnum = p.key_column
            WHERE c.oid = to_regclass($1)
            """;

    /** Arrays, ranges and composites have no operator class of their own. That is as well, since an enum in one hashes by OID. */
    private static final String ATTRIBUTES = """
            SELECT a.attname, CASE WHEN b.typnamespace = pg_my_temp_schema() THEN 'pg_temp.' ELSE '' END || format_type(b.oid, -1),
                CASE WHEN o.collprovider <> 'd' THEN o.oid::regcollation::text ELSE '' END,
                CASE WHEN b.oid = a.atttypid THEN ''
                     ELSE CASE WHEN t.typnamespace = pg_my_temp_schema() THEN 'pg_temp.' ELSE '' END || format_type(t.oid, -1) END,
                o.collisdeterministic IS NOT FALSE AND b.oid <> 'oid'::regtype AND (b.typtype = 'e' OR b.oid = 'varchar'::regtype OR EXISTS (
                    SELECT FROM pg_opclass c JOIN pg_am m ON m.oid = c.opcmethod
                    WHERE c.opcintype = b.oid AND c.opcdefault AND m.amname = 'hash')),
                b.typtype = 'e',
                b.oid IN ('text'::regtype, 'varchar'::regtype, 'bpchar'::regtype) AND CASE o.collprovider
                    WHEN 'd' THEN (SELECT datlocprovider = 'b' OR (datlocprovider = 'c' AND datcollate IN ('C', 'POSIX'))
                                   FROM pg_database WHERE datname = current_database())
                    WHEN 'c' THEN o.collcollate IN ('C', 'POSIX')
                    ELSE o.collprovider = 'b' END,
                format_type(b.oid, (
                    WITH RECURSIVE up(type, modifier) AS (
                        SELECT a.atttypid, a.atttypmod
                        UNION ALL
                        SELECT typbasetype, typtypmod FROM up JOIN pg_type ON oid = up.type AND typtype = 'd')
                    SELECT max(modifier) FROM up)),
                CASE WHEN a.attidentity <> '' THEN format('nextval(%L::regclass)', pg_get_serial_sequence(
                         coalesce(pg_partition_root(a.attrelid), a.attrelid)::regclass::text, a.attname))
                     WHEN a.attgenerated = '' THEN coalesce(pg_get_expr(d.adbin, d.adrelid), pg_get_expr(t.typdefaultbin, 0)) END,
                a.attidentity <> '', a.attgenerated <> ''
            FROM (${columns}) a
            JOIN pg_type t ON t.oid = a.atttypid
            JOIN pg_type b ON b.oid = pg_basetype(a.atttypid)
            LEFT JOIN pg_collation o ON o.oid = a.attcollation
            LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
            ORDER BY a.attnum
            """;

    private static final String OF_RELATION = ATTRIBUTES.replace(
            "${columns}",
            "SELECT * FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped");

    private static final String OF_TYPES = ATTRIBUTES.replace("${columns}", """
            SELECT 0::oid AS attrelid, attnum, '' AS attname, atttypid, -1 AS atttypmod, '' AS attidentity, '' AS attgenerated,
                CASE WHEN typcollation <> 0 THEN wanted END AS attcollation
            FROM unnest($1::oid[], $2::oid[]) WITH ORDINALITY given (atttypid, wanted, attnum)
            JOIN pg_type ON oid = atttypid AND typtype <> 'p'
            """);

    /**
     * @param expanded whether it is a view that the planner must look into
     * @param restrictions an operation, a message and a hint for each
     */
    private record Stored(
            String oid,
            String schema,
            char kind,
            @Nullable String placement,
            @Nullable String group,
            @Nullable String keyType,
            @Nullable String owners,
            @Nullable String isolated,
            @Nullable String key,
            boolean expanded,
            boolean securityBarrier,
            String checkOption,
            boolean hasRules,
            boolean hasTriggers,
            List<String> restrictions,
            boolean unlogged,
            boolean hasGhosts,
            long root,
            List<String> stepped,
            List<String> instead,
            String owner,
            boolean invokersRights,
            List<String> authors,
            boolean rowSecurity,
            boolean filtersRole,
            boolean filtersLender,
            boolean filtered,
            List<String> granted) {}

    private record StoredColumn(
            String name,
            String type,
            String collation,
            String domain,
            boolean hashable,
            boolean isEnum,
            boolean bytewise,
            String storedType,
            @Nullable String defaultSql,
            boolean identity,
            boolean generated) {}

    private RelationReader() {}

    /** A name without a schema is built in, or temporary. */
    public static Relation read(Links links, String schema, String name, String rights) {
        String role = links.session().currentRole();
        // Only the tokens' role is sure to have the use of every schema.
        return links.as(
                rights.isEmpty() ? "" : links.session().tokensRole(), () -> read(links, schema, name, role, rights));
    }

    private static Relation read(Links links, String schema, String name, String role, String rights) {
        String given = schema.isEmpty() ? Quote.name(name) : Quote.name(schema, name);
        List<Stored> found = NeutralQuery.lookUp(
                links,
                Stored.class,
                RELATION,
                given,
                StandIns.IN_USERS_VIEW,
                StandIns.IN_SYSTEM_VIEW,
                StandIns.PRIVATE,
                role,
                rights);
        if (found.isEmpty()) {
            throw new SqlError(SqlState.UNDEFINED_TABLE, "relation \"" + name + "\" does not exist");
        }
        Stored row = found.getFirst();
        if (row.kind == 'm' && links.characteristics().isolation().keepsSnapshot()) {
            PlacedViews.requireNotMoved(links, row.oid, name);
        }
        boolean rewritten = row.hasRules || (row.kind == 'v' && row.hasTriggers);
        Relation.CheckOption checkOption = Relation.CheckOption.valueOf(row.checkOption.toUpperCase(Locale.ROOT));
        Placement placement = Tables.placement(
                row.placement, row.key, () -> Tables.group(row.group, row.keyType, row.owners, row.isolated));
        return new Relation(
                row.root,
                name,
                Quote.name(row.schema, name),
                placement,
                withIdentities(links, attributes(links, List.of(), given), role),
                row.expanded || callsSteppedFunction(links, row)
                        ? new Relation.View(
                                row.securityBarrier,
                                checkOption,
                                row.hasRules,
                                operations(row.instead),
                                row.invokersRights || row.owner.equals(role) ? "" : row.owner,
                                Set.copyOf(row.authors))
                        : null,
                rewritten || (row.kind == 'v' && !schema.isEmpty() && !schema.equals("information_schema")),
                !schema.isEmpty() && (row.kind == 'r' || row.kind == 'p'),
                row.hasTriggers,
                operations(row.stepped),
                !(placement instanceof Placement.Local) && new RoutineFacts(links).policiesWrite(row.oid),
                row.unlogged,
                row.hasGhosts,
                placement instanceof Placement.Local
                        ? Relation.ClockUse.NONE
                        : new RoutineFacts(links).clockUse(row.oid),
                row.kind == 'm' && row.expanded ? unwritable(name) : restrictions(row.restrictions, row.filtered),
                new Access(
                        role,
                        rights,
                        row.owner,
                        row.kind == 'p',
                        row.rowSecurity,
                        row.filtersRole,
                        row.filtersLender,
                        operations(row.granted)));
    }

    /** An identity needs no privilege on its sequence, and a call of nextval() does. */
    private static List<Attribute> withIdentities(Links links, List<Attribute> attributes, String role) {
        return attributes.stream()
                .map(column -> {
                    if (!column.identity() || role.equals(links.session().tokensRole())) {
                        return column;
                    }
                    Tokens call = new Tokens(Objects.requireNonNull(column.defaultSql()));
                    String sequence = NeutralQuery.row(links, "SELECT $1::regclass::oid", call.string(2))
                            .text(0);
                    String draw = "howdah.next_identity('%s'::bigint, '%s'::uuid)"
                            .formatted(sequence, links.cluster().token("identity " + sequence));
                    return new Attribute(column.name(), column.type(), column.storedType(), draw, true, false);
                })
                .toList();
    }

    private static Set<Relation.Operation> operations(List<String> names) {
        return names.stream().map(Relation.Operation::valueOf).collect(Sets.toImmutableEnumSet());
    }

    private static boolean callsSteppedFunction(Links links, Stored relation) {
        RoutineFacts facts = new RoutineFacts(links);
        return relation.kind == 'v'
                && relation.root >= Oids.FIRST_USER
                && facts.needsCluster(facts.reach(List.of(), List.of(relation.oid)));
    }

    /** @param first statements that make the relation, and are undone */
    static List<Attribute> attributes(Links links, List<String> first, String relation) {
        return Row.as(StoredColumn.class, NeutralQuery.after(links, first, OF_RELATION, relation)).stream()
                .map(RelationReader::attribute)
                .toList();
    }

    public static List<Attribute> attributes(Links links, Table table) {
        return attributes(links, List.of(), table.name());
    }

    /** The columns that a table would have for these arrays of OIDs, without those of a pseudo-type. */
    static List<Attribute> storable(Links links, String types, String collations) {
        return NeutralQuery.lookUp(links, StoredColumn.class, OF_TYPES, types, collations).stream()
                .map(RelationReader::attribute)
                .toList();
    }

    private static Attribute attribute(StoredColumn column) {
        KeyType keyType = column.hashable ? KeyType.of(column.type, column.isEnum) : null;
        ValueType type = new ValueType(column.type, column.collation, column.domain, keyType, column.bytewise);
        return new Attribute(
                column.name, type, column.storedType, column.defaultSql, column.identity, column.generated);
    }

    private static Map<Relation.Operation, ErrorFields> unwritable(String view) {
        return Maps.toMap(
                List.of(Relation.Operation.INSERT, Relation.Operation.UPDATE, Relation.Operation.DELETE),
                operation -> new SqlError(
                                SqlState.WRONG_OBJECT_TYPE, "cannot change materialized view \"" + view + "\"")
                        .fields());
    }

    private static Map<Relation.Operation, ErrorFields> restrictions(List<String> triples, boolean filtered) {
        Map<Relation.Operation, ErrorFields> restrictions = new EnumMap<>(Relation.Operation.class);
        for (int i = 0; i < triples.size(); i += 3) {
            String operation = triples.get(i).replace(Restrictions.IF_FILTERED, "");
            if (filtered || operation.equals(triples.get(i))) {
                restrictions.put(
                        Relation.Operation.valueOf(operation.replace(' ', '_')),
                        SqlError.unsupported(triples.get(i + 1), triples.get(i + 2))
                                .fields());
            }
        }
        return restrictions;
    }
}
