package io.flinkclickhouse.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkclickhouse.type.ClickHouseType;
import io.flinkclickhouse.type.TypeKind;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An encoder that holds nothing back shows what one with a shelf must give. */
class ShelfTest {
    private static final ColumnBinding ID = key(0, "INT", "Int32");

    /** Texts that differ only in their end, their length or their encoding. */
    private static final List<String> TEXTS =
            List.of(
                    "",
                    "\0",
                    "a",
                    "seven..",
                    "eight...",
                    "eight..!",
                    "é",
                    "Ã©",
                    "€😀",
                    "x".repeat(130),
                    "x".repeat(129) + "y",
                    "ééééé",
                    "Ã©Ã©Ã©Ã©Ã©");

    private final Random random = new Random(7);

    private static ColumnBinding key(int field, String flink, String type) {
        return Encoders.binding("c" + field, field, flink, type, true, NullHandling.REFUSE);
    }

    private static ColumnBinding value(int field, String flink, String type) {
        return Encoders.binding("c" + field, field, flink, type, false, NullHandling.REFUSE);
    }

    @ParameterizedTest
    @EnumSource(RowForm.class)
    void eachKeysLastChangeSurvivesAmongBadRowsAndTombstones(RowForm form) {
        Pair pair =
                new Pair(
                        ID,
                        key(1, "STRING", "String"),
                        value(2, "BIGINT", "Nullable(UInt32)"),
                        value(3, "STRING", "FixedString(2)"),
                        value(4, "STRING", "Nullable(String)"),
                        value(5, "BYTES", "String"),
                        value(6, "TIMESTAMP(3)", "DateTime64(3)"));
        for (int i = 0; i < 4_000; i++) {
            int id = random.nextInt(3);
            String name = text();
            byte[] bytes = new byte[rarely() ? 70_000 : random.nextInt(20)];
            random.nextBytes(bytes);
            GenericRowData row =
                    GenericRowData.of(
                            id,
                            StringData.fromString(name),
                            random.nextBoolean() ? null : (Object) (rarely() ? -1L : i),
                            StringData.fromString(random.nextInt(40) == 0 ? "long" : "ok"),
                            random.nextBoolean() ? null : StringData.fromString(text()),
                            bytes,
                            rarely() ? null : TimestampData.fromEpochMillis(i));
            pair.add(List.of(id, name), form.of(row, pair.types), random.nextInt(4) == 0);
        }

        assertThat(pair.refused).isGreaterThan(40);
        assertThat(pair.verify()).as("rows left").isBetween(39, 1_000);
    }

    @Test
    void textKeysMayChangeTheirFormFromRowToRow() {
        Pair pair = new Pair(key(0, "STRING", "String"));
        for (int i = 0; i < 2_000; i++) {
            String text = text();
            RowForm form = random.nextBoolean() ? RowForm.GENERIC : RowForm.BINARY;
            pair.add(
                    text,
                    form.of(GenericRowData.of(StringData.fromString(text)), pair.types),
                    false);
        }

        assertThat(pair.verify()).isLessThanOrEqualTo(2 * TEXTS.size() + 2);
    }

    @ParameterizedTest
    @EnumSource(names = {"GENERIC", "BINARY"})
    void aNullKeyIsNeitherZeroNorEmpty(RowForm form) {
        Pair number = new Pair(key(0, "INT", "Nullable(Int32)"));
        Pair text = new Pair(key(0, "STRING", "Nullable(String)"));
        for (Integer id : Arrays.asList(null, 0, 1, 2, 3)) {
            StringData name = id == null ? null : StringData.fromString("x".repeat(id));
            number.add(id, form.of(GenericRowData.of(id), number.types), false);
            text.add(id, form.of(GenericRowData.of(name), text.types), false);
        }

        assertThat(List.of(number.verify(), text.verify())).containsExactly(5, 5);
    }

