package io.howdah.coordinator;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(place -> !place.contains("-tests.jar") && !place.contains("/io/howdah/rpc/"))
            .importPackages("io.howdah");

    /** From the bottom up. Each may use only itself and those before it. */
    private static final List<String> LAYERS = List.of(
            "model",
            "pg",
            "sql",
            "planner",
            "node",
            "coordinator.result",
            "coordinator.cluster.membership",
            "coordinator.cluster.monitor",
            "coordinator.transaction",
            "coordinator.routine",
            "coordinator.schema",
            "coordinator.execution",
            "coordinator.session",
            "coordinator.cluster.inventory",
            "coordinator.cluster.job",
            "coordinator.cluster.move",
            "coordinator.cluster.backup",
            "coordinator.cluster.importing",
            "coordinator.cluster.admin",
            "coordinator.frontend");

    @Test
    void layersUseOnlyThoseBelow() {
        String[] packages =
                LAYERS.stream().map(layer -> "io.howdah." + layer + "..").toArray(String[]::new);
        classes()
                .that()
                .resideOutsideOfPackages("io.howdah.coordinator", "io.howdah.coordinator.cluster")
                .should()
                .resideInAnyPackage(packages)
                .check(CLASSES);
        for (int i = 0; i + 1 < packages.length; i++) {
            noClasses()
                    .that()
                    .resideInAPackage(packages[i])
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(Arrays.copyOfRange(packages, i + 1, packages.length))
                    .check(CLASSES);
        }
    }

    @Test
    void thePlannerKnowsNoFrameworkAndNoServer() {
        classes()
                .that()
                .resideInAnyPackage("io.howdah.sql..", "io.howdah.planner..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "",
                        "java.lang..",
                        "java.io",
                        "java.math",
                        "java.util..",
                        "com.google.common..",
                        "org.jspecify..",
                        "io.howdah.model",
                        "io.howdah.sql..",
                        "io.howdah.planner..")
                .check(CLASSES);
    }

    @Test
    void onlyTheApiKnowsHttp() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..frontend.rest..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("jakarta.servlet..", "org.springframework.web..", "..frontend.rest..")
                .check(CLASSES);
    }

    @Test
    void generatedTypesStayBehindTheLink() {
        noClasses()
                .that()
                .resideInAPackage("io.howdah.coordinator..")
                .and()
                .resideOutsideOfPackages("..transaction.link", "..transaction.commit")
                .and()
                .haveNameNotMatching(".*[.]membership[.](Cluster|WorkerCalls)")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.howdah.rpc", "io.grpc..", "com.google.protobuf..")
                .check(CLASSES);
    }

    @Test
    void onlyATransactionRunsTheLifeOfItsLinks() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..coordinator.transaction..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(".*[.]link[.](Enlistment|Participants|Savepoints|Committer|WorkerLinks)")
                .check(CLASSES);
    }

    @Test
    void noTwoClassesShareANameAndNoPackageHasForty() {
        List<JavaClass> top = CLASSES.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .toList();
        assertThat(top).extracting(JavaClass::getSimpleName).doesNotHaveDuplicates();
        assertThat(top.stream().collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting())))
                .allSatisfy((name, size) -> assertThat(size).as(name).isLessThan(40));
    }

    /** The CLI and the worker are not on this module's class path, so their files are counted. */
    @Test
    void noPackageOfAnotherModuleHasForty() throws IOException {
        for (String module : List.of("cli", "worker-service")) {
            try (Stream<Path> files = Files.walk(Path.of("..", module, "src/main/java"))) {
                assertThat(files.filter(file -> Files.isRegularFile(file) && !file.endsWith("package-info.java"))
                                .collect(Collectors.groupingBy(Path::getParent, Collectors.counting())))
                        .allSatisfy((folder, size) ->
                                assertThat(size).as("%s", folder).isLessThan(40));
            }
        }
    }
}
