package io.howdah.sql.tree;

import org.jspecify.annotations.Nullable;

/**
 * Something built in that would describe the catalog alone or show Howdah's own objects, and what takes its place. In the
 * SQL of these, {@code @name} is a column of the same row, and {@code @$} is the fact.
 */
public sealed interface StandIn {
    /** For calls, by the name that canonical SQL has for the function. */
    sealed interface OfCalls extends StandIn {
        String name();
    }

    /** For a table or a view of {@code pg_catalog}, {@code information_schema} or {@code howdah}. */
    sealed interface OfCatalog extends StandIn {
        String catalog();
    }

    sealed interface OfColumn extends OfCatalog {
        String name();
    }

    /** For calls with so many arguments, which name the figure's subject. */
    record FigureCall(String name, int arguments, ClusterFigure figure) implements OfCalls {}

    /** Calls go to Howdah's function of the same name, which takes any fact before their own arguments. */
    record OwnCall(String name, @Nullable Fact fact) implements OfCalls {}

    /** The fact is the call's value. */
    record FactCall(String name, Fact fact) implements OfCalls {}

    /** The row's {@code oid} is the figure's subject. */
    record FigureColumn(String catalog, String name, ClusterFigure figure) implements OfColumn {}

    record OwnColumn(
            String catalog,
            String name,
            String sql,
            @Nullable Fact fact) implements OfColumn {}

    /** Only the rows that meet the condition are there. */
    record Rows(String catalog, String condition) implements OfCatalog {}

    /** The rows are those of Howdah's function of the same name, which takes any fact. */
    record OwnRows(String catalog, @Nullable Fact fact) implements OfCatalog {}
}
