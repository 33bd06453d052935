package io.howdah.cli.command;

import io.howdah.cli.client.ResultField;
import io.howdah.cli.terminal.StandardOutput;
import io.howdah.cli.terminal.TablePrinter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Prints the items of an admin reply as a table. */
final class Listing {
    private static final Set<String> NUMBERS = Set.of(
            "id",
            "group",
            "index",
            "shards",
            "shardCount",
            "rows",
            "skew",
            "minHash",
            "maxHash",
            "done",
            "total",
            "calls",
            "errors");

    private Listing() {}

    /** @param members the items' members to show; a slash leads into an object */
    static void print(Iterable<JsonNode> items, String... members) {
        TablePrinter table = new TablePrinter(StandardOutput::print);
        table.columns(Stream.of(members).map(Listing::column).toList());
        int count = 0;
        for (JsonNode item : items) {
            List<@Nullable String> cells = new ArrayList<>();
            Stream.of(members).forEach(member -> cells.add(cell(member, item.at("/" + member))));
            table.row(cells);
            count++;
        }
        table.finish(count, "");
    }

    static String size(long bytes) {
        int unit = bytes < 1000 ? 0 : Math.min(4, (int) Math.log10((double) bytes) / 3);
        return unit == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %cB", bytes / Math.pow(1000, unit), "kMGT".charAt(unit - 1));
    }

    private static ResultField column(String member) {
        String name = member.substring(member.indexOf('/') + 1);
        return new ResultField(
                name.replaceAll("[A-Z]", " $0").toLowerCase(Locale.ROOT),
                NUMBERS.contains(name) || name.startsWith("bytes") || name.endsWith("Ms") ? "numeric" : "text");
    }

    private static String cell(String member, JsonNode value) {
        if (value.isArray()) {
            return value.valueStream().map(JsonNode::asString).collect(Collectors.joining(", "));
        }
        if (value.isObject()) {
            return value.propertyStream()
                    .map(each -> each.getKey() + " " + each.getValue().asString())
                    .collect(Collectors.joining(", "));
        }
        if (member.endsWith("Ms") && value.isFloatingPointNumber()) {
            return String.format(Locale.ROOT, "%.2f", value.asDouble());
        }
        if (member.matches("rows|bytes") && !value.isNumber()) {
            return "unknown";
        }
        return member.startsWith("bytes") && value.isNumber() ? size(value.asLong()) : value.asString("");
    }
}
