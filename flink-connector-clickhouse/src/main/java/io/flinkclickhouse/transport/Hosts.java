package io.flinkclickhouse.transport;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;

/**
 * The servers of one URL or shard, with retries and fail-over. Thread-safe. Calls go to the current
 * host, which changes only when it fails.
 */
@Internal
public final class Hosts implements AutoCloseable {
    private final ConnectionSettings settings;
    private final List<Endpoint> endpoints;
    private final RetryPolicy retryPolicy;
    private final Consumer<TransportException> onRetry;
    private final AtomicInteger current;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Map<Endpoint, Transport> transports = new HashMap<>();

    /** Work to do with one server. */
    @Internal
    @FunctionalInterface
    public interface Call<T> {
        T run(Transport transport) throws IOException;
    }

    /**
     * Connects to nothing yet.
     *
     * @param firstIndex which host to begin with, modulo their number, such as a subtask's index
     */
    public Hosts(
            ConnectionSettings settings,
            List<Endpoint> endpoints,
            int firstIndex,
            RetryPolicy retryPolicy,
            Consumer<TransportException> onRetry) {
        if (endpoints.isEmpty()) {
            throw new IllegalArgumentException("At least one host is needed.");
        }
        this.settings = settings;
        this.endpoints = List.copyOf(endpoints);
        this.retryPolicy = retryPolicy;
        this.onRetry = onRetry;
        this.current = new AtomicInteger(Math.floorMod(firstIndex, endpoints.size()));
    }

    /** Runs a call that is safe to repeat on any host. */
    public <T> T onAny(Call<T> call) throws IOException {
        return retryPolicy.call(new Rotation<>(call, false), onRetry, closed, endpoints.size() - 1);
    }

    /**
     * Runs a call that only one host may carry out. It moves on while no attempt has had an unknown
     * outcome, and then stays, as only that host would know the token.
     */
    public <T> T onOne(Call<T> call) throws IOException {
        return retryPolicy.call(new Rotation<>(call, true), onRetry, closed, endpoints.size() - 1);
    }

    /** Runs a call on the given host, which need not be one of {@link #endpoints()}. */
    public <T> T on(Endpoint endpoint, Call<T> call) throws IOException {
        return retryPolicy.call(() -> call.run(transport(endpoint)), onRetry, closed, 0);
    }

    /** Runs {@link Transport#queryText} on any host. */
    public List<List<String>> queryText(String sql) throws IOException {
        return onAny(transport -> transport.queryText(Statement.of(sql)));
    }

    public Endpoint current() {
        return endpoints.get(current.get());
    }

    public List<Endpoint> endpoints() {
        return endpoints;
    }

    /** Aborts the calls in progress, also those that are waiting to retry. */
    @Override
    public synchronized void close() {
        closed.countDown();
        transports.values().forEach(Transport::close);
    }

    private synchronized Transport transport(Endpoint endpoint) {
        Transport transport =
                transports.computeIfAbsent(endpoint, key -> Transport.open(settings, key));
        if (closed.getCount() == 0) {
            transport.close();
        }
        return transport;
    }

    /** The attempts of one call, going round the hosts. */
    private final class Rotation<T> implements RetryPolicy.Attempt<T> {
        private final Call<T> call;
        private final boolean staysWhenUnknown;
        private int index = current.get();
        private boolean stays;

        Rotation(Call<T> call, boolean staysWhenUnknown) {
            this.call = call;
            this.staysWhenUnknown = staysWhenUnknown;
        }

        @Override
        public T run() throws IOException {
            try {
                return call.run(transport(endpoints.get(index)));
            } catch (TransportException failure) {
                stays |= staysWhenUnknown && failure.kind() == FailureKind.OUTCOME_UNKNOWN;
                if (!stays && failure.kind() != FailureKind.PERMANENT) {
                    int next = (index + 1) % endpoints.size();
                    current.compareAndSet(index, next);
                    index = next;
                }
                throw failure;
            }
        }
    }
}
