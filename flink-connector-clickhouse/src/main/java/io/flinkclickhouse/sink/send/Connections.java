package io.flinkclickhouse.sink.send;

import io.flinkclickhouse.sink.config.SinkSettings;
import io.flinkclickhouse.transport.Compression;
import io.flinkclickhouse.transport.ConnectionSettings;
import io.flinkclickhouse.transport.Endpoint;
import io.flinkclickhouse.transport.Hosts;
import io.flinkclickhouse.transport.Payload;
import io.flinkclickhouse.transport.Statement;
import java.io.IOException;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One subtask's connections, and the choice among them that a {@link Route} allows. */
@Internal
public final class Connections implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

    private final ConnectionSettings connection;
    private final Hosts url;

    /** Subtasks start at different hosts, which spreads them over replicas. */
    public Connections(SinkSettings settings, int subtask, SinkMetrics metrics) {
        this.connection = settings.connection();
        this.url =
                new Hosts(
                        connection,
                        connection.endpoints(),
                        subtask % connection.endpoints().size(),
                        settings.delivery().retries(),
                        failure -> {
                            metrics.retried();
                            LOG.warn(
                                    "Sink '{}' retries: {}", settings.name(), failure.getMessage());
                        });
    }

    /** Returns the hosts of the URL. */
    public Hosts url() {
        return url;
    }

    public Compression compression() {
        return connection.compressionFor(url.current());
    }

    /**
     * Ties a route to one host if only that host would know the block's token. A block that is kept
     * in a checkpoint needs this: whoever restores it cannot know where it was sent.
     */
    public Route pin(Route route) {
        return route.sharesTokens() || url.endpoints().size() == 1
                ? route
                : route.pinnedTo(url.current().toString());
    }

    void insert(Route route, Statement statement, Payload payload) throws IOException {
        Hosts.Call<Payload> insert =
                transport -> {
                    transport.insert(statement, payload);
                    return payload;
                };
        if (!route.host().isEmpty()) {
            url.on(pinned(route, url.endpoints()), insert);
        } else if (route.sharesTokens()) {
            url.onAny(insert);
        } else {
            url.onOne(insert);
        }
    }

    private static Endpoint pinned(Route route, List<Endpoint> endpoints) throws IOException {
        return endpoints.stream()
                .filter(endpoint -> endpoint.toString().equals(route.host()))
                .findFirst()
                .orElseThrow(
                        () ->
                                new IOException(
                                        String.format(
                                                "A block in the checkpoint belongs to %s, which is"
                                                        + " not among the hosts %s. Keep that host in"
                                                        + " 'url' until the job has restored.",
                                                route.host(), endpoints)));
    }

    /** Aborts the calls in progress. */
    @Override
    public void close() {
        url.close();
    }
}
