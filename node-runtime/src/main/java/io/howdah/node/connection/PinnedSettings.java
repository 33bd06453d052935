package io.howdah.node.connection;

import static java.util.Map.entry;

import java.util.HashMap;
import java.util.Map;

/** The settings that every connection starts with, so that no server's own configuration changes an answer. */
final class PinnedSettings {
    /** A session gets the catalog's values of these, on every server. The driver sets TimeZone itself. */
    static final Map<String, String> UNTIL_SET = Map.ofEntries(
            entry("DateStyle", "ISO, MDY"),
            entry("IntervalStyle", "postgres"),
            entry("timezone_abbreviations", "Default"),
            entry("bytea_output", "hex"),
            entry("xmlbinary", "base64"),
            entry("xmloption", "content"),
            entry("lc_monetary", "C"),
            entry("lc_numeric", "C"),
            entry("lc_time", "C"),
            entry("default_text_search_config", "pg_catalog.english"),
            entry("search_path", "\"$user\", public"),
            entry("transform_null_equals", "off"),
            entry("backslash_quote", "safe_encoding"),
            entry("check_function_bodies", "on"),
            entry("quote_all_identifiers", "off"),
            entry("row_security", "on"),
            entry("gin_fuzzy_search_limit", "0"),
            entry("client_min_messages", "notice"),
            entry("default_transaction_isolation", "read committed"),
            entry("default_transaction_read_only", "off"),
            entry("default_transaction_deferrable", "off"),
            entry("statement_timeout", "0"),
            entry("lock_timeout", "0"));

    private static final Map<String, String> ALWAYS = Map.of(
            // Rows travel as text, which must be exact and read the same everywhere.
            "extra_float_digits", "1",
            "standard_conforming_strings", "on",
            "array_nulls", "on",
            // A connection is idle while it is pooled, and while other servers work.
            "idle_session_timeout", "0",
            "idle_in_transaction_session_timeout", "0",
            "transaction_timeout", "0",
            "exit_on_error", "off",
            // The server must free the locks of a host that has vanished, where the system's default takes hours.
            "tcp_keepalives_idle", "10",
            "tcp_keepalives_interval", "5",
            "tcp_keepalives_count", "3");

    private PinnedSettings() {}

    static Map<String, String> and(Map<String, String> more) {
        Map<String, String> all = new HashMap<>(UNTIL_SET);
        all.putAll(ALWAYS);
        all.putAll(more);
        return all;
    }
}
