package io.flinkclickhouse.codec.write;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;

/** Copies the fields of one shape of row onto the {@link Stage}. {@link RowCopiers} makes them. */
@Internal
public interface RowCopier {

    /** So far below zero that any sum of sizes with it in is negative too. */
    long DECLINED = -(1L << 40);

    /**
     * Returns the bytes of the row's strings, or below zero if a field is left to its slot.
     *
     * @param memory holds {@code in} from {@code base} on, if that is binary
     * @param waiting the stage's array, in which this is row number {@code row}
     * @param strings the column's array for each {@link StringLane}
     */
    long copy(RowData in, byte[] memory, int base, long[] waiting, int row, byte[][] strings);
}
