package io.flinkclickhouse.sink.send;

import static java.util.Objects.requireNonNull;

import io.flinkclickhouse.sink.refit.LiveTable;
import io.flinkclickhouse.transport.Endpoint;
import io.flinkclickhouse.transport.error.FailureKind;
import io.flinkclickhouse.transport.error.TransportException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What the inserts under one token may have stored so far, and where. */
final class InsertAttempts {
    private long startedNanos = System.nanoTime();
    private OptionalLong pendingSince;
    private @Nullable Endpoint host;
    private @Nullable LiveTable table;
    private boolean outcomeUnknown;
    private boolean partlyStored;

    /**
     * Starts the record.
     *
     * @param pendingSince if an earlier run may have sent the rows, a time before it can have, in
     *     epoch milliseconds of the server's clock
     */
    InsertAttempts(OptionalLong pendingSince) {
        this.pendingSince = pendingSince;
        this.outcomeUnknown = pendingSince.isPresent();
    }

    /** Starts afresh, as the rows have been given a new token. */
    void forget() {
        startedNanos = System.nanoTime();
        pendingSince = OptionalLong.empty();
        outcomeUnknown = false;
        partlyStored = false;
    }

    /** Notes the host that is about to get the rows, and the table that it has. */
    void begin(Endpoint host, LiveTable table) {
        this.host = host;

        this.table = table;
    }

    /**
     * Notes a failed insert.
     *
     * @param allOrNothing whether the server was told to commit no partition before it has written
     *     all
     */
    void failed(TransportException failure, boolean allOrNothing) {
        if (failure.kind() == FailureKind.TRANSIENT) {
            return;
        }
        boolean answered = failure.kind() == FailureKind.PERMANENT || failure.isOverMemoryLimit();
        boolean beforeAnyCommit =
                failure.isTooManyPartitions()
                        || failure.isConstraintViolation()
                        || failure.isUnknownTable()
                        // An earlier run may have failed on the same row without that setting.
                        || (failure.isRowRejection() && allOrNothing && pendingSince.isEmpty());

        outcomeUnknown |= !answered;
        partlyStored |=
                answered
                        && (table().isDistributed()
                                || (table().isPartitioned() && !beforeAnyCommit));
    }

    /**
     * Notes that the rows which are still to be sent were in no partition that a rejected insert
     * stored.
     */
    void rejectedOnesStoredNothing() {
        partlyStored = false;
    }

    /** Returns whether an insert may have succeeded without the sink hearing of it. */
    boolean outcomeUnknown() {
        return outcomeUnknown;
    }

    /** Returns whether a rejected insert may have stored some of its partitions or shards. */
    boolean partlyStored() {
        return partlyStored;
    }

    boolean mayHaveStored() {
        return outcomeUnknown || partlyStored;
    }

    /** Returns the host of the last attempt, if there was one. */
    Optional<Endpoint> host() {
        return Optional.ofNullable(host);
    }

    LiveTable table() {
        return requireNonNull(table);
    }

    /** Returns no fewer than the seconds since the first insert began, given the server's time. */
    long ageSeconds(long serverEpochSeconds) {
        return pendingSince.isPresent()
                ? serverEpochSeconds + 1 - TimeUnit.MILLISECONDS.toSeconds(pendingSince.getAsLong())
                : TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startedNanos);
    }
}
