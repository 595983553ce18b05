package io.flinkclickhouse.transport.error;

import io.flinkclickhouse.transport.error.TransportException.Reason;
import java.util.Set;
import org.apache.flink.annotation.Internal;

/**
 * Classifies the server's error codes.
 *
 * <p>A code that is not listed is permanent. That stops the job with the server's message and loses
 * nothing, whereas resending a block that fails after it was stored would multiply its rows in a
 * table without a deduplication window.
 */
@Internal
public final class ServerErrorClassifier {
    /** Begins the text of an error that one of the user's settings is known to have caused. */
    public static final String IN_SETTING = "in the setting ";

    static final int TYPE_MISMATCH = 53;
    static final int UNKNOWN_TABLE = 60;
    public static final int UNKNOWN_SETTING = 115;
    static final int MEMORY_LIMIT_EXCEEDED = 241;
    static final int VIOLATED_CONSTRAINT = 469;
    private static final int ATTEMPT_TO_READ_AFTER_EOF = 32;
    private static final int UNKNOWN_DATABASE = 81;
    private static final int INCORRECT_DATA = 117;
    private static final int READONLY = 164;
    private static final int TOO_MANY_PARTS = 252;
    private static final int UNFINISHED = 341;
    private static final int SETTING_CONSTRAINT_VIOLATION = 452;
    private static final int ACCESS_DENIED = 497;

    /** Transient errors that the server raises before it does any work. */
    private static final Set<Integer> REJECTED_UP_FRONT =
            Set.of(
                    201, // QUOTA_EXCEEDED
                    202, // TOO_MANY_SIMULTANEOUS_QUERIES
                    TOO_MANY_PARTS,
                    285, // TOO_FEW_LIVE_REPLICAS
                    473, // DEADLOCK_AVOIDED
                    745); // SERVER_OVERLOADED

    /** Transient errors that may occur after a part was stored. */
    private static final Set<Integer> INTERRUPTED =
            Set.of(
                    3, // UNEXPECTED_END_OF_FILE
                    ATTEMPT_TO_READ_AFTER_EOF,
                    33, // CANNOT_READ_ALL_DATA
                    40, // CHECKSUM_DOESNT_MATCH
                    74, // CANNOT_READ_FROM_FILE_DESCRIPTOR
                    75, // CANNOT_WRITE_TO_FILE_DESCRIPTOR
                    76, // CANNOT_OPEN_FILE
                    95, // CANNOT_READ_FROM_SOCKET
                    96, // CANNOT_WRITE_TO_SOCKET
                    159, // TIMEOUT_EXCEEDED
                    173, // CANNOT_ALLOCATE_MEMORY
                    198, // DNS_ERROR
                    203, // NO_FREE_CONNECTION
                    209, // SOCKET_TIMEOUT
                    210, // NETWORK_ERROR
                    216, // QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING: an earlier attempt may yet land
                    225, // NO_ZOOKEEPER
                    236, // ABORTED
                    MEMORY_LIMIT_EXCEEDED,
                    242, // TABLE_IS_READ_ONLY, which each partition of a block may meet
                    243, // NOT_ENOUGH_SPACE
                    244, // UNEXPECTED_ZOOKEEPER_ERROR
                    254, // NO_ACTIVE_REPLICAS
                    265, // NO_AVAILABLE_REPLICA
                    279, // ALL_CONNECTION_TRIES_FAILED
                    286, // UNSATISFIED_QUORUM_FOR_PREVIOUS_WRITE, likewise
                    289, // REPLICA_IS_NOT_IN_QUORUM
                    297, // SHARD_HAS_NO_CONNECTIONS
                    319, // UNKNOWN_STATUS_OF_INSERT
                    369, // ALL_REPLICAS_ARE_STALE
                    394, // QUERY_WAS_CANCELLED
                    425, // SYSTEM_ERROR
                    439, // CANNOT_SCHEDULE_TASK
                    499, // S3_ERROR
                    500, // AZURE_BLOB_STORAGE_ERROR
                    517, // CANNOT_ASSIGN_ALTER
                    519, // NO_REMOTE_SHARD_AVAILABLE
                    529, // NOT_A_LEADER
                    571, // DATABASE_REPLICATION_FAILED
                    667, // NOT_INITIALIZED
                    733, // TABLE_IS_BEING_RESTARTED
                    749, // TCP_CONNECTION_LIMIT_REACHED: the server recycles a native connection
                    999, // KEEPER_EXCEPTION
                    1000); // POCO_EXCEPTION

    /** Errors that a constraint or a column's expression raises for a value. */
    private static final Set<Integer> BAD_VALUE =
            Set.of(
                    6, // CANNOT_PARSE_TEXT
                    38, // CANNOT_PARSE_DATE
                    41, // CANNOT_PARSE_DATETIME
                    72, // CANNOT_PARSE_NUMBER
                    131, // TOO_LARGE_STRING_SIZE
                    153, // ILLEGAL_DIVISION
                    321, // VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
                    349, // CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
                    376, // CANNOT_PARSE_UUID
                    395, // FUNCTION_THROW_IF_VALUE_IS_NON_ZERO
                    407, // DECIMAL_OVERFLOW
                    467, // CANNOT_PARSE_BOOL
                    VIOLATED_CONSTRAINT,
                    675, // CANNOT_PARSE_IPV4
                    676, // CANNOT_PARSE_IPV6
                    691); // UNKNOWN_ELEMENT_OF_ENUM

