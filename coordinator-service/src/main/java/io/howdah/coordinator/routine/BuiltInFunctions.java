package io.howdah.coordinator.routine;

import io.howdah.sql.statement.ClockNames;
import io.howdah.sql.tree.Routine.Place;
import java.util.Set;

/** Where PostgreSQL's own functions that are not immutable may run. One that is not listed stays on the catalog. */
final class BuiltInFunctions {
    /** They are stable only because they read settings or the schema, which every server has alike. */
    private static final Set<String> PURE = names("""
            age array_to_json array_to_string concat concat_ws convert convert_from convert_to date date_add
            date_part date_subtract date_trunc enum_first enum_last enum_range extract format generate_series length
            make_timestamptz money numeric overlaps pg_collation_for pg_input_is_valid pg_typeof phraseto_tsquery
            plainto_tsquery quote_literal quote_nullable row_to_json time timestamp timestamptz timetz timezone
            to_char to_date to_json to_jsonb to_number to_timestamp to_tsquery to_tsvector ts_headline
            websearch_to_tsquery xml xml_is_well_formed""");

    private static final Set<String> SESSION = names("""
            current_database current_schema current_schemas current_setting pg_backend_pid version""");

    private static final Set<String> VOLATILE = names("""
            array_sample array_shuffle clock_timestamp gen_random_uuid pg_sleep pg_sleep_for pg_sleep_until random
            random_normal timeofday uuidv4 uuidv7""");

    private static final Set<String> SEQUENCE = Set.of("currval", "lastval", "nextval", "setval");

    private BuiltInFunctions() {}

    private static Set<String> names(String list) {
        return Set.of(list.split("\\s"));
    }

    static Place reach(String name, boolean isVolatile) {
        if (isVolatile) {
            return VOLATILE.contains(name)
                    ? Place.VOLATILE
                    : SEQUENCE.contains(name) ? Place.SEQUENCE : Place.CATALOG_VOLATILE;
        }
        if (PURE.contains(name) || name.startsWith("json_") || name.startsWith("jsonb_")) {
            return Place.PURE;
        }
        return SESSION.contains(name) || ClockNames.FUNCTIONS.contains(name) ? Place.SESSION : Place.CATALOG;
    }
}
