package io.howdah.coordinator.frontend.rest.http;

import io.howdah.model.SqlError;
import java.util.Map;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;

/** An error whose problem JSON needs more than its SQLSTATE tells: another status, or further members. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ProblemDetail problem;

    public Refusal(HttpStatus status, SqlError error) {
        super(error);
        problem = Problems.describe(status, error);
    }

    public Refusal(SqlError error, Map<String, Object> members) {
        this(Problems.status(error.sqlState()), error);
        members.forEach(problem::setProperty);
    }

    ProblemDetail problem() {
        return problem;
    }
}
