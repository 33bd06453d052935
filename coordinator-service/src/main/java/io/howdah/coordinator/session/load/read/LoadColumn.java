package io.howdah.coordinator.session.load.read;

import io.howdah.coordinator.result.ResultColumn.Scalar;
import io.howdah.coordinator.result.ResultColumn.Shape;

/** A column of the table, as far as reading a file needs to know it. */
public record LoadColumn(String name, Shape shape, boolean nullable, boolean hasDefault, boolean generated) {
    /** How people's spelling of a value can differ from PostgreSQL's. */
    enum Kind {
        INTEGER,
        NUMBER,
        DATE,
        /** Passed on as it is, but never blank. */
        TOKEN,
        /** Passed on as it is. */
        TEXT
    }

    Kind kind() {
        if (!(shape instanceof Scalar(String type))) {
            return Kind.TOKEN;
        }
        return switch (type) {
            case "int2", "int4", "int8" -> Kind.INTEGER;
            case "numeric", "float4", "float8", "money" -> Kind.NUMBER;
            case "date", "timestamp", "timestamptz" -> Kind.DATE;
            case "bool", "uuid", "json", "jsonb", "time", "timetz", "interval", "inet", "cidr" -> Kind.TOKEN;
            default -> Kind.TEXT;
        };
    }
}
