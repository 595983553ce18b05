package io.flinkclickhouse.benchmarks;

import java.util.PrimitiveIterator;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/** A sink that checks what a read delivers: every id, and every field of one row in 61. */
final class Digest {
    private static final int SAMPLE = 61;

    private final RowType type;
    private final LongAdder rows = new LongAdder();
    private final LongAdder sum = new LongAdder();

    Digest(RowType type) {
        this.type = type;
    }

    SinkWriter<RowData> writer() {
        RowDataSerializer serializer = new RowDataSerializer(type);
        return new SinkWriter<>() {
            private long ownRows;
            private long ownSum;

            @Override
            public void write(RowData row, Context context) {
                long id = row.getLong(0);
                ownRows++;
                ownSum += id * (id % SAMPLE == 0 ? serializer.toBinaryRow(row).hashCode() : id);
            }

            @Override
            public void flush(boolean endOfInput) {
                rows.add(ownRows);
                sum.add(ownSum);
                ownRows = 0;
                ownSum = 0;
            }

            @Override
            public void close() {}
        };
    }

    /** Throws unless the writers were given the pool's rows of just these ids. */
    void verify(Pool pool, LongStream ids) throws Exception {
        Digest expected = new Digest(type);
        Pool.Cursor cursor = pool.cursor(Pool.Form.GENERIC);
        SinkWriter<RowData> writer = expected.writer();
        for (PrimitiveIterator.OfLong each = ids.iterator(); each.hasNext(); ) {
            long id = each.nextLong();
            writer.write(cursor.row(id, id), null);
        }
        writer.flush(true);
        if (!toString().equals(expected.toString())) {
            throw new IllegalStateException("The read gave " + this + ", not " + expected);
        }
    }

    @Override
    public String toString() {
        return rows + " rows with checksum " + sum;
    }
}
