package io.flinkclickhouse.codec.write;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Reads a string straight from the array inside it. Java's own ways make another array, or go by
 * way of chars at three times the cost. This needs {@code java.lang} to be open, as Flink's scripts
 * make it; otherwise no string shows its array, and the caller encodes it.
 */
final class CompactStrings {

    private static final @Nullable VarHandle VALUE = valueField();

    private CompactStrings() {}

    private static @Nullable VarHandle valueField() {
        try {
            return MethodHandles.privateLookupIn(String.class, MethodHandles.lookup())
                    .findVarHandle(String.class, "value", byte[].class);
        } catch (ReflectiveOperationException | SecurityException e) {
            return null;
        }
    }

    /** Returns the string's own array, not to be changed, if that has one byte for each char. */
    static byte @Nullable [] latin1(String text) {
        if (VALUE == null) {
            return null;
        }
        byte[] bytes = (byte[]) VALUE.get(text);
        return bytes.length == text.length() ? bytes : null;
    }
}