    @Test
    void convertedValuesOfReplacedRowsDoNotPileUp() {
        RowEncoder encoder = Encoders.of(ID, value(1, "STRING", "FixedString(100000)"));
        GenericRowData row = GenericRowData.of(1, StringData.fromString("x".repeat(100_000)));

        long held = IntStream.range(0, 200).takeWhile(i -> encoder.hold(row, false)).count();
        encoder.release();

        assertThat(held).isBetween(10L, 50L);
        assertThat(encoder.bytes()).isLessThan(400_000);
        assertThat(encoder.hold(row, false)).isTrue();
    }

    @Test
    void keysThatShareASlotOfTheIndexOrOverflowTheShelfAreAllKept() {
        Pair numbers = new Pair(key(0, "BIGINT", "Int64"));
        Pair both = new Pair(ID, key(1, "STRING", "String"));
        for (int i = 0; i < 20_000; i++) {
            int key = i / 2;
            numbers.add(key, GenericRowData.of((long) key << 32), false);
            StringData text = StringData.fromString(String.valueOf(1000 + key % 100));
            both.add(key, GenericRowData.of(key / 100, text), false);
        }

        assertThat(List.of(numbers.verify(), both.verify()))
                .allSatisfy(rows -> assertThat(rows).isBetween(10_000, 10_010));
    }

    @Test
    void idsThatAllStartAtOneSlotStillFindTheirEarlierChange() {
        // Multiplying by the golden ratio sends the multiples of a Fibonacci number to one place.
        long spacing = 1_134_903_170L;
        Pair pair = new Pair(key(0, "BIGINT", "Int64"), value(1, "INT", "Int32"));
        for (int i = 0; i < 3_000; i++) {
            long id = i % 1_000 * spacing;
            pair.add(id, GenericRowData.of(id, i), false);
        }

        assertThat(pair.verify()).as("one a key, and what the last two replaced").isEqualTo(1_002);
    }

    @Test
    void everyTypeComesOffTheShelfAsItWentOn() {
        List<Sample> samples = new ArrayList<>(Samples.composites());
        for (Sample scalar : Samples.scalars()) {
            samples.add(scalar);
            if (scalar.type().kind() != TypeKind.JSON) {
                samples.add(scalar.nullable());
            }
        }
        for (Sample sample : samples) {
            Pair pair =
                    new Pair(
                            ID,
                            new ColumnBinding(
                                    "v",
                                    1,
                                    sample.flink(),
                                    sample.type(),
                                    false,
                                    NullHandling.REFUSE));
            List<Object> values = new ArrayList<>();
            sample.good().forEach(good -> values.add(good.value()));
            sample.bad().forEach(bad -> values.add(bad.value()));
            for (int i = 0; i < 3 * values.size(); i++) {
                pair.add(
                        i % 2, GenericRowData.of(i % 2, values.get(i % values.size())), i % 5 == 4);
            }

            assertThat(pair.verify()).as(sample.toString()).isPositive();
        }
    }

    @Test
    void theArraysOfAFlattenedNestedStayInStep() {
        List<ColumnBinding> bindings = new ArrayList<>(List.of(ID));
        bindings.addAll(
                ColumnBinding.flattened(
                        "n",
                        1,
                        Values.flinkType("ARRAY<ROW<a INT, b INT>>"),
                        name -> ClickHouseType.parse("Array(UInt8)"),
                        NullHandling.REFUSE));
        Pair pair = new Pair(bindings.toArray(ColumnBinding[]::new));
        for (int i = 0; i < 100; i++) {
            Object nested = Values.array(Values.row(i, i), Values.row(i, i % 3 == 0 ? -1 : 1));
            pair.add(i % 4, GenericRowData.of(i % 4, nested), i % 10 == 9);
        }

        assertThat(pair.refused).isEqualTo(30);
        assertThat(pair.verify()).isEqualTo(6);
    }

    @Test
    void whatTheLastTwoChangesReplacedIsStillThereIfTheyMoveToTheNextBatch() {
        RowEncoder encoder = Encoders.of(ID);
        for (int id : new int[] {1, 2, 1, 2, 1, 2, 1, 2}) {
            assertThat(encoder.hold(GenericRowData.of(id), false)).isTrue();
        }

        assertThat(encoder.release()).containsExactly(4, 5, 6, 7);
    }

