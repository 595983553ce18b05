package io.flinkclickhouse.codec;

import static io.flinkclickhouse.codec.Values.array;
import static io.flinkclickhouse.codec.Values.date;
import static io.flinkclickhouse.codec.Values.decimal;
import static io.flinkclickhouse.codec.Values.flinkType;
import static io.flinkclickhouse.codec.Values.map;
import static io.flinkclickhouse.codec.Values.row;
import static io.flinkclickhouse.codec.Values.text;
import static io.flinkclickhouse.codec.Values.timestamp;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowJsonTest {

    private static String json(String type, RowData row) {
        return new RowJson((RowType) flinkType(type)).toJson(row);
    }

    @ParameterizedTest
    @ValueSource(strings = {"GENERIC", "BINARY", "SEGMENTED", "JOINED"})
    void showsEveryKindOfValue(RowForm form) {
        String type =
                "ROW<`a\"b` TINYINT, d DECIMAL(30, 10), f FLOAT, b BYTES, dt DATE, t TIME(3),"
                        + " w TIMESTAMP(9), i TIMESTAMP_LTZ(3), m MAP<INT, ARRAY<ROW<s STRING>>>>";
        GenericRowData row =
                row(
                        (byte) -1,
                        decimal("1E-10", 30, 10),
                        Float.NEGATIVE_INFINITY,
                        new byte[] {-1},
                        date("9999-12-31"),
                        1500,
                        timestamp("2290-01-01 00:00:00.000000001"),
                        timestamp("2026-01-01 12:00:00"),
                        map(1, array(row(text("é\n")), null)));

        assertThat(json(type, form.of(row, flinkType(type).getChildren())))
                .isEqualTo(
                        """
                        {"a\\"b":-1,"d":0.0000000001,"f":"-Infinity","b":"/w==","dt":"9999-12-31",\
                        "t":"00:00:01.5","w":"2290-01-01T00:00:00.000000001",\
                        "i":"2026-01-01T12:00:00Z","m":{"1":[{"s":"é\\n"},null]}}""");
    }

    @Test
    void oddValuesDoNotSpoilTheRest() {
        String type = "ROW<a INT NOT NULL, b STRING, c INT, d MAP<INT, BOOLEAN>>";

        assertThat(json(type, row(null, text("\ud83d"), "no int", map(null, true))))
                .startsWith("{\"a\":null,\"b\":\"\\ud83d\",\"c\":\"(unreadable: ")
                .endsWith("\"d\":{\"null\":true}}");
    }

    @Test
    void aHugeValueIsCut() {
        RowData row = row(text("x".repeat(RowEncoder.MAX_ROW_BYTES / 8)), 1);

        assertThat(json("ROW<s STRING, n INT>", row))
                .hasSizeLessThan(2000)
                .endsWith("x... (cut)\",\"n\":1}");
    }
}
