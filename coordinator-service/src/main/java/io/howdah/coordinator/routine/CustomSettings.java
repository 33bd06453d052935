package io.howdah.coordinator.routine;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import java.util.List;
import org.springframework.stereotype.Component;

/** PostgreSQL does not list custom settings, so a session looks out for the names that the users' code spells. */
@Component
public final class CustomSettings {
    /**
     * Printing a stored expression locks its tables, so its constants are read as they are stored. The OIDs are those of
     * current_setting and set_config.
     */
    private static final String NAMES = """
            WITH code (body) AS (
                SELECT prosrc FROM pg_proc WHERE $2::boolean AND oid >= 16384 AND pg_has_role(proowner, 'USAGE')
                UNION ALL SELECT $1
            ), stored (tree) AS (
                SELECT prosqlbody::text FROM pg_proc WHERE oid >= 16384
                UNION ALL SELECT concat(polqual, polwithcheck) FROM pg_policy
                UNION ALL SELECT conbin::text FROM pg_constraint WHERE oid >= 16384
                UNION ALL SELECT adbin::text FROM pg_attrdef
                UNION ALL SELECT tgqual::text FROM pg_trigger
                UNION ALL SELECT ev_action::text FROM pg_rewrite WHERE oid >= 16384
            )
            SELECT DISTINCT lower(name) FROM (
                SELECT coalesce(found[1], found[2])
                FROM code, regexp_matches(body, '''(\\w+(?:\\.\\w+)+)''|\\m(?:set|local|session)\\s+"?(\\w+(?:\\.\\w+)+)', 'gi') found
                WHERE body ILIKE '%set%' AND (found[2] IS NOT NULL OR body ~* 'set_config|current_setting')
                UNION ALL
                SELECT convert_from((
                    SELECT string_agg(set_byte('.', 0, byte::integer & 255), '' ORDER BY place)
                    FROM string_to_table(found[1], ' ') WITH ORDINALITY b (byte, place)), getdatabaseencoding())
                FROM stored, regexp_matches(tree, ':funcid (?:2077|2078|3294) [^{]*[{]CONST [^[{}]*[[](?: -?[0-9]+){4} ([-0-9 ]+) ]', 'g') found
                WHERE $2::boolean) spelled (name)
            WHERE name ~ '^[[:alpha:]_]\\w*([.]\\w+)+$' AND lower(name) NOT IN (SELECT lower(name) FROM pg_settings)
            """;

    private record Stored(long version, List<String> names) {}

    private volatile Stored stored = new Stored(-1, List.of());

    /**
     * Reads the session's settings, after code has run on the catalog.
     *
     * @param code what ran besides stored functions
     */
    public void readBack(Transaction transaction, String code) {
        long version = transaction.schema().read();
        Stored known = stored;
        if (transaction.seesOwnSchema()) {
            known = new Stored(version, names(transaction.links(), "", true));
        } else if (known.version != version) {
            known = new Stored(version, names(transaction.links(), "", true));
            stored = known;
        }
        transaction.links().session().watchStored(version, known.names);
        transaction.links().session().watch(code.isEmpty() ? List.of() : names(transaction.links(), code, false));
        transaction.settings().read();
    }

    /** Code that is newer than the last reading may spell the name of a setting that was made before. */
    public void catchUp(Transaction transaction, long version) {
        long watched = transaction.links().session().watchedVersion();
        if (watched >= 0 && (watched < version || transaction.schema().hasChanged())) {
            readBack(transaction, "");
        }
    }

    private static List<String> names(Links links, String code, boolean stored) {
        return links.query(Server.CATALOG, NAMES, code, Boolean.toString(stored)).stream()
                .map(row -> row.text(0))
                .toList();
    }
}
