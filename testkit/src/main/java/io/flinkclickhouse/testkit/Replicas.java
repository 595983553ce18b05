package io.flinkclickhouse.testkit;

import java.util.List;
import org.testcontainers.containers.Network;
import org.testcontainers.images.builder.Transferable;

/**
 * One shard of two replicas in Docker, since the embedded build cannot replicate. The first also
 * runs Keeper. Their ports are bound to loopback.
 */
public final class Replicas implements AutoCloseable {
    /** The name of their cluster. */
    public static final String CLUSTER = "pair";

    private static final String KEEPER =
            "<keeper_server><tcp_port>9181</tcp_port><server_id>1</server_id>"
                    + "<log_storage_path>/var/lib/clickhouse/keeper/log</log_storage_path>"
                    + "<snapshot_storage_path>/var/lib/clickhouse/keeper/snapshots</snapshot_storage_path>"
                    + "<raft_configuration><server><id>1</id><hostname>replica0</hostname><port>9234</port></server></raft_configuration></keeper_server>";
    private static final String COMMON =
            "<zookeeper><node><host>replica0</host><port>9181</port></node></zookeeper>"
                    + "<remote_servers><pair><shard><internal_replication>true</internal_replication>"
                    + "<replica><host>replica0</host><port>9000</port></replica>"
                    + "<replica><host>replica1</host><port>9000</port></replica>"
                    + "</shard></pair></remote_servers>";

    private final Network network = Network.newNetwork();
    private final List<ClickHouseServer> servers =
            List.of(start("replica0", KEEPER), start("replica1", ""));

    private ClickHouseServer start(String name, String more) {
        String config =
                "<clickhouse>"
                        + COMMON
                        + more
                        + "<macros><shard>1</shard><replica>"
                        + name
                        + "</replica></macros></clickhouse>";
        return ClickHouseServer.of(
                new DockerBackend(
                        container -> {
                            container.setNetwork(network);
                            container.setNetworkAliases(List.of(name));
                            container.withCreateContainerCmdModifier(
                                    create -> create.withHostName(name));
                            container.withCopyToContainer(
                                    Transferable.of(config),
                                    "/etc/clickhouse-server/config.d/replica.xml");
                        }));
    }

    public ClickHouseServer get(int replica) {
        return servers.get(replica);
    }

    @Override
    public void close() {
        servers.forEach(ClickHouseServer::close);
        network.close();
    }
}
