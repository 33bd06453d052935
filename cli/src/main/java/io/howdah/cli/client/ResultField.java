package io.howdah.cli.client;

/** A result's column. Its type is a {@code pg_type.typname}. */
public record ResultField(String name, String type) {}
