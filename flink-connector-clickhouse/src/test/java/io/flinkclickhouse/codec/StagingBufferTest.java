package io.flinkclickhouse.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A NULL in the last column sends a row field by field, which shows what the fast path must give.
 */
class StagingBufferTest {
    private static final ColumnBinding[] BINDINGS = {
        column(0, "BIGINT", "UInt32", NullHandling.REFUSE),
        column(1, "INT", "Nullable(Int128)", NullHandling.REFUSE),
        column(2, "STRING", "FixedString(2)", NullHandling.REFUSE),
        column(3, "DECIMAL(12, 2)", "Nullable(Decimal(5, 2))", NullHandling.REFUSE),
        column(4, "TIMESTAMP(3)", "DateTime64(3)", NullHandling.REFUSE),
        column(5, "DATE", "Date32", NullHandling.TYPE_DEFAULT),
        column(6, "STRING", "String", NullHandling.REFUSE),
        column(7, "STRING", "Nullable(String)", NullHandling.REFUSE),
        column(8, "BYTES", "String", NullHandling.REFUSE),
        column(9, "BIGINT", "Int64", NullHandling.REFUSE),
        column(10, "TINYINT", "Int8", NullHandling.TYPE_DEFAULT),
    };
    private static final List<LogicalType> TYPES =
            Arrays.stream(BINDINGS).map(ColumnBinding::flinkType).toList();

    private static ColumnBinding column(int field, String flink, String type, NullHandling nulls) {
        return Encoders.binding("c" + field, field, flink, type, false, nulls);
    }

    @ParameterizedTest
    @EnumSource
    void waitingValuesStayWithTheirRowsAmongBadRowsAndTombstones(RowForm form) {
        Random random = new Random(5);
        RowEncoder fast = Encoders.of(BINDINGS);
        RowEncoder slow = Encoders.of(BINDINGS);
        int refused = 0;

        for (int i = 0; i < 3_000; i++) {
            GenericRowData row = row(random);
            boolean tombstone = rarely(random);
            String refusal = append(slow, RowForm.GENERIC, row, tombstone);
            row.setField(10, (byte) 0);
            assertThat(append(fast, form, row, tombstone)).isEqualTo(refusal);
            assertThat(fast.mostBytes()).isGreaterThanOrEqualTo(slow.bytes());
            refused += refusal.isEmpty() ? 0 : 1;
            if (i == 1_000) {
                List.of(fast, slow).forEach(RowEncoder::clear);
            } else if (i == 1_500) {
                long before = fast.capacity();
                fast.reserveTimes(3);
                assertThat(fast.capacity()).isGreaterThan(Math.max(before, 3 * fast.bytes()));
            } else if (i == 2_000) {
                List.of(fast, slow).forEach(encoder -> encoder.truncate(encoder.rows() - 2));
            }
        }

        assertThat(refused).isBetween(10, 100);
        assertThat(fast.bytes()).isEqualTo(slow.bytes());
        assertThat(Encoders.bytes(fast.block())).isEqualTo(Encoders.bytes(slow.block()));
    }

    @ParameterizedTest
    @EnumSource
    void anOrdinaryRowIsStaged(RowForm form) {
        RowEncoder encoder = Encoders.of(BINDINGS);
        GenericRowData row = row(new Random(7));
        row.setField(10, (byte) 0);
        encoder.append(form.of(row, TYPES));

        // Only staged bytes are overestimated.
        assertThat(encoder.mostBytes()).isGreaterThan(encoder.bytes());
    }

    @Test
    void rowsOfChangingFormAndArityKeepTheirOrder() {
        Random random = new Random(9);
        RowEncoder mixed = Encoders.of(BINDINGS);
        RowEncoder generic = Encoders.of(BINDINGS);
        // From 57 fields on, a binary row's slots begin one word later.
        List<LogicalType> wideTypes = new ArrayList<>(TYPES);
        wideTypes.addAll(Collections.nCopies(60, TYPES.get(0)));
        RowForm form = RowForm.BINARY;
        List<LogicalType> types = TYPES;
        for (int i = 0; i < 2_000; i++) {
            if (random.nextInt(20) == 0) {
                form = RowForm.values()[random.nextInt(RowForm.values().length)];
                types = random.nextBoolean() ? TYPES : wideTypes;
            }
            GenericRowData row = row(random);
            row.setField(10, (byte) 0);
            if (append(generic, RowForm.GENERIC, row, false).isEmpty()) {
                GenericRowData padded = new GenericRowData(types.size());
                IntStream.range(0, row.getArity())
                        .forEach(f -> padded.setField(f, row.getField(f)));
                mixed.append(form.of(padded, types));
            }
        }

        assertThat(Encoders.bytes(mixed.block())).isEqualTo(Encoders.bytes(generic.block()));
    }

