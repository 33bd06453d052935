package io.howdah.coordinator.result;

import io.howdah.model.ErrorFields;

/** @param severity such as NOTICE or WARNING */
public record ServerNotice(String severity, ErrorFields fields) {}
