package io.flinkclickhouse.codec.write;

/**
 * The values of a converter that a column stores bit for bit as Flink's binary format has them.
 * Most values are such, and {@link Slot} copies them without calling the converter.
 */
final class Verbatim {

    /** No value is in this range. */
    static final Verbatim NONE = new Verbatim(0, 0, -1);

    /** The bytes of the value in Flink. */
    final int width;

    final long lowest;
    final long highest;

    Verbatim(int width, long lowest, long highest) {
        this.width = width;
        this.lowest = lowest;
        this.highest = highest;
    }

    static Verbatim all(int width) {
        return new Verbatim(width, Long.MIN_VALUE, Long.MAX_VALUE);
    }
}
