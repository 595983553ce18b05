package io.flinkclickhouse.codec;

import io.flinkclickhouse.codec.column.JsonText;
import io.flinkclickhouse.codec.write.Fields;
import io.flinkclickhouse.codec.write.FlinkJson;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Shows a Flink row as a JSON object, whatever is wrong with it. */
@Internal
public final class RowJson {

    /** Keeps the JSON of a row that was refused for its size well within that same limit. */
    private static final int MAX_LENGTH = RowEncoder.MAX_ROW_BYTES / 8;

    private static final int CUT_LENGTH = 1000;

    private final RowType type;

    public RowJson(RowType type) {
        this.type = type;
    }

    public String toJson(RowData row) {
        return JsonText.of(
                out -> {
                    int room = MAX_LENGTH;
                    out.writeStartObject();
                    for (int i = 0; i < type.getFieldCount(); i++) {
                        String json = field(row, i);
                        out.writeFieldName(type.getFields().get(i).getName());
                        if (json.length() > Math.max(room, CUT_LENGTH)) {
                            out.writeString(json.substring(0, CUT_LENGTH) + "... (cut)");
                        } else {
                            out.writeRawValue(json);
                            room -= json.length();
                        }
                    }
                    out.writeEndObject();
                });
    }

    private String field(RowData row, int position) {
        try {
            Fields fields = new Fields();
            fields.pointTo(row);
            return FlinkJson.of(fields, position, type.getTypeAt(position));
        } catch (RuntimeException e) {
            return JsonText.of(out -> out.writeString("(unreadable: " + e + ")"));
        }
    }
}
