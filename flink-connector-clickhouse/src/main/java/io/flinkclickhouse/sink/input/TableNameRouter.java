package io.flinkclickhouse.sink.input;

import io.flinkclickhouse.sink.config.RoutedTable;
import io.flinkclickhouse.sink.config.RoutingSettings;
import io.flinkclickhouse.sink.spec.RoutedSpecs;
import io.flinkclickhouse.sink.spec.TableSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/** Sends each element to the table that it names. All tables have the same columns. */
@Internal
public final class TableNameRouter<T> implements ChangeRouter<T> {
    private static final long serialVersionUID = 1L;

    private final SingleTableRouter<T> named;
    private final SerializableFunction<T, @Nullable String> nameOf;
    private final RoutedSpecs specs;
    private final RoutingSettings routing;

    /** The names that were accepted. The writer's limit on tables bounds them. */
    private final HashMap<String, TableSpec> accepted = new HashMap<>();

    @SuppressWarnings("UnusedVariable") // The JIT compiler would drop loads that have no effect.
    private transient int prefetchedChars;

    /**
     * Takes the router for the table that the options name, which gets the elements without a name.
     */
    public TableNameRouter(
            SingleTableRouter<T> named,
            SerializableFunction<T, @Nullable String> nameOf,
            RoutedSpecs specs,
            RoutingSettings routing) {
        this.named = named;
        this.nameOf = nameOf;
        this.specs = specs;
        this.routing = routing;
    }

    /** Even the named table is prepared only once it gets a row, as it may never get one. */
    @Override
    public List<TableSpec> knownTables() {
        return List.of();
    }

    @Override
    public TableSpec tableOf(T element) {
        if (element instanceof GenericRowData) {
            prefetch((GenericRowData) element);
        }
        String name = nameOf.apply(element);
        if (name == null) {
            return named.tableOf(element);
        }
        TableSpec spec = accepted.get(name);
        return spec != null ? spec : firstSeen(name);
    }

    /**
     * Loads the row's values into the processor's cache. Encoding cannot start before the table is
     * known, so the cache misses of the values would else follow those of the name, and not overlap
     * with them.
     */
    private void prefetch(GenericRowData row) {
        int chars = 0;
        for (int i = 0; i < row.getArity(); i++) {
            Object value = row.getField(i);
            if (value instanceof BinaryStringData) {
                String text = ((BinaryStringData) value).getJavaObject();
                chars += text == null ? 0 : text.length();
            }
        }
        prefetchedChars = chars;
    }

    private TableSpec firstSeen(String name) {
        TableSpec spec = namedTable().orElseThrow();
        if (!spec.name().table().equals(name)) {
            spec = specs.specOf(new RoutedTable("", name, null, List.of(), null));
        }
        if (routing.refusalOf(spec.name()).isEmpty()) {
            accepted.put(name, spec);
        }
        return spec;
    }

    @Override
    public ChangeReader<T> readerFor(TableSpec spec) {
        return named.readerFor(spec);
    }

    @Override
    public TableSpec specOf(@Nullable RoutedTable route) {
        return route == null ? named.specOf(null) : specs.specOf(route);
    }

    @Override
    public Optional<TableSpec> namedTable() {
        return named.namedTable();
    }

    @Override
    public Optional<KeySelector<T, Integer>> shuffleKey() {
        return named.shuffleKey();
    }
}
