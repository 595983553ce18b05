package io.flinkclickhouse.transport;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the few kinds of block that the transport must understand without the codec. */
final class SimpleBlocks {
    private static final int MAX_COLUMNS = 1_000_000;
    private static final Pattern SIZED =
            Pattern.compile("(?:U?Int|Float|Enum)(8|16|32|64)(?:\\(.*)?", Pattern.DOTALL);

    private SimpleBlocks() {}

    static int readColumnCount(InputStream in) throws IOException {
        return Wire.readCount(in, MAX_COLUMNS, "columns");
    }

    static int readRowCount(InputStream in) throws IOException {
        return Wire.readCount(in, Integer.MAX_VALUE, "rows");
    }

    /** Returns the rows of a block of Strings. Memory grows only with the bytes that arrive. */
    static List<List<String>> readText(InputStream in) throws IOException {
        int columns = readColumnCount(in);
        int rowCount = readRowCount(in);
        List<List<String>> rows = new ArrayList<>();
        for (int column = 0; column < columns; column++) {
            String name = Wire.readString(in);
            String type = Wire.readString(in);
            if (!type.equals("String")) {
                throw new Refusal(
                        "the result column '"
                                + name
                                + "' is "
                                + type
                                + ", where String was expected.");
            }
            for (int row = 0; row < rowCount; row++) {
                if (column == 0) {
                    rows.add(new ArrayList<>());
                }
                rows.get(row).add(Wire.readString(in));
            }
        }
        return rows;
    }

    /** Skips a block without rows, or one of the server's log or of an ON CLUSTER report. */
    static void skip(InputStream in) throws IOException {
        skipColumns(in, readColumnCount(in), readRowCount(in));
    }

    static void skipColumns(InputStream in, int columns, int rows) throws IOException {
        for (int column = 0; column < columns; column++) {
            Wire.readString(in);
            String type = Wire.readString(in);
            if (rows > 0) {
                skipValues(in, type, rows);
            }
        }
    }

    private static void skipValues(InputStream in, String declared, long rows) throws IOException {
        String type = declared;
        if (type.startsWith("Nullable(") && type.endsWith(")")) {
            Wire.skip(in, rows);
            type = type.substring("Nullable(".length(), type.length() - 1);
        }
        Matcher sized = SIZED.matcher(type);
        if (sized.matches()) {
            Wire.skip(in, rows * Integer.parseInt(sized.group(1)) / Byte.SIZE);
        } else if (type.equals("DateTime") || type.startsWith("DateTime(")) {
            Wire.skip(in, rows * Integer.BYTES);
        } else if (type.equals("String")) {
            for (long row = 0; row < rows; row++) {
                Wire.readString(in);
            }
        } else {
            throw new Refusal(
                    "a statement that should have no result returned a column of "
                            + declared
                            + ".");
        }
    }
}
