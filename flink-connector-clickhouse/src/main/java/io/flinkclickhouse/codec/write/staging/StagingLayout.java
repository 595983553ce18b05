package io.flinkclickhouse.codec.write.staging;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.flinkclickhouse.codec.write.ColumnWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Which of a table's columns a {@link StagingBuffer} takes, and where it keeps each. Tables with
 * like columns share one layout, which so stays in the processor's cache while rows alternate
 * between them.
 */
final class StagingLayout {
    /** Few enough rows to stay in the processor's nearest caches. */
    static final int ROWS = 120;

    /** The distance between two runs of values in the array. A zero precedes each run. */
    static final int STRIDE = ROWS + 1;

    private static final Interner<StagingLayout> SHARED = Interners.newWeakInterner();

    final StagedFixedColumn[] fixedColumns;
    final StagedStringColumn[] stringColumns;
    final int[] unstagedColumns;

    /** Those of the fixed columns whose values need a check. */
    final StagedFixedColumn[] boundedColumns;

    /** The NULL bits that a binary row must not have, in the order of its first words. */
    final long[] refusedNulls;

    /** The length of the buffer's array. */
    final int numbers;

    final int bytesPerRow;
    final int lastPosition;
    private final List<Object> traits;

    /** Returns the layout. The three arrays have one entry for each column. */
    static StagingLayout of(ColumnWriter[] writers, int[] positions, LogicalType[] types) {
        return SHARED.intern(new StagingLayout(writers, positions, types));
    }

    private StagingLayout(ColumnWriter[] writers, int[] positions, LogicalType[] types) {
        List<StagedFixedColumn> fixed = new ArrayList<>();
        List<StagedStringColumn> texts = new ArrayList<>();
        IntStream.Builder others = IntStream.builder();
        int next = 1;
        for (int i = 0; i < writers.length; i++) {
            if (writers[i].directCopyTarget() != null) {
                StagedFixedColumn column =
                        new StagedFixedColumn(i, writers[i], positions[i], types[i], next);
                fixed.add(column);
                next = column.end();
            } else if (writers[i].stringConverter() != null) {
                StagedStringColumn text =
                        new StagedStringColumn(i, writers[i], positions[i], next, texts.size());
                texts.add(text);
                next = text.end();
            } else {
                others.add(i);
            }
        }
        fixedColumns = fixed.toArray(new StagedFixedColumn[0]);
        stringColumns = texts.toArray(new StagedStringColumn[0]);
        unstagedColumns = others.build().toArray();
        numbers = next - 1;
        lastPosition = Arrays.stream(positions).max().orElse(-1);
        List<StagedColumn> staged = new ArrayList<>(fixed);
        staged.addAll(texts);
        boundedColumns =
                fixed.stream()
                        .filter(StagedFixedColumn::isBounded)
                        .toArray(StagedFixedColumn[]::new);
        BitSet refused = new BitSet();
        staged.stream()
                .filter(column -> !column.takesNull())
                .forEach(
                        column -> refused.set(BinaryRowData.HEADER_SIZE_IN_BITS + column.position));
        refusedNulls = refused.toLongArray();
        bytesPerRow = staged.stream().mapToInt(StagedColumn::bytesPerRow).sum();
        traits =
                List.of(
                        writers.length,
                        lastPosition,
                        staged.stream().map(StagedColumn::traits).collect(Collectors.toList()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof StagingLayout && traits.equals(((StagingLayout) other).traits);
    }

    @Override
    public int hashCode() {
        return traits.hashCode();
    }
}
