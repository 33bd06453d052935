package io.howdah.sql.tree;

import java.util.List;

/** A query or a write. */
public sealed interface Statement permits Query, Write, Statement.WriteWith {
    /** A write, and the common table expressions that could not be written out where it uses them. */
    record WriteWith(List<Query.Cte> ctes, boolean recursive, Write write) implements Statement {}
}
