package io.flinkclickhouse.lookup;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values of a lookup's key columns. Keys are equal when SQL holds them equal. */
final class Key {
    private final Object[] values;

    Key(Object[] values) {
        this.values = values;
    }

    List<Object> values() {
        return Arrays.asList(values);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key && Arrays.deepEquals(values, ((Key) other).values);
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(values);
    }
}
