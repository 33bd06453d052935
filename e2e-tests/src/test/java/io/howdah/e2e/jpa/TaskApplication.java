package io.howdah.e2e.jpa;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.LockModeType;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.util.List;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Pageable;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;

/** An ordinary Spring Data JPA application, which knows nothing of Howdah. */
@SpringBootApplication
@EnableJpaRepositories(considerNestedRepositories = true)
class TaskApplication {
    @Entity(name = "Tenant")
    static class Tenant {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        @Column(name = "tenant_id")
        Long id;

        String name;

        Tenant() {}

        Tenant(String name) {
            this.name = name;
        }
    }

    @Entity(name = "Task")
    static class Task {
        @Id
        @GeneratedValue
        Long id;

        @ManyToOne(fetch = FetchType.LAZY)
        @JoinColumn(name = "tenant_id")
        Tenant tenant;

        String title;
        BigDecimal cost;

        @Version
        int version;

        Task() {}

        Task(Tenant tenant, String title, int cost) {
            this.tenant = tenant;
            this.title = title;
            this.cost = BigDecimal.valueOf(cost);
        }
    }

    interface Tenants extends JpaRepository<Tenant, Long> {}

    interface Tasks extends JpaRepository<Task, Long> {
        Page<Task> findByTitleStartingWith(String start, Pageable page);

        @Lock(LockModeType.PESSIMISTIC_WRITE)
        List<Task> findByTenantId(Long tenant);

        @Query(
                "SELECT t.tenant.name FROM Task t GROUP BY t.tenant.name HAVING sum(t.cost) > :least ORDER BY sum(t.cost) DESC")
        List<String> biggestSpenders(BigDecimal least);
    }
}
