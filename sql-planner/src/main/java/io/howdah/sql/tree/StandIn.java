package io.howdah.sql.tree;

/** Something built in that would describe the catalog alone, and the cluster's answer that takes its place. */
public sealed interface StandIn {
    /** The function or column, as canonical SQL names it. */
    String name();

    /** For calls with so many arguments, which name the figure's subject. */
    record Function(String name, int arguments, ClusterFigure figure) implements StandIn {}

    /** For a column of a system catalog, whose {@code oid} is the figure's subject. */
    record Column(String catalog, String name, ClusterFigure figure) implements StandIn {}
}
