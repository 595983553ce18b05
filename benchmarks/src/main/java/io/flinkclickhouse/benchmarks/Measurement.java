package io.flinkclickhouse.benchmarks;

/** What one run took. */
final class Measurement {
    final long rows;
    final double seconds;
    final double jvmCpuSeconds;
    final double serverCpuSeconds;

    /** The most heap that any collection left in use; zero if there was none. */
    final long peakHeapBytes;

    Measurement(
            long rows,
            double seconds,
            double jvmCpuSeconds,
            double serverCpuSeconds,
            long peakHeapBytes) {
        this.rows = rows;
        this.seconds = seconds;
        this.jvmCpuSeconds = jvmCpuSeconds;
        this.serverCpuSeconds = serverCpuSeconds;
        this.peakHeapBytes = peakHeapBytes;
    }

    double rowsPerSecond() {
        return rows / seconds;
    }

    double jvmNanosPerRow() {
        return jvmCpuSeconds * 1e9 / rows;
    }

    double serverNanosPerRow() {
        return serverCpuSeconds * 1e9 / rows;
    }

    double busyCores() {
        return (jvmCpuSeconds + serverCpuSeconds) / seconds;
    }
}
