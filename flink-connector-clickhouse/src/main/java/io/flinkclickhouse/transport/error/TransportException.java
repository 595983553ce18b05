package io.flinkclickhouse.transport.error;

import java.io.IOException;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** A failed call, classified by what the caller can do about it. */
@Internal
public final class TransportException extends IOException {
    private static final long serialVersionUID = 1L;

    private final FailureKind kind;
    private final int code;
    private final Reason reason;

    /** Why the server rejected the call, for the causes that a caller can act on. */
    enum Reason {
        OTHER,
        PARTITIONS,
        VIEW,
        ROW,
        ACCESS,
        SETTING
    }

    public TransportException(FailureKind kind, String message, @Nullable Throwable cause) {
        this(kind, 0, Reason.OTHER, message, cause);
    }

    TransportException(
            FailureKind kind, int code, Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
        this.code = code;
        this.reason = reason;
    }

    public FailureKind kind() {
        return kind;
    }

    /** Returns the server's error code, or 0 if the server gave none. */
    public int code() {
        return code;
    }

    /** Returns whether the block spans more partitions than the server takes in one insert. */
    public boolean isTooManyPartitions() {
        return reason == Reason.PARTITIONS;
    }

    /** Returns whether a materialized view failed; the table itself may hold the rows. */
    public boolean isViewFailure() {
        return reason == Reason.VIEW;
    }

    /** Returns whether the values of a row caused the failure, and not a view or an outage. */
    public boolean isRowRejection() {
        return reason == Reason.ROW;
    }

    /** Returns whether a row violates a CHECK, which a server finds before it writes any row. */
    public boolean isConstraintViolation() {
        return isRowRejection() && code == ServerErrorClassifier.VIOLATED_CONSTRAINT;
    }

    /** Returns whether the statement itself, and not a view behind it, ran into a memory limit. */
    public boolean isOverMemoryLimit() {
        return code == ServerErrorClassifier.MEMORY_LIMIT_EXCEEDED && !isViewFailure();
    }

    /** Returns whether that limit is the one for a single query, which no retry gets past. */
    public boolean isOverQueryMemoryLimit() {
        return isOverMemoryLimit()
                && ServerErrorClassifier.isQueryMemoryLimit(String.valueOf(getMessage()));
    }

    /** Returns whether the user's profile forbids a query to read as much as this one would. */
    public boolean isOverQueryLimit() {
        return ServerErrorClassifier.OVER_QUERY_LIMIT.contains(code);
    }

    /** Returns whether a column of the block has another type than the table's. */
    public boolean isTypeMismatch() {
        return code == ServerErrorClassifier.TYPE_MISMATCH && !isViewFailure();
    }

    /** Returns whether a table of the statement, and not of a view behind it, is missing. */
    public boolean isUnknownTable() {
        return code == ServerErrorClassifier.UNKNOWN_TABLE && !isViewFailure();
    }

    /** Returns whether the user lacks a grant. A wrong password is not that. */
    public boolean isAccessDenied() {
        return reason == Reason.ACCESS;
    }

    /** Returns whether a setting is unknown, or one that the user may not change. */
    public boolean isSettingRefused() {
        return reason == Reason.SETTING;
    }

    /** Returns the same failure under another kind and message. */
    public TransportException restate(FailureKind newKind, String message) {
        return new TransportException(newKind, code, reason, message, getCause());
    }
}
