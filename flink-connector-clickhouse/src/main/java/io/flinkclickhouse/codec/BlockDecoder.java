package io.flinkclickhouse.codec;

import io.flinkclickhouse.codec.read.FieldDecoder;
import io.flinkclickhouse.codec.read.MisfitException;
import io.flinkclickhouse.codec.read.WireBlock;
import io.flinkclickhouse.codec.read.WireColumn;
import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.type.ClickHouseType;
import java.io.IOException;
import java.io.InputStream;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Turns Native blocks into Flink rows. The rows are in Flink's binary form, which it copies and
 * sends without looking at the fields, and each owns its bytes. Not thread-safe.
 */
@Internal
public final class BlockDecoder {
    private final List<ClickHouseType> types;
    private final FieldDecoder[] fields;
    private final BinaryRowData scratch;
    private final BinaryRowWriter writer;

    /**
     * Decodes the first columns of each block, one for each Flink type.
     *
     * @param types as the table defines them, since a block leaves out some time zones
     */
    public BlockDecoder(
            List<LogicalType> flinkTypes, List<ClickHouseType> types, ZoneId serverZone) {
        this.types = List.copyOf(types);
        this.fields = new FieldDecoder[flinkTypes.size()];
        Arrays.setAll(fields, i -> new FieldDecoder(types.get(i), flinkTypes.get(i), serverZone));
        this.scratch = new BinaryRowData(fields.length);
        this.writer = new BinaryRowWriter(scratch);
    }

    /** Says why no value of {@code type} can be read as {@code flinkType}, if that is so. */
    public static Optional<String> misfit(ClickHouseType type, LogicalType flinkType) {
        try {
            FieldDecoder unused = new FieldDecoder(type, flinkType, ZoneOffset.UTC);
            return Optional.empty();
        } catch (MisfitException e) {
            return Optional.of(e.reason());
        }
    }

    /** Reads exactly one block. */
    public List<RowData> read(InputStream in) throws IOException {
        return decode(WireBlock.read(in));
    }

    /**
     * Returns the block's rows.
     *
     * @throws IOException naming the column, if a value does not fit its Flink type
     */
    public List<RowData> decode(WireBlock block) throws IOException {
        List<RowData> rows = new ArrayList<>(block.rows());
        if (block.rows() == 0) {
            return rows;
        }
        WireColumn[] columns = new WireColumn[fields.length];
        for (int i = 0; i < columns.length; i++) {
            block.checkType(i, types.get(i));
            columns[i] = block.column(i);
        }
        int field = 0;
        try {
            for (int row = 0; row < block.rows(); row++) {
                writer.reset();
                for (field = 0; field < columns.length; field++) {
                    fields[field].write(columns[field], row, writer, field);
                }
                writer.complete();
                rows.add(scratch.copy());
            }
        } catch (MisfitException e) {
            throw new IOException(
                    String.format(
                            "Cannot read column %s (%s): %s. Declare the column with a Flink type"
                                    + " that holds its values, or read a view that converts them.",
                            Sql.identifier(block.name(field)), types.get(field), e.reason()),
                    e);
        }
        return rows;
    }
}
