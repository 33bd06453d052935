package io.howdah.coordinator.session.routine;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.routine.SettingUse;
import io.howdah.coordinator.routine.Signature;
import io.howdah.coordinator.transaction.Transaction;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A routine's own settings, which last for one call. After an error, the rollback that must follow restores them. */
final class SetClauses {
    private static final String CURRENT = "SELECT pg_catalog.current_setting($1, true)";

    private SetClauses() {}

    static void around(Host host, Signature routine, Runnable call) {
        Map<String, @Nullable String> own = new LinkedHashMap<>();
        Map<String, @Nullable String> before = new LinkedHashMap<>();
        for (String setting : routine.settings()) {
            String name = setting.substring(0, setting.indexOf('='));
            own.put(name, setting.substring(name.length() + 1));
            before.put(name, current(host, name));
        }
        set(host, own);
        Map<String, @Nullable String> inside = new HashMap<>();
        own.keySet().forEach(name -> inside.put(name, current(host, name)));
        call.run();
        before.keySet()
                .removeIf(name ->
                        !Objects.equals(inside.get(name), current(host, name)) && setsForSession(host, routine, name));
        set(host, before);
    }

    /** A plain SET in the body outlasts the call. */
    private static boolean setsForSession(Host host, Signature routine, String name) {
        return new RoutineFacts(host.transaction().links())
                .reach(List.of(Long.toString(routine.oid())), List.of()).settings().stream()
                        .anyMatch(use -> use instanceof SettingUse.Assignment set
                                && !set.local()
                                && set.name().equalsIgnoreCase(name));
    }

    private static @Nullable String current(Host host, String name) {
        return host.transaction()
                .links()
                .query(Server.CATALOG, CURRENT, name)
                .getFirst()
                .nullable(0);
    }

    private static void set(Host host, Map<String, @Nullable String> values) {
        if (!values.isEmpty()) {
            Transaction transaction = host.transaction();
            transaction
                    .links()
                    .session()
                    .watch(values.keySet().stream()
                            .filter(name -> name.contains("."))
                            .toList());
            values.forEach((name, value) -> transaction
                    .links()
                    .query(Server.CATALOG, "SELECT pg_catalog.set_config($1, $2, true)", name, value));
            transaction.settings().read();
        }
    }
}
