package io.howdah.coordinator.transaction.link;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.collect.Maps;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.howdah.rpc.Settings;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * A session's settings at one time, and what follows from them. Sessions that have changed none share one.
 *
 * @param all those that differ from PostgreSQL's own defaults, and maybe others
 * @param forWorkers those of them that a worker's connection gets
 * @param digest differs wherever a statement's text could mean something else
 */
record SettingValues(Map<String, String> all, Settings forWorkers, long digest) {
    /** They would end a worker's connection for being idle, or are the coordinator's to enforce. */
    static final Set<String> CATALOG_ONLY = Set.of(
            "statement_timeout",
            "transaction_timeout",
            "idle_in_transaction_session_timeout",
            "idle_session_timeout",
            "default_transaction_isolation",
            "default_transaction_read_only",
            "default_transaction_deferrable");

    private static final int MOST_CHARACTERS = 1_000_000;
    private static final LoadingCache<Map<String, String>, SettingValues> KNOWN = Caffeine.newBuilder()
            .maximumWeight(MOST_CHARACTERS)
            .weigher((Map<String, String> all, SettingValues same) ->
                    all.toString().length())
            .executor(Runnable::run)
            .build(SettingValues::make);

    static SettingValues of(Map<String, String> values) {
        return KNOWN.get(Map.copyOf(values));
    }

    private static SettingValues make(Map<String, String> all) {
        Map<String, String> forWorkers = new TreeMap<>(
                Maps.filterKeys(all, name -> !CATALOG_ONLY.contains(name) && !name.startsWith("howdah.")));
        Hasher digest = Hashing.farmHashFingerprint64().newHasher();
        forWorkers.forEach((name, value) -> {
            // A function that claims to be IMMUTABLE may read a custom one, and its value then stays in the plan.
            if (!name.equals("application_name")) {
                digest.putUnencodedChars(name + "=" + value + "\0");
            }
        });
        return new SettingValues(
                all,
                Settings.newBuilder().putAllValues(forWorkers).build(),
                digest.hash().asLong());
    }
}
