package io.howdah.model;

import java.util.Map;

/** An error as PostgreSQL reports one: a SQLSTATE, a short message, and perhaps a detail and a hint. */
public final class SqlError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorFields fields;

    public SqlError(ErrorFields fields) {
        super(fields.message());
        this.fields = fields;
    }

    public SqlError(String sqlState, String message) {
        this(new ErrorFields(sqlState, message, "", "", 0, "", "", "", "", "", Map.of()));
    }

    /** Something that one PostgreSQL would do and Howdah does not. The hint says what to do instead. */
    public static SqlError unsupported(String message, String hint) {
        return new SqlError(SqlState.FEATURE_NOT_SUPPORTED, message).withHint(hint);
    }

    public ErrorFields fields() {
        return fields;
    }

    public String sqlState() {
        return fields.sqlState();
    }

    public boolean is(String sqlState) {
        return sqlState().equals(sqlState);
    }

    public SqlError withMessage(String message) {
        return copy(message, fields.detail(), fields.hint(), fields.position(), fields.column(), fields.node());
    }

    public SqlError withDetail(String detail) {
        return copy(fields.message(), detail, fields.hint(), fields.position(), fields.column(), fields.node());
    }

    /** A constraint's error has values in its detail, as the role that it was checked for may see them. */
    public SqlError withoutValues() {
        return sqlState().startsWith("23") && !fields.table().isEmpty() ? withDetail("") : this;
    }

    public SqlError withHint(String hint) {
        return copy(fields.message(), fields.detail(), hint, fields.position(), fields.column(), fields.node());
    }

    public SqlError withPosition(int position) {
        return copy(fields.message(), fields.detail(), fields.hint(), position, fields.column(), fields.node());
    }

    public SqlError withColumn(String column) {
        return copy(fields.message(), fields.detail(), fields.hint(), fields.position(), column, fields.node());
    }

    public SqlError withContext(String context) {
        return new SqlError(new ErrorFields(
                fields.sqlState(),
                fields.message(),
                fields.detail(),
                fields.hint(),
                fields.position(),
                fields.constraint(),
                fields.table(),
                fields.column(),
                context,
                fields.node(),
                fields.further()));
    }

    /** Names the server that failed, unless one is named already. */
    public SqlError on(String node) {
        String first = fields.node().isEmpty() ? node : fields.node();
        return copy(fields.message(), fields.detail(), fields.hint(), fields.position(), fields.column(), first);
    }

    private SqlError copy(String message, String detail, String hint, int position, String column, String node) {
        SqlError copy = new SqlError(new ErrorFields(
                fields.sqlState(),
                message,
                detail,
                hint,
                position,
                fields.constraint(),
                fields.table(),
                column,
                fields.context(),
                node,
                fields.further()));
        copy.setStackTrace(getStackTrace());
        return copy;
    }
}