    @Test
    void aBinaryRowMayBeReusedAtOnceAndTheSlotOfANullIsNotRead() {
        ColumnBinding number = column(0, "INT", "Nullable(UInt8)", NullHandling.REFUSE);
        ColumnBinding text = column(1, "STRING", "Nullable(String)", NullHandling.REFUSE);
        RowEncoder binary = Encoders.of(number, text);
        RowEncoder generic = Encoders.of(number, text);
        GenericRowData values = GenericRowData.of(7, StringData.fromString("more than a slot"));
        BinaryRowData row =
                new RowDataSerializer(number.flinkType(), text.flinkType()).toBinaryRow(values);

        binary.append(row);
        for (int field = 0; field < 2; field++) {
            row.setLong(field, Long.MAX_VALUE);
            BinarySegmentUtils.bitSet(
                    row.getSegments(), 0, BinaryRowData.HEADER_SIZE_IN_BITS + field);
        }
        binary.append(row);
        generic.append(values);
        generic.append(new GenericRowData(2));

        assertThat(Encoders.bytes(binary.block())).isEqualTo(Encoders.bytes(generic.block()));
    }

    @Test
    void aCharOutsideAsciiIsFoundAtEveryPlaceOfEveryLength() {
        RowEncoder encoder = Encoders.of(Encoders.binding("STRING", "String"));
        RowEncoder nested = Encoders.of(Encoders.binding("ARRAY<STRING>", "Array(String)"));
        List<String> texts = new ArrayList<>();
        for (int length = 0; length < 26; length++) {
            String ascii = "abcdefghijklmnopqrstuvwxyz".substring(0, length);
            texts.add(ascii);
            for (int at = 0; at < length; at++) {
                // The last has an ASCII letter as its low byte.
                for (char other : "éŁ".toCharArray()) {
                    texts.add(ascii.replace(ascii.charAt(at), other));
                }
            }
        }

        for (String text : texts) {
            StringData value = StringData.fromString(text);
            encoder.append(GenericRowData.of(value));
            nested.append(GenericRowData.of(new GenericArrayData(new Object[] {value})));
        }

        assertThat(Encoders.json(encoder.block()))
                .isEqualTo(texts.stream().map(text -> "{\"c\":\"" + text + "\"}").toList());
        assertThat(Encoders.json(nested.block()))
                .isEqualTo(texts.stream().map(text -> "{\"c\":[\"" + text + "\"]}").toList());
    }

    @Test
    void latin1TextWaitsAmongUtf8AndIsCountedAsItIsSent() {
        RowEncoder text = Encoders.of(Encoders.binding("STRING", "String"));
        RowEncoder bytes = Encoders.of(Encoders.binding("BYTES", "String"));
        Random random = new Random(6);

        for (int i = 0; i < 2_000; i++) {
            // Long runs of ASCII too, and lengths on both sides of a second length byte.
            int[] chars = random.ints(random.nextInt(150), 0, i % 500 < 250 ? 256 : 128).toArray();
            String value = new String(chars, 0, chars.length);
            byte[] utf8 = value.getBytes(StandardCharsets.UTF_8);
            text.append(
                    GenericRowData.of(
                            random.nextBoolean()
                                    ? StringData.fromString(value)
                                    : StringData.fromBytes(utf8)));
            bytes.append(GenericRowData.of((Object) utf8));
            assertThat(text.mostBytes()).isGreaterThanOrEqualTo(bytes.bytes());
        }

        assertThat(text.bytes()).isEqualTo(bytes.bytes());
        assertThat(Encoders.bytes(text.block())).isEqualTo(Encoders.bytes(bytes.block()));
    }

