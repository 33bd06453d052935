package io.howdah.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** The statements of an SQL resource. Each ends at a line that ends in a semicolon, unless an indented one follows. */
record Script(List<String> statements) {
    /** {@code values} take the places of {@code ${name}}. */
    static Script read(String name, Map<String, ?> values) throws IOException {
        String text = IOUtils.toString(Script.class.getResource(name), UTF_8);
        for (Map.Entry<String, ?> value : values.entrySet()) {
            text = text.replace("${" + value.getKey() + "}", value.getValue().toString());
        }
        return new Script(Stream.of(text.split(";\n(?! )", -1))
                .map(String::strip)
                .filter(statement -> !statement.isEmpty())
                .toList());
    }

    void runOn(Contender contender) throws IOException, SQLException {
        try (Contender.Client client = contender.connect()) {
            runOn(contender.engine(), client);
        }
    }

    /** Leaves out what places tables, where there is only one server. */
    void runOn(Contender.Engine engine, Contender.Client client) throws IOException, SQLException {
        for (String statement : statements) {
            if (engine.distributes() || !statement.startsWith("SELECT create_")) {
                client.run(statement);
            }
        }
    }
}
