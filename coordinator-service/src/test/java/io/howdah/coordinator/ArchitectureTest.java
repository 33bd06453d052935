package io.howdah.coordinator;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.howdah.coordinator");

    @Test
    void packagesHaveNoCycles() {
        slices().matching("io.howdah.coordinator.(*)..")
                .should()
                .beFreeOfCycles()
                .check(CLASSES);
    }

    @Test
    void thePlannerKnowsNoFrameworkAndNoServer() {
        noClasses()
                .that()
                .resideInAnyPackage("..coordinator.sql..", "..coordinator.planner..", "..coordinator.plan..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.springframework..",
                        "java.sql..",
                        "org.postgresql..",
                        "io.grpc..",
                        "io.howdah.node..",
                        "..coordinator.transaction..")
                .check(CLASSES);
    }

    @Test
    void onlyTheApiKnowsHttp() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..coordinator.api..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("jakarta.servlet..", "org.springframework.web..", "..coordinator.api..")
                .check(CLASSES);
    }
}
