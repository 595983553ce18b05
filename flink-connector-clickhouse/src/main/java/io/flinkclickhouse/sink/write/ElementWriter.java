package io.flinkclickhouse.sink.write;

import java.io.IOException;
import org.apache.flink.annotation.Internal;

/** Takes a sink's elements, on the task thread. */
@Internal
@FunctionalInterface
public interface ElementWriter<T> {
    void write(T element) throws IOException, InterruptedException;
}
