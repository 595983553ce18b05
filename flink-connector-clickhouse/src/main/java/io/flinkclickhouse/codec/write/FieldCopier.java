package io.flinkclickhouse.codec.write;

import org.apache.flink.table.data.RowData;

/** Copies one field of a row onto the {@link Stage}. */
@FunctionalInterface
interface FieldCopier {

    /** So far below zero that any sum of sizes with it in is negative too. */
    long DECLINED = -(1L << 40);

    /**
     * Returns the bytes of the field's string, if it is one, or {@link #DECLINED}.
     *
     * @param memory holds {@code in} from {@code base} on, if that is binary
     * @param waiting the stage's array, in which this is row number {@code row}
     * @param strings the stage's array for each {@link StringLane}
     */
    long copy(RowData in, byte[] memory, int base, byte[] waiting, int row, byte[][] strings);
}
