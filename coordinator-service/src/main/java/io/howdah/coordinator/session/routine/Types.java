package io.howdah.coordinator.session.routine;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Looks types up on the catalog. */
final class Types {
    private static final String TYPE = """
            SELECT format_type(t.oid, $2), t.typtype = 'd', t.typcollation <> 0,
                CASE WHEN base.typcategory = 'A' THEN base.typelem ELSE 0 END,
                format('%s($1::pg_catalog.cstring, %s::pg_catalog.oid, %s)', t.typinput, coalesce(nullif(t.typelem, 0), t.oid), $2::integer),
                base.typrelid
            FROM pg_catalog.pg_type t JOIN pg_catalog.pg_type base ON base.oid = pg_basetype(t.oid) WHERE t.oid = $1
            """;
    private static final String COLUMNS = """
            SELECT attname, atttypid, atttypmod,
                CASE WHEN attcollation <> typcollation THEN attcollation::regcollation::text ELSE '' END
            FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type t ON t.oid = atttypid
            WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum
            """;
    private static final String NAMED = "SELECT $1::text::pg_catalog.regtype::oid, pg_catalog.to_regtypemod($1::text)";
    private static final String OF_TABLE =
            "SELECT reltype FROM pg_catalog.pg_class WHERE oid = $1::text::pg_catalog.regclass";
    private static final String ARRAY =
            "SELECT CASE typcategory WHEN 'A' THEN oid ELSE typarray END FROM pg_catalog.pg_type WHERE oid = $1";

    private final Host host;
    private final Memo memo;

    private record Stored(
            String sql, boolean isDomain, boolean collatable, long element, String reading, long relation) {}

    private record Column(String name, long type, int modifier, String collation) {}

    Types(Host host, Memo memo) {
        this.host = host;
        this.memo = memo;
    }

    private Links links() {
        return host.transaction().links();
    }

    Type of(long oid) {
        return of(oid, -1);
    }

    Type of(ResultColumn.Origin column) {
        return of(Integer.toUnsignedLong(column.type()), column.modifier());
    }

    Type of(long oid, int modifier) {
        String question = oid + " " + modifier;
        Supplier<Type> ask = () -> lookUp(oid, oid == Type.RECORD ? -1 : modifier);
        return memo.get("type", question, ask);
    }

    private Type lookUp(long oid, int modifier) {
        Stored row = links().lookUp(Stored.class, TYPE, Long.toString(oid), Integer.toString(modifier)).stream()
                .findFirst()
                .orElseThrow(() -> new SqlError(SqlState.UNDEFINED_OBJECT, "type with OID " + oid + " does not exist"));
        List<Type.Field> fields = row.relation == 0
                ? null
                : links().lookUp(Column.class, COLUMNS, Long.toString(row.relation)).stream()
                        .map(column -> new Type.Field(
                                column.name, of(column.type, column.modifier).collated(column.collation)))
                        .toList();
        return new Type(
                oid,
                modifier,
                row.sql,
                new Type.Traits(row.isDomain, row.collatable, row.element, row.reading),
                fields,
                "");
    }

    Type record(List<ResultColumn> columns) {
        return of(Type.RECORD)
                .withFields(columns.stream()
                        .map(column -> new Type.Field(column.name(), of(column.origin())))
                        .toList());
    }

    /** As a declaration spells it, which may be with %TYPE or %ROWTYPE. */
    Type declared(Tokens spelled, Namespace scope) {
        int percent = spelled.find(0, spelled.size(), "%");
        if (percent == spelled.size()) {
            Row named = memo.get(
                    "type name",
                    spelled.sql(),
                    () -> links().query(Server.CATALOG, NAMED, spelled.sql()).getFirst());
            return of(named.number(0), named.integer(1));
        }
        Type type =
                spelled.is(percent + 1, "rowtype") ? ofTable(spelled.text(0, percent)) : like(spelled, percent, scope);
        if (percent + 2 == spelled.size()) {
            return type;
        }
        long array = memo.get(
                "array",
                type.oid(),
                () -> links().query(Server.CATALOG, ARRAY, Long.toString(type.oid()))
                        .getFirst()
                        .number(0));
        return of(array, type.modifier());
    }

    private Type ofTable(String name) {
        return of(memo.get(
                "table",
                name,
                () -> links().query(Server.CATALOG, OF_TABLE, name).getFirst().number(0)));
    }

    private Type like(Tokens spelled, int percent, Namespace scope) {
        List<String> name = IntStream.iterate(0, i -> i < percent, i -> i + 2)
                .mapToObj(spelled::name)
                .toList();
        Namespace.Found found = scope.find(name);
        if (found != null && found.fields().isEmpty()) {
            return found.variable().type;
        }
        if (name.size() == 1) {
            throw new SqlError(SqlState.UNDEFINED_OBJECT, "variable \"" + name.getFirst() + "\" does not exist");
        }
        Type table = ofTable(spelled.text(0, percent - 2));
        int place = table.placeOf(name.getLast());
        if (place < 0) {
            throw new SqlError(
                    "42703",
                    "column \"%s\" of relation \"%s\" does not exist"
                            .formatted(name.getLast(), name.get(name.size() - 2)));
        }
        return table.knownFields().get(place).type();
    }
}
