package io.flinkclickhouse.testkit;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports.Binding;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/** ClickHouse's own image, through Testcontainers, whose reaper ends it when this JVM dies. */
final class DockerBackend implements Backend {
    private static final String IMAGE = "clickhouse/clickhouse-server:26.7";
    private static final int HTTP_PORT = 8123;
    private static final int TCP_PORT = 9000;

    private final GenericContainer<?> container = new GenericContainer<>(IMAGE);
    private final Address address;

    DockerBackend() {
        this(container -> {});
    }

    DockerBackend(Consumer<GenericContainer<?>> setup) {
        setup.accept(container);
        // Leaves the default user without a password, as the embedded build has it.
        container.addEnv("CLICKHOUSE_SKIP_USER_SETUP", "1");
        container.addExposedPorts(HTTP_PORT, TCP_PORT);
        container.withCreateContainerCmdModifier(
                create ->
                        Objects.requireNonNull(create.getHostConfig())
                                .withPortBindings(onLoopback(HTTP_PORT), onLoopback(TCP_PORT)));
        container.setWaitStrategy(
                Wait.forHttp("/ping").forPort(HTTP_PORT).withStartupTimeout(Duration.ofMinutes(3)));
        container.start();
        address =
                Address.onLoopback(
                        container.getMappedPort(HTTP_PORT), container.getMappedPort(TCP_PORT));
    }

    static boolean engineAnswers() {
        return DockerClientFactory.instance().isDockerAvailable();
    }

    @Override
    public Address address() {
        return address;
    }

    @Override
    public void close() {
        container.stop();
    }

    private static PortBinding onLoopback(int port) {
        return new PortBinding(Binding.bindIp(Address.LOOPBACK), ExposedPort.tcp(port));
    }
}
