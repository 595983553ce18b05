package io.flinkclickhouse.lookup;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.jspecify.annotations.Nullable;

/** Looks up one key at a time, on the task's thread. */
@Internal
public final class ClickHouseLookupFunction extends LookupFunction {
    private static final long serialVersionUID = 1L;

    private final Lookup lookup;
    private transient @Nullable KeyReader keys;
    private transient @Nullable RowFinder finder;

    public ClickHouseLookupFunction(Lookup lookup) {
        this.lookup = lookup;
    }

    @Override
    public void open(FunctionContext context) throws IOException {
        keys = lookup.askedKeys();
        finder = RowFinder.open(lookup);
    }

    @Override
    public Collection<RowData> lookup(RowData keyRow) throws IOException {
        Optional<Key> key = Objects.requireNonNull(keys).read(keyRow);
        if (key.isEmpty()) {
            return List.of();
        }
        return Objects.requireNonNull(finder)
                .find(Set.of(key.get()))
                .getOrDefault(key.get(), List.of());
    }

    @Override
    public void close() {
        if (finder != null) {
            finder.close();
        }
    }
}
