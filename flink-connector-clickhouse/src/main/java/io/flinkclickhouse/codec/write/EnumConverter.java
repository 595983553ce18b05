package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.FixedColumn;
import io.flinkclickhouse.type.ClickHouseType;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** Text into an Enum, by name. */
final class EnumConverter extends ParsingConverter {

    /** The names in byte order, to be searched without making a string of the value. */
    private final byte[][] names;

    private final int[] codes;

    EnumConverter(FixedColumn column, Converters rules) {
        super(column, rules, true);
        Map<byte[], Integer> sorted = new TreeMap<>(Arrays::compareUnsigned);
        column.type()
                .enumValues()
                .forEach((name, code) -> sorted.put(name.getBytes(StandardCharsets.UTF_8), code));
        this.names = sorted.keySet().toArray(new byte[0][]);
        this.codes = sorted.values().stream().mapToInt(code -> code).toArray();
    }

    @Override
    void parse(byte[] bytes, int from, int to) {
        int low = 0;
        int high = names.length - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            byte[] name = names[middle];
            int order = Arrays.compareUnsigned(name, 0, name.length, bytes, from, to);
            if (order == 0) {
                column.append(codes[middle]);
                return;
            } else if (order < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        throw unknown(show(bytes, from, to) + " is not a name", column.type());
    }

    static Rejection unknown(String finding, ClickHouseType type) {
        return new Rejection(
                finding
                        + " of "
                        + Rejection.shorten(type.toString())
                        + ". Correct the value, or add it to the enum.");
    }
}
