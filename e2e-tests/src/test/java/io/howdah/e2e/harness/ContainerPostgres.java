package io.howdah.e2e.harness;

import static org.awaitility.Awaitility.await;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.command.InspectContainerResponse.ContainerState;
import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports.Binding;
import io.howdah.cli.os.Ports;
import io.howdah.cli.postgres.PostgresBinaries;
import io.howdah.cli.postgres.PostgresServer;
import io.howdah.cli.postgres.ServerSpec;
import java.time.Duration;
import java.util.OptionalLong;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/** A PostgreSQL server in a container, which Testcontainers removes when the run ends. */
final class ContainerPostgres implements PostgresServer {
    private final ServerSpec spec;
    private final GenericContainer<?> container;

    ContainerPostgres(ServerSpec spec) {
        this.spec = spec;
        // A port that Docker chose would change at each restart.
        PortBinding port = new PortBinding(Binding.bindIpAndPort(Ports.HOST, spec.port()), ExposedPort.tcp(5432));
        container = new GenericContainer<>("postgres:" + PostgresBinaries.MAJOR);
        container
                .withEnv("POSTGRES_PASSWORD", spec.superuserPassword())
                .withEnv("POSTGRES_INITDB_ARGS", String.join(" ", spec.initdbOptions()))
                .withSharedMemorySize(1L << 30)
                .withCreateContainerCmdModifier(create -> create.getHostConfig().withPortBindings(port))
                .waitingFor(Wait.forLogMessage(".*init process complete.*\\s", 1));
    }

    @Override
    public ServerSpec spec() {
        return spec;
    }

    @Override
    public OptionalLong pid() {
        if (container.getContainerId() == null) {
            return OptionalLong.empty();
        }
        ContainerState state = container.getCurrentContainerInfo().getState();
        return Boolean.TRUE.equals(state.getRunning()) ? OptionalLong.of(state.getPidLong()) : OptionalLong.empty();
    }

    @Override
    public void start() {
        if (container.getContainerId() == null) {
            container.start();
        } else if (pid().isEmpty()) {
            docker().startContainerCmd(container.getContainerId()).exec();
        }
        await().atMost(Duration.ofMinutes(2)).until(spec::answers);
    }

    @Override
    public void stop() {
        signal("INT");
    }

    @Override
    public void kill() {
        signal("KILL");
    }

    private void signal(String signal) {
        if (pid().isPresent()) {
            docker().killContainerCmd(container.getContainerId())
                    .withSignal(signal)
                    .exec();
            await().atMost(Duration.ofMinutes(1)).until(() -> pid().isEmpty());
        }
    }

    private DockerClient docker() {
        return container.getDockerClient();
    }
}
