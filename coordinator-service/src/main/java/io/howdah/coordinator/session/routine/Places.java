package io.howdah.coordinator.session.routine;

import io.howdah.sql.plpgsql.Code;

/** Names a statement's kind as PostgreSQL does in an error's context. */
final class Places {
    private Places() {}

    static String of(Code.Line line) {
        return "line " + line.number() + " at " + kind(line.code());
    }

    private static String kind(Code code) {
        return switch (code) {
            case Code.Block block -> "statement block";
            case Code.Assign assign -> "assignment";
            case Code.If branches -> "IF";
            case Code.Case cases -> "CASE";
            case Code.Loop loop -> kind(loop.head());
            case Code.Leave leave -> leave.exits() ? "EXIT" : "CONTINUE";
            case Code.Return value -> "RETURN";
            case Code.ReturnNext next -> "RETURN NEXT";
            case Code.ReturnQuery query -> "RETURN QUERY";
            case Code.Raise raise -> "RAISE";
            case Code.Assert check -> "ASSERT";
            case Code.Run run -> run.query() instanceof Code.Computed ? "EXECUTE" : "SQL statement";
            case Code.Perform perform -> "PERFORM";
            case Code.Call call -> call.statement().is(0, "do") ? "DO" : "CALL";
            case Code.Diagnostics get -> get.stacked() ? "GET STACKED DIAGNOSTICS" : "GET DIAGNOSTICS";
            case Code.Open open -> "OPEN";
            case Code.Fetch fetch -> fetch.into().isEmpty() ? "MOVE" : "FETCH";
            case Code.Close close -> "CLOSE";
            case Code.End end -> end.commits() ? "COMMIT" : "ROLLBACK";
            case Code.Nothing nothing -> "NULL";
        };
    }

    private static String kind(Code.Head head) {
        return switch (head) {
            case Code.Forever forever -> "LOOP";
            case Code.While condition -> "WHILE";
            case Code.Counting counting -> "FOR with integer loop variable";
            case Code.Rows rows ->
                rows.query() instanceof Code.Computed ? "FOR over EXECUTE statement" : "FOR over SELECT rows";
            case Code.CursorRows rows -> "FOR over cursor";
            case Code.Elements elements -> "FOREACH over array";
        };
    }
}
