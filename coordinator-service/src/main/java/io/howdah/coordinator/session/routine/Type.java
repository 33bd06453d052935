package io.howdah.coordinator.session.routine;

import com.google.common.collect.Lists;
import io.howdah.model.SqlError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * @param sql as SQL spells it, with its modifier
 * @param fields null unless it is a row whose fields are known
 * @param collation as SQL spells it; empty for the type's own
 */
record Type(
        long oid,
        int modifier,
        String sql,
        Traits traits,
        @Nullable List<Field> fields,
        String collation) {
    static final long BOOLEAN = 16;
    static final long BIGINT = 20;
    static final long INTEGER = 23;
    static final long TEXT = 25;
    static final long OID = 26;
    static final long CURSOR = 1790;
    static final long RECORD = 2249;
    static final long VOID = 2278;

    /**
     * @param element the OID of its elements' type; 0 unless it is an array
     * @param reading a call that reads {@code $1} as this type, with its modifier
     */
    record Traits(boolean isDomain, boolean collatable, long element, String reading) {}

    record Field(String name, Type type) {}

    boolean isRecord() {
        return oid == RECORD;
    }

    /** Whether its values are OIDs that show as names. */
    boolean namesObjects() {
        return sql.matches("reg(class|type|proc|procedure|oper|operator|namespace|role|config|dictionary|collation)");
    }

    boolean isRow() {
        return isRecord() || fields != null;
    }

    List<Field> knownFields() {
        if (fields == null) {
            throw SqlError.unsupported(
                    "the fields of this record are not known to a function that needs the cluster",
                    "Cast it to a named row type.");
        }
        return fields;
    }

    /** -1 if it has none of that name. */
    int placeOf(String name) {
        return Lists.transform(knownFields(), Field::name).indexOf(name);
    }

    Type withFields(@Nullable List<Field> other) {
        return new Type(oid, modifier, sql, traits, other, collation);
    }

    Type collated(String other) {
        return traits.collatable && !other.isEmpty() ? new Type(oid, modifier, sql, traits, fields, other) : this;
    }
}
