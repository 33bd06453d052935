package io.howdah.e2e.jpa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import io.howdah.e2e.jpa.TaskApplication.Task;
import io.howdah.e2e.jpa.TaskApplication.Tasks;
import io.howdah.e2e.jpa.TaskApplication.Tenant;
import io.howdah.e2e.jpa.TaskApplication.Tenants;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Sort;
import org.springframework.transaction.support.TransactionTemplate;

/** Flyway migrates, Hibernate validates the schema, and repositories write and read distributed tables. */
class SpringDataJpaIT {
    @Test
    void anApplicationMigratesWritesAndReads() throws Exception {
        TestCluster cluster = TestCluster.shared();
        try (HowdahSession session = cluster.sessionInNewSchema();
                ConfigurableApplicationContext application = start(cluster, session.schema())) {
            Tenants tenants = application.getBean(Tenants.class);
            Tasks tasks = application.getBean(Tasks.class);
            TransactionTemplate transaction = application.getBean(TransactionTemplate.class);

            List<Tenant> all = tenants.saveAll(IntStream.range(0, 8)
                    .mapToObj(n -> new Tenant("tenant " + n))
                    .toList());
            tasks.saveAll(IntStream.range(0, 80)
                    .mapToObj(n -> new Task(all.get(n % 8), "task " + n, n))
                    .toList());
            Answer.Rows stored = session.run("SELECT count(*) FROM task");
            assertThat(stored.value()).isEqualTo("80");
            assertThat(stored.stat("workers")).isGreaterThan(1);

            Page<Task> page = tasks.findByTitleStartingWith(
                    "task 1", PageRequest.of(1, 3, Sort.by("cost").descending()));
            assertThat(page.getTotalElements()).isEqualTo(11);
            assertThat(page).extracting(task -> task.title).containsExactly("task 16", "task 15", "task 14");
            assertThat(tasks.biggestSpenders(BigDecimal.valueOf(415))).containsExactly("tenant 7", "tenant 6");

            // "task 16" is the first tenant's.
            Task stale = page.getContent().getFirst();
            transaction.executeWithoutResult(
                    status -> tasks.findByTenantId(all.getFirst().id).forEach(task -> task.cost = BigDecimal.ZERO));
            assertThatThrownBy(() -> tasks.save(stale)).isInstanceOf(OptimisticLockingFailureException.class);

            assertThatThrownBy(() -> tasks.saveAll(IntStream.range(0, 8)
                            .mapToObj(n -> new Task(all.get(n), "undone", 6 - n))
                            .toList()))
                    .isInstanceOf(DataIntegrityViolationException.class);
            tenants.deleteById(all.getLast().id);
            assertThat(session.run("SELECT count(*) || ' ' || sum(cost) FROM task")
                            .value())
                    .isEqualTo("70 2370.00");
        }
    }

    private static ConfigurableApplicationContext start(TestCluster cluster, String schema) throws Exception {
        return new SpringApplicationBuilder(TaskApplication.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .properties(Map.of(
                        // The coordinator's application.yaml is on the class path too.
                        "spring.config.name",
                        "tasks",
                        "logging.level.org.hibernate",
                        "off",
                        "spring.datasource.url",
                        cluster.jdbcUrl() + "?currentSchema=" + schema
                                + "&options=-c%20howdah.default_placement=hashed",
                        "spring.datasource.username",
                        "query",
                        "spring.datasource.password",
                        cluster.spec().secrets().queryToken(),
                        "spring.datasource.hikari.maximum-pool-size",
                        "3",
                        "spring.flyway.locations",
                        "classpath:jpa",
                        "spring.jpa.hibernate.ddl-auto",
                        "validate",
                        "spring.jpa.properties.hibernate.jdbc.batch_size",
                        "20"))
                .run();
    }
}
