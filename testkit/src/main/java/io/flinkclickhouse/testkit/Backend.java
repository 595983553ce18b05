package io.flinkclickhouse.testkit;

/** One way of having a ClickHouse. It is running when it is handed out. */
interface Backend {
    Address address();

    /** Ends the server and removes its data, if it is ours. */
    void close();

    /** The same, while the JVM is ending. */
    default void closeAtExit() {
        close();
    }
}
