package io.howdah.cli.client;

import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** A problem that the coordinator reported, before the first row or after it. */
public final class ApiError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;
    private final transient JsonNode problem;

    ApiError(int status, JsonNode problem) {
        super(describe(status, problem));
        this.status = status;
        this.problem = problem;
    }

    /** The reply's HTTP status, which is 200 for an error after the first row. */
    public int status() {
        return status;
    }

    public JsonNode problem() {
        return problem;
    }

    /** Empty if the problem is not about SQL. */
    public String sqlState() {
        return problem.path("sqlState").asString("");
    }

    private static String describe(int status, JsonNode problem) {
        return member(problem, "detail").or(() -> member(problem, "title")).orElse("HTTP status " + status)
                + member(problem, "sqlState").map(state -> " (" + state + ")").orElse("")
                + member(problem, "errorDetail").map("\ndetail: "::concat).orElse("")
                + member(problem, "hint").map("\nhint: "::concat).orElse("");
    }

    private static Optional<String> member(JsonNode problem, String name) {
        return problem.path(name).stringValueOpt().filter(text -> !text.isEmpty());
    }
}
