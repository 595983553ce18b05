package io.flinkclickhouse.benchmarks;

import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Lets a job reach an object of this JVM, which also runs the cluster. */
final class Handle<T> implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Map<String, Object> OBJECTS = new ConcurrentHashMap<>();

    final String id;

    Handle(String id) {
        this.id = id;
    }

    static <T> Handle<T> to(T object) {
        Handle<T> handle = new Handle<>(UUID.randomUUID().toString());
        OBJECTS.put(handle.id, object);
        return handle;
    }

    /**
     * Lets go of all objects, once their jobs have ended. They would fill the heap over many runs.
     */
    static void releaseAll() {
        OBJECTS.clear();
    }

    @SuppressWarnings("unchecked")
    T get() {
        return (T) Objects.requireNonNull(OBJECTS.get(id));
    }
}
