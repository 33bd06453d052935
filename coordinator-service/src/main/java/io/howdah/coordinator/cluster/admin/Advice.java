package io.howdah.coordinator.cluster.admin;

import io.howdah.coordinator.schema.placement.Redistribution;
import io.howdah.model.Quote;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A placement for each local table. */
public record Advice(
        @Schema(description = "The tenant column. Absent if none was found.") @Nullable
        String key,

        List<Proposal> tables,

        @Schema(description = "Places the tables. Its comments repeat the rest.")
        String sql) {
    public record Proposal(
            String name,
            Redistribution.Kind placement,
            @Nullable String key,
            long bytes,
            String reason,

            @Schema(description = "The constraints that will cost a write a second server.")
            List<Cost> costs,

            @Schema(description = "What would be refused with 0A000.")
            List<String> refusals) {}

    public record Cost(String constraint, String remedy) {}

    static Advice of(@Nullable String key, List<Proposal> tables) {
        StringBuilder sql = new StringBuilder(comment(
                key == null
                        ? "No tenant column was found. Name one as the key."
                        : "The tenant column is " + key + "."));
        for (Proposal table : tables) {
            sql.append('\n').append(comment(table.name + ": " + table.reason + "."));
            table.costs.forEach(
                    cost -> sql.append(comment("  Costs a second server: " + cost.constraint + ". " + cost.remedy)));
            table.refusals.forEach(refusal -> sql.append(comment("  Refused: " + refusal + ".")));
            if (table.placement == Redistribution.Kind.HASHED) {
                sql.append("SELECT create_distributed_table(%s, %s);\n"
                        .formatted(Quote.literal(table.name), Quote.literal(table.key)));
            } else if (table.placement == Redistribution.Kind.REFERENCE) {
                sql.append("SELECT create_reference_table(%s);\n".formatted(Quote.literal(table.name)));
            }
        }
        return new Advice(key, tables, sql.toString());
    }

    private static String comment(String text) {
        return "-- " + text.replaceAll("\\p{Cntrl}", " ") + "\n";
    }
}
