package io.howdah.coordinator.cluster.move;

import io.howdah.coordinator.cluster.inventory.Size;

/** A shard that is to change workers, with its estimated size in all of its group's tables. */
public record Move(int group, int shard, int from, int to, Size size) {}
