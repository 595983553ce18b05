package io.flinkclickhouse.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Joined rows go field by field, so they show what the fast way must give. */
class FixedFieldsTest {
    private static final ColumnBinding[] BINDINGS = {
        column(0, "BIGINT", "UInt32", NullHandling.REFUSE),
        column(1, "INT", "Nullable(Int128)", NullHandling.REFUSE),
        column(2, "STRING", "FixedString(2)", NullHandling.REFUSE),
        column(3, "DECIMAL(12, 2)", "Nullable(Decimal(5, 2))", NullHandling.REFUSE),
        column(4, "TIMESTAMP(3)", "DateTime64(3)", NullHandling.REFUSE),
        column(5, "DATE", "Date32", NullHandling.TYPE_DEFAULT),
        column(6, "STRING", "String", NullHandling.REFUSE),
    };
    private static final List<LogicalType> TYPES =
            Arrays.stream(BINDINGS).map(ColumnBinding::flinkType).toList();

    private static ColumnBinding column(int field, String flink, String type, NullHandling nulls) {
        return Encoders.binding("c" + field, field, flink, type, false, nulls);
    }

    @ParameterizedTest
    @EnumSource(names = {"GENERIC", "BINARY"})
    void waitingValuesStayWithTheirRowsAmongBadRowsAndTombstones(RowForm form) {
        Random random = new Random(5);
        RowEncoder fast = Encoders.of(BINDINGS);
        RowEncoder slow = Encoders.of(BINDINGS);
        int refused = 0;

        for (int i = 0; i < 5_000; i++) {
            GenericRowData row = row(random);
            boolean tombstone = rarely(random);
            String refusal = append(slow, RowForm.JOINED, row, tombstone);
            assertThat(append(fast, form, row, tombstone)).isEqualTo(refusal);
            assertThat(fast.bytes()).isEqualTo(slow.bytes());
            refused += refusal.isEmpty() ? 0 : 1;
            if (i == 1_000) {
                List.of(fast, slow).forEach(RowEncoder::clear);
            } else if (i == 2_000) {
                List.of(fast, slow).forEach(encoder -> encoder.truncate(encoder.rows() - 2));
            }
        }

        assertThat(refused).isBetween(10, 100);
        assertThat(Encoders.bytes(fast.block())).isEqualTo(Encoders.bytes(slow.block()));
    }

    private static String append(
            RowEncoder encoder, RowForm form, GenericRowData row, boolean tombstone) {
        try {
            if (tombstone) {
                encoder.appendTombstone(form.of(row, TYPES));
            } else {
                encoder.append(form.of(row, TYPES));
            }
            return "";
        } catch (BadValueException e) {
            return e.getMessage();
        }
    }

    private static GenericRowData row(Random random) {
        return GenericRowData.of(
                rarely(random) ? -1L : (long) random.nextInt(1 << 30),
                random.nextBoolean() ? null : (Object) random.nextInt(),
                StringData.fromString(rarely(random) ? "long" : "ok"),
                DecimalData.fromUnscaledLong(
                        rarely(random) ? 100_000 : random.nextInt(-99_999, 100_000), 12, 2),
                rarely(random) ? null : TimestampData.fromEpochMillis(random.nextInt()),
                rarely(random) ? null : (Object) random.nextInt(30_000),
                StringData.fromString("x".repeat(random.nextInt(200))));
    }

    private static boolean rarely(Random random) {
        return random.nextInt(500) == 0;
    }
}
