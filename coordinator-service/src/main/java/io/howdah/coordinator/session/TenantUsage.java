package io.howdah.coordinator.session;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.howdah.coordinator.cluster.monitor.Usage;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the statements for one value of a distribution key have cost. */
public record TenantUsage(
        @Schema(description = "The key's colocation group.", example = "1")
        int group,

        @Schema(example = "42") String key,

        @Schema(description = "The key's owner now. Absent if the group is gone.", example = "worker-2") @Nullable
        String worker,

        @Schema(description = "The group's tables.", example = "[\"public.orders\"]")
        List<String> tables,

        @JsonUnwrapped Usage usage) {}
