package io.flinkclickhouse.sink.startup;

import io.flinkclickhouse.sink.shard.Sharding;
import io.flinkclickhouse.transport.Endpoint;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** Where a writer's blocks may go, as found at start-up. */
@Internal
public final class Placement {
    private final List<Endpoint> answering;
    private final boolean sharesTokens;
    private final boolean deadLettersShareTokens;
    private final Optional<Sharding> sharding;

    Placement(
            List<Endpoint> answering,
            boolean sharesTokens,
            boolean deadLettersShareTokens,
            Optional<Sharding> sharding) {
        this.answering = List.copyOf(answering);
        this.sharesTokens = sharesTokens;
        this.deadLettersShareTokens = deadLettersShareTokens;
        this.sharding = sharding;
    }

    /** Returns the hosts of the URL on which the tables were checked. */
    public List<Endpoint> answering() {
        return answering;
    }

    /** Returns whether a token that one host has seen counts on the URL's other hosts too. */
    public boolean sharesTokens() {
        return sharesTokens;
    }

    /** As {@link #sharesTokens}, for the dead-letter table. */
    public boolean deadLettersShareTokens() {
        return deadLettersShareTokens;
    }

    /** Returns the division of rows, if each shard is to get a block of its own. */
    public Optional<Sharding> sharding() {
        return sharding;
    }
}
