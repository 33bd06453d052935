package io.howdah.coordinator.session;

import io.howdah.sql.Tokens;
import java.util.List;

/** @param alone whether it is all of its request */
record Statement(Tokens tokens, List<Request.Argument> arguments, boolean alone) {}
