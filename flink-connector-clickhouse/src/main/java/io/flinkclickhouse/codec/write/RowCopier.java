package io.flinkclickhouse.codec.write;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;

/**
 * Copies the fields of one shape of row into their {@link Lane lanes}. {@link RowCopiers} makes
 * them.
 */
@Internal
public interface RowCopier {

    /** So far below zero that any sum of sizes with it in is negative too. */
    long DECLINED = -(1L << 40);

    /**
     * Returns the bytes of the row's strings, or below zero if a field is left to its slot.
     *
     * @param memory holds {@code in} from {@code base} on, if that is binary
     * @param numbers the stage's or the shelf's array, with each lane's number {@code row} past its
     *     place
     * @param strings on the stage each string column's array; on the shelf see {@link ShelfSteps}
     */
    long copy(RowData in, byte[] memory, int base, long[] numbers, int row, byte[][] strings);
}
