package io.flinkclickhouse.benchmarks;

/** One way to fill a table with its feed. */
interface Writer {
    Measurement write(Table table) throws Exception;
}
