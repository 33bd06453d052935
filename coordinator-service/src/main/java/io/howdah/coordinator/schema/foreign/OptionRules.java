package io.howdah.coordinator.schema.foreign;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** The options that each kind of object may have. The lists are fixed, so that none can reach the driver unchecked. */
public enum OptionRules {
    SERVER("host port dbname sslmode application_name connect_timeout read_timeout idle_timeout keep_connections"
            + " fdw_startup_cost fdw_tuple_cost extensions parallel_commit parallel_abort mpp_execute "
            + Tuning.OF_TABLES),
    USER_MAPPING("user password"),
    TABLE("schema_name table_name mpp_execute " + Tuning.OF_TABLES),
    SEGMENT("schema_name table_name " + Tuning.OF_TABLES),
    COLUMN("column_name"),
    IMPORT("import_collate import_default import_generated import_not_null");

    /** An enum's constants cannot use its own fields. */
    private static final class Tuning {
        static final String OF_TABLES =
                "analyze_sampling use_remote_estimate fetch_size batch_size async_capable updatable truncatable";
    }

    private static final int LONGEST_NAME = 63;

    private static final String INVALID_OPTION_NAME = "HV00D";
    private static final int LONGEST_TIMEOUT = 86_400;

    @SuppressWarnings("ImmutableEnumChecker") // List.of() cannot be changed.
    private final List<String> names;

    OptionRules(String names) {
        this.names = List.of(names.split(" ", -1));
    }

    /** No error shows the value, which may be a password in the wrong place. */
    public void check(String name, String value) {
        if (!names.contains(name)) {
            throw new SqlError(INVALID_OPTION_NAME, "invalid option \"" + name + "\"")
                    .withHint("Valid options in this context are: " + String.join(", ", names) + ".");
        }
        switch (name) {
            case "host" ->
                require(
                        name,
                        value.matches(
                                "[A-Za-z0-9_][A-Za-z0-9._-]{0,252}|[0-9A-Fa-f]{0,4}:[0-9A-Fa-f]{0,4}:[0-9A-Fa-f:.]{1,40}"),
                        "one host name or IP address");
            case "port" -> require(name, isNumber(value, 1, 65_535), "a number from 1 to 65535");
            case "sslmode" ->
                require(
                        name,
                        value.matches("disable|allow|prefer|require|verify-ca|verify-full"),
                        "disable, allow, prefer, require, verify-ca or verify-full");
            case "connect_timeout" ->
                require(name, isNumber(value, 1, LONGEST_TIMEOUT), "seconds, from 1 to " + LONGEST_TIMEOUT);
            case "read_timeout" ->
                require(
                        name,
                        isNumber(value, 0, LONGEST_TIMEOUT),
                        "seconds, up to " + LONGEST_TIMEOUT + ", or 0 for no limit");
            case "idle_timeout" ->
                require(name, isNumber(value, 0, LONGEST_TIMEOUT), "seconds, up to " + LONGEST_TIMEOUT);
            case "fetch_size", "batch_size" ->
                require(name, isNumber(value.strip(), 1, Integer.MAX_VALUE), "a whole number above 0");
            case "fdw_startup_cost", "fdw_tuple_cost" ->
                require(
                        name,
                        value.strip().matches("[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,2})?"),
                        "a number, 0 or more");
            case "analyze_sampling" ->
                require(
                        name,
                        value.matches("off|auto|random|system|bernoulli"),
                        "off, auto, random, system or bernoulli");
            case "keep_connections",
                    "use_remote_estimate",
                    "async_capable",
                    "updatable",
                    "truncatable",
                    "parallel_commit",
                    "parallel_abort",
                    "import_collate",
                    "import_default",
                    "import_generated",
                    "import_not_null" -> {
                if (!value.matches("(?i)true|false|on|off")) {
                    throw new SqlError(SqlState.SYNTAX_ERROR, name + " requires a Boolean value")
                            .withHint("It must be true, false, on or off.");
                }
            }
            case "application_name" -> require(name, value.matches("[ -~]{0,255}"), "printable ASCII");
            case "mpp_execute" ->
                require(
                        name,
                        value.matches("(?i)all segments|multi servers|any|coordinator|master"),
                        "'all segments', 'multi servers', 'any' or 'coordinator'");
            case "password", "extensions" -> {}
            default -> require(name, isName(value), "a name of 1 to " + LONGEST_NAME + " bytes");
        }
    }

    static String requireName(String name) {
        if (!isName(name)) {
            throw new SqlError("42602", "a name must have 1 to " + LONGEST_NAME + " bytes");
        }
        return name;
    }

    private static boolean isName(String value) {
        return !value.isEmpty()
                && value.indexOf('\0') < 0
                && value.getBytes(StandardCharsets.UTF_8).length <= LONGEST_NAME;
    }

    private static boolean isNumber(String value, int least, int most) {
        return value.matches("[0-9]{1,10}") && Long.parseLong(value) >= least && Long.parseLong(value) <= most;
    }

    private static void require(String name, boolean valid, String wanted) {
        if (!valid) {
            throw new SqlError(SqlState.INVALID_PARAMETER_VALUE, "invalid value for option \"" + name + "\"")
                    .withHint("It must be " + wanted + ".");
        }
    }
}
