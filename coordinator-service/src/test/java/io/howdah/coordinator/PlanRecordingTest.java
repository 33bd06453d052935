package io.howdah.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.coordinator.execution.Description;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.schema.catalog.Canonical;
import io.howdah.coordinator.schema.catalog.LiveCatalog;
import io.howdah.coordinator.schema.catalog.SchemaFacts;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.Session;
import io.howdah.coordinator.session.SessionFactory;
import io.howdah.coordinator.transaction.link.Cancellation;
import io.howdah.planner.CatalogAnswers;
import io.howdah.planner.PlanFile;
import io.howdah.planner.plan.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TimeZone;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Joins a local cluster as a further coordinator, and records what its catalog says of the planner's plan files. */
@EnabledIfSystemProperty(named = "record", matches = ".+", disabledReason = "-Drecord names a running cluster's home")
class PlanRecordingTest {
    @Test
    void recordsTheAnswersAndRewritesThePlans() throws IOException {
        Path settings = Path.of(System.getProperty("record"), "coordinator", "service.properties");
        CatalogAnswers answers = new CatalogAnswers();
        Cancellation never = new Cancellation();
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        try (ConfigurableApplicationContext coordinator = SpringApplication.run(
                        CoordinatorApplication.class,
                        "--spring.config.additional-location=" + settings.toUri(),
                        "--server.port=0",
                        "--howdah.wire.port=0",
                        "--howdah.address=127.0.0.1:1");
                Session session = coordinator.getBean(SessionFactory.class).open(true, Caller.ADMIN)) {
            // Closing the session rolls all of it back.
            String tables = "BEGIN; CREATE SCHEMA %1$s; SET search_path = %1$s;".formatted(PlanFile.SCHEMA)
                    + Files.readString(PlanFile.FOLDER.resolve("tables.fixture"));
            session.parse(tables)
                    .forEach(each -> session.execute(session.bind(each.statement(), List.of(), false), Result::drain));
            for (PlanFile file : PlanFile.all()) {
                file.rewrite(statement -> session.serve(never, () -> {
                            Description described = session.describe(
                                    session.parse(statement).getFirst().statement(), List.of());
                            assertThat(described.parameterTypes())
                                    .as("the parameters of %s", statement)
                                    .isEmpty();
                            return session.runStatement(never, transaction -> (Supplier<Plan>) () -> answers.record(
                                    statement,
                                    Canonical.of(transaction.links(), statement.replaceFirst(";$", "")),
                                    new LiveCatalog(
                                            transaction, new SchemaFacts(), parameter -> "NULL::" + parameter.type())));
                        })
                        .get());
            }
        }
        answers.write(PlanFile.ANSWERS);
    }
}