    @Test
    void aRowMayBeOverwrittenOnceItIsHeld() {
        Pair pair = new Pair(ID, value(1, "STRING", "String"), value(2, "BYTES", "String"));
        byte[] memory = "reused by the source".getBytes(StandardCharsets.UTF_8);
        GenericRowData generic = GenericRowData.of(1, StringData.fromBytes(memory), memory);
        BinaryRowData binary = (BinaryRowData) RowForm.BINARY.of(generic, pair.types);
        binary.setInt(0, 2);

        pair.add(1, generic, false);
        pair.add(2, binary, false);
        Arrays.fill(memory, (byte) '?');
        Arrays.fill(binary.getSegments()[0].getArray(), (byte) '?');

        assertThat(pair.verify()).isEqualTo(2);
    }

    @Test
    void aRowThatBreaksHalfWayLeavesNothingOfItself() {
        Pair pair = new Pair(ID, value(1, "INT", "Int32"));
        IntStream.range(0, 5).forEach(i -> pair.add(1, GenericRowData.of(1, i), false));

        assertThatThrownBy(() -> pair.holding.hold(GenericRowData.of(2, "no number"), false))
                .isInstanceOf(ClassCastException.class);

        assertThat(pair.verify()).isEqualTo(2);
    }

    @Test
    void aKeyThatMustBeConvertedIsNotHeld() {
        assertThat(Encoders.of(ID, key(1, "STRING", "UUID")).canHold()).isFalse();
        assertThat(Encoders.of(ID, value(1, "STRING", "UUID")).canHold()).isTrue();
    }

    private String text() {
        return TEXTS.get(random.nextInt(TEXTS.size()));
    }

    private boolean rarely() {
        return random.nextInt(1_000) == 0;
    }

    /** Two encoders that get the same changes. */
    private static final class Pair {
        final List<LogicalType> types;
        final RowEncoder holding;
        final RowEncoder plain;
        final Map<Object, Integer> lastChanges = new HashMap<>();
        final List<Integer> survivors = new ArrayList<>();
        final List<Integer> held = new ArrayList<>();
        int refused;

        Pair(ColumnBinding... bindings) {
            types = Arrays.stream(bindings).map(ColumnBinding::flinkType).toList();
            holding = Encoders.of(bindings);
            plain = Encoders.of(bindings);
        }

        void add(Object key, RowData row, boolean tombstone) {
            int change = plain.rows();
            try {
                append(plain, row, tombstone);
            } catch (BadValueException e) {
                assertThatThrownBy(() -> hold(change, row, tombstone)).hasMessage(e.getMessage());
                refused++;
                return;
            }
            hold(change, row, tombstone);
            lastChanges.put(key, change);
        }

        private void hold(int change, RowData row, boolean tombstone) {
            if (holding.hold(row, tombstone)) {
                held.add(change);
            } else {
                release();
                append(holding, row, tombstone);
                survivors.add(change);
            }
        }

        private static void append(RowEncoder encoder, RowData row, boolean tombstone) {
            if (tombstone) {
                encoder.appendTombstone(row);
            } else {
                encoder.append(row);
            }
        }

        private void release() {
            long most = holding.mostBytes();
            Arrays.stream(holding.release()).mapToObj(held::get).forEach(survivors::add);
            held.clear();
            assertThat(holding.bytes()).isLessThanOrEqualTo(most);
        }

        /** Returns how many changes became rows. */
        int verify() {
            release();
            int[] rows = survivors.stream().mapToInt(change -> change).toArray();
            assertThat(survivors).isSorted();
            assertThat(new HashSet<>(survivors).containsAll(lastChanges.values()))
                    .as("every key's last change survives")
                    .isTrue();
            assertThat(Encoders.bytes(holding.block()))
                    .isEqualTo(Encoders.bytes(plain.block().select(rows, rows.length)));
            return rows.length;
        }
    }
}
