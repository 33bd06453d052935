package io.howdah.sql.plpgsql;

import io.howdah.sql.lexer.Tokens;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One statement of PL/pgSQL. A label that it lacks is empty. */
public sealed interface Code {
    /** A statement in its place. */
    record Line(int number, Code code) {}

    record Block(String label, List<Declared> declarations, List<Line> body, List<Handler> handlers) implements Code {}

    record Handler(List<Condition> conditions, List<Line> body) {}

    /** @param isCode whether the text is an SQLSTATE, and not a name such as {@code others} */
    record Condition(String text, boolean isCode) {}

    /** @param path the subscripts, with any fields after them; empty for all of what the name stands for */
    record Assign(List<String> name, Tokens path, Tokens value) implements Code {}

    record Branch(Tokens condition, List<Line> body) {}

    record If(List<Branch> branches, List<Line> otherwise) implements Code {}

    /** @param subject what the branches' lists are compared with, if they are lists */
    record Case(
            @Nullable Tokens subject,
            List<Branch> branches,
            @Nullable List<Line> otherwise) implements Code {}

    record Loop(String label, Head head, List<Line> body) implements Code {}

    /** What a loop goes through. */
    sealed interface Head {}

    record Forever() implements Head {}

    record While(Tokens condition) implements Head {}

    record Counting(
            String name,
            boolean reverse,
            Tokens from,
            Tokens to,
            @Nullable Tokens by) implements Head {}

    record Rows(List<List<String>> targets, Query query) implements Head {}

    record CursorRows(String name, String cursor, List<CursorArgument> arguments) implements Head {}

    record Elements(List<List<String>> targets, int slice, Tokens array) implements Head {}

    /** EXIT or CONTINUE. */
    record Leave(boolean exits, String label, @Nullable Tokens condition) implements Code {}

    record Return(@Nullable Tokens value) implements Code {}

    record ReturnNext(@Nullable Tokens value) implements Code {}

    record ReturnQuery(Query query) implements Code {}

    /** With no condition, format or options, it raises again what its handler caught. */
    record Raise(
            String level,
            @Nullable Condition condition,
            @Nullable Tokens format,
            List<Tokens> values,
            List<Option> options)
            implements Code {}

    record Option(String name, Tokens value) {}

    record Assert(Tokens condition, @Nullable Tokens message) implements Code {}

    /** @param into empty if it has no INTO */
    record Run(Query query, List<List<String>> into, boolean strict) implements Code {}

    record Perform(Tokens query) implements Code {}

    /** CALL or DO. */
    record Call(Tokens statement) implements Code {}

    record Diagnostics(boolean stacked, List<Item> items) implements Code {}

    record Item(List<String> target, String name) {}

    /**
     * @param scroll SCROLL, NO SCROLL or empty
     * @param query null for a cursor that was declared with one
     */
    record Open(
            List<String> cursor, String scroll, @Nullable Query query, List<CursorArgument> arguments)
            implements Code {}

    /** @param name empty if it goes by its place */
    record CursorArgument(String name, Tokens value) {}

    /**
     * FETCH or, with no targets, MOVE.
     *
     * @param direction the words before any count
     */
    record Fetch(
            List<String> cursor, String direction, @Nullable Tokens count, List<List<String>> into) implements Code {}

    record Close(List<String> cursor) implements Code {}

    record End(boolean commits, boolean chains) implements Code {}

    record Nothing() implements Code {}

    /** SQL to run. */
    sealed interface Query {}

    record Written(Tokens sql) implements Query {}

    /** What EXECUTE is given. */
    record Computed(Tokens text, List<Tokens> using) implements Query {}
}