    /** Errors from the profile's limits on costly queries. */
    static final Set<Integer> OVER_QUERY_LIMIT =
            Set.of(
                    158, // TOO_MANY_ROWS
                    160, // TOO_SLOW
                    277, // INDEX_NOT_USED
                    307, // TOO_MANY_BYTES
                    396, // TOO_MANY_ROWS_OR_BYTES
                    507, // UNABLE_TO_SKIP_UNUSED_SHARDS
                    565, // TOO_MANY_PARTITIONS
                    584); // PROJECTION_NOT_USED

    /** Errors for a wrong user or password. */
    public static final Set<Integer> LOGIN_REFUSED =
            Set.of(
                    192, // UNKNOWN_USER
                    193, // WRONG_PASSWORD
                    194, // REQUIRED_PASSWORD
                    516); // AUTHENTICATION_FAILED

    private ServerErrorClassifier() {}

    /** Classifies the error with which a server answered a call. */
    public static TransportException classify(
            String endpoint, int code, String text, CallType call) {
        boolean writes = call == CallType.WRITE;
        Reason reason = reason(code, text, call);
        FailureKind kind = FailureKind.PERMANENT;
        if (code == UNKNOWN_DATABASE && text.contains("is currently dropped or renamed")) {
            // The server also says so while another subtask is still creating the database.
            kind = FailureKind.TRANSIENT;
        } else if (reason != Reason.PARTITIONS
                && reason != Reason.ROW
                && isTransient(code, text)
                && (writes || !isQueryMemoryLimit(text))) {
            // When a view or one shard rejects a block, the table or another shard may have it.
            boolean untouched =
                    REJECTED_UP_FRONT.contains(code)
                            && reason != Reason.VIEW
                            && !text.contains("Received from");
            kind = untouched || !writes ? FailureKind.TRANSIENT : FailureKind.OUTCOME_UNKNOWN;
        }
        return new TransportException(
                kind,
                code,
                reason,
                "ClickHouse at "
                        + endpoint
                        + " answered with error "
                        + code
                        + ": "
                        + text
                        + (text.endsWith(".") ? "" : ".")
                        + advice(code, reason),
                null);
    }

    /**
     * Returns whether the text is about the memory limit of a single query, in any server's words.
     */
    static boolean isQueryMemoryLimit(String text) {
        return text.contains("Query memory limit") || text.contains("Memory limit (for query)");
    }

    /** Returns whether the error's cause can go away by itself. */
    public static boolean isTransient(int code, String text) {
        // READONLY is also the answer to a read-only user, and UNFINISHED to a mutation that
        // failed.
        return REJECTED_UP_FRONT.contains(code)
                || INTERRUPTED.contains(code)
                || (code == READONLY && text.contains("not active"))
                || (code == UNFINISHED && !text.contains("during execution of mutation"));
    }

    private static Reason reason(int code, String text, CallType call) {
        if (text.contains("while pushing to view")) {
            return Reason.VIEW;
        }
        if (code == TOO_MANY_PARTS && text.contains("Too many partitions")) {
            return Reason.PARTITIONS;
        }
        if (code == ACCESS_DENIED) {
            return Reason.ACCESS;
        }
        if (code == UNKNOWN_SETTING
                || code == SETTING_CONSTRAINT_VIOLATION
                || (code == READONLY && text.contains("Cannot modify"))
                || text.startsWith(IN_SETTING)) {
            return Reason.SETTING;
        }
        boolean badJson = code == INCORRECT_DATA && text.contains("JSON");
        // Parsing an empty string gives the code of a broken connection.
        boolean emptyText =
                code == ATTEMPT_TO_READ_AFTER_EOF && text.contains("while executing 'FUNCTION");
        return call != CallType.READ && (BAD_VALUE.contains(code) || badJson || emptyText)
                ? Reason.ROW
                : Reason.OTHER;
    }

    private static String advice(int code, Reason reason) {
        switch (reason) {
            case VIEW:
                return " A materialized view on the table failed; the table itself may hold the rows.";
            case ACCESS:
                return " Give the user that grant.";
            case SETTING:
                return " If it is among the 'settings.*', fix or remove it; else let the user's"
                        + " profile have or allow the value that the connector needs.";
            default:
                return advice(code);
        }
    }

    private static String advice(int code) {
        if (LOGIN_REFUSED.contains(code)) {
            return " Check 'username' and 'password', or what 'password-env' or 'password-file' holds.";
        }
        return code == MEMORY_LIMIT_EXCEEDED ? " If this lasts, raise that memory limit." : "";
    }
}