    @ParameterizedTest
    @EnumSource(names = {"GENERIC", "BINARY", "JOINED"})
    void aWideRowIsCheckedAndCopiedToItsLastField(RowForm form) {
        int width = 1_001;
        ColumnBinding[] columns = new ColumnBinding[width];
        Arrays.setAll(
                columns,
                i ->
                        i % 2 == 0
                                ? column(i, "INT", "UInt16", NullHandling.REFUSE)
                                : column(i, "STRING", "String", NullHandling.REFUSE));
        List<LogicalType> types = Arrays.stream(columns).map(ColumnBinding::flinkType).toList();
        RowEncoder encoder = Encoders.of(columns);
        GenericRowData row = new GenericRowData(width);
        StringJoiner json = new StringJoiner(",", "{", "}");
        for (int i = 0; i < width; i++) {
            row.setField(i, i % 2 == 0 ? (Object) i : StringData.fromString("s" + i));
            json.add("\"c" + i + "\":" + (i % 2 == 0 ? i : "\"s" + i + "\""));
        }

        encoder.append(form.of(row, types));
        encoder.append(form.of(row, types));
        row.setField(width - 1, -1);

        assertThat(Encoders.refusal(encoder, form.of(row, types)).column()).isEqualTo("c1000");
        row.setField(width - 1, null);
        assertThat(Encoders.refusal(encoder, form.of(row, types)).column()).isEqualTo("c1000");
        assertThat(Encoders.json(encoder.block()))
                .containsExactly(json.toString(), json.toString());
    }

    @Test
    void encodersWithTheSameColumnsKeepTheirOwnRows() {
        List<RowEncoder> tables = List.of(Encoders.of(BINDINGS), Encoders.of(BINDINGS));
        List<List<RowData>> rows = List.of(new ArrayList<>(), new ArrayList<>());
        Random random = new Random(8);
        for (int i = 0; i < 1_000; i++) {
            int table = random.nextInt(2);
            GenericRowData row = row(random);
            row.setField(10, (byte) 0);
            if (append(tables.get(table), RowForm.GENERIC, row, false).isEmpty()) {
                rows.get(table).add(row);
            }
        }

        for (int table = 0; table < 2; table++) {
            RowEncoder alone = Encoders.of(BINDINGS);
            rows.get(table).forEach(alone::append);
            assertThat(Encoders.json(tables.get(table).block()))
                    .hasSizeGreaterThan(400)
                    .isEqualTo(Encoders.json(alone.block()));
        }
    }

    @Test
    void anEncoderDoesNotTakeTheRulesOfOneWithSimilarColumns() {
        RowEncoder signed = Encoders.of(Encoders.binding("BIGINT", "Int32"));
        RowEncoder unsigned = Encoders.of(Encoders.binding("BIGINT", "UInt32"));
        RowEncoder secondField = Encoders.of(column(1, "BIGINT", "Int32", NullHandling.REFUSE));
        RowEncoder nullable = Encoders.of(Encoders.binding("BIGINT", "Nullable(Int32)"));
        RowEncoder text = Encoders.of(Encoders.binding("STRING", "String"));
        RowEncoder bytes = Encoders.of(Encoders.binding("BYTES", "String"));

        GenericRowData numbers = GenericRowData.of(-1L, 2L);
        List.of(signed, secondField, nullable).forEach(encoder -> encoder.append(numbers));
        nullable.append(new GenericRowData(1));
        text.append(GenericRowData.of(StringData.fromString("a")));
        bytes.append(GenericRowData.of((Object) new byte[] {'b'}));

        assertThat(Encoders.refusal(unsigned, numbers).column()).isEqualTo("c");
        assertThat(Encoders.refusal(signed, new GenericRowData(1)).column()).isEqualTo("c");
        assertThat(
                        Stream.of(signed, secondField, nullable, text, bytes)
                                .flatMap(encoder -> Encoders.json(encoder.block()).stream()))
                .containsExactly(
                        "{\"c\":-1}",
                        "{\"c1\":2}",
                        "{\"c\":-1}",
                        "{\"c\":null}",
                        "{\"c\":\"a\"}",
                        "{\"c\":\"b\"}");
    }

    @Test
    void aRowWithTooFewFieldsGetsNoValuesOfAnother() {
        RowEncoder encoder = Encoders.of(column(1, "INT", "Int32", NullHandling.REFUSE));

        assertThatThrownBy(() -> encoder.append(GenericRowData.of(1)))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(encoder.rows()).isZero();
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
                StringData.fromString("x".repeat(random.nextInt(rarely(random) ? 200_000 : 200))),
                random.nextBoolean()
                        ? null
                        : StringData.fromString(
                                List.of("", "a", "é", "€😀")
                                        .get(random.nextInt(4))
                                        .repeat(random.nextInt(9))),
                new byte[random.nextInt(12)],
                rarely(random) ? Long.MIN_VALUE : random.nextLong(),
                null);
    }

    private static boolean rarely(Random random) {
        return random.nextInt(500) == 0;
    }
}
