package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.ColumnData;
import io.flinkclickhouse.codec.column.StringColumn;
import io.flinkclickhouse.type.TypeKind;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.types.logical.RawType;

/** RAW into String, as the bytes that its serializer gives. */
final class RawConverter<T> extends Converter {

    private final RawType<T> source;
    private final TypeSerializer<T> serializer;
    private final StringColumn column;

    RawConverter(RawType<T> source, ColumnData column) {
        if (column.type().kind() != TypeKind.STRING) {
            throw Misfit.needs(source, column.type(), "String");
        }
        this.source = source;
        this.serializer = source.getTypeSerializer().duplicate();
        this.column = (StringColumn) column;
    }

    @Override
    void write(Fields in, int position) {
        column.append(bytes(in.getObject(position, source), serializer));
    }

    @SuppressWarnings("unchecked") // The type that the value was read with gave the serializer.
    static <T> byte[] bytes(Object value, TypeSerializer<T> serializer) {
        return ((RawValueData<T>) value).toBytes(serializer);
    }
}
