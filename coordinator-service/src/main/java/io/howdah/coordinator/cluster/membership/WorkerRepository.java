package io.howdah.coordinator.cluster.membership;

import java.util.List;
import java.util.Optional;
import org.springframework.data.repository.Repository;

interface WorkerRepository extends Repository<Worker, Integer> {
    List<Worker> findAllByOrderById();

    Optional<Worker> findByName(String name);

    Worker save(Worker worker);
}
