package io.howdah.model;

/** Tables whose rows with equal keys are on one worker. */
public record ColocationGroup(int id, KeyType keyType, ShardMap shards) {}
