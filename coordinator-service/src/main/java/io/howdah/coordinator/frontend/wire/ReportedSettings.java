package io.howdah.coordinator.frontend.wire;

import io.howdah.coordinator.session.Session;
import io.howdah.pg.BackendMessage;
import io.howdah.pg.MessageWriter;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells a client the settings that PostgreSQL reports, at first and whenever they change. */
final class ReportedSettings {
    /** With what they are if the session has no value. */
    private static final Map<String, String> CHANGING = Map.of(
            "DateStyle",
            "ISO, MDY",
            "TimeZone",
            "UTC",
            "IntervalStyle",
            "postgres",
            "application_name",
            "",
            "default_transaction_read_only",
            "off",
            "search_path",
            "\"$user\", public",
            "standard_conforming_strings",
            "on");

    private final MessageWriter out;
    private final WireLogin.Catalog catalog;
    private final Map<String, String> told = new HashMap<>();
    private @Nullable Map<String, String> last;

    ReportedSettings(MessageWriter out, WireLogin.Catalog catalog) {
        this.out = out;
        this.catalog = catalog;
    }

    void report(Session session) {
        Map<String, String> settings = session.settings();
        if (settings.equals(last)) {
            return;
        }
        last = settings;
        out.use(session.encoding());
        tell("client_encoding", session.encoding().name());
        CHANGING.forEach((name, usual) -> tell(name, settings.getOrDefault(name, usual)));
        tell("scram_iterations", settings.getOrDefault("scram_iterations", catalog.scramIterations()));
        tell("server_version", catalog.version());
        tell("server_encoding", catalog.encoding());
        tell("session_authorization", session.loginRole());
        tell("integer_datetimes", "on");
        tell("is_superuser", "off");
        tell("in_hot_standby", "off");
    }

    private void tell(String name, String value) {
        if (!value.equals(told.put(name, value))) {
            out.write(new BackendMessage.ParameterStatus(name, value));
        }
    }
}
