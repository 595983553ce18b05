package io.flinkclickhouse.codec.write;

/**
 * Checks one value that is not NULL and appends it to a column. It is a class because a call
 * through a class is cheaper than one through an interface, and there is one for every value.
 */
abstract class Converter {

    /** Throws {@link Rejection} if the value does not fit, and may leave a part of it behind. */
    abstract void write(Fields in, int position);

    Verbatim verbatim() {
        return Verbatim.NONE;
    }
}
