package io.flinkclickhouse.codec.write;

import io.flinkclickhouse.codec.column.FixedColumn;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/** Text into the number types that have more digits than any DECIMAL of Flink's. */
final class NumberTextConverter extends ParsingConverter {

    /** No exponent and a bounded length, so that no text can make the arithmetic slow. */
    static final Pattern PLAIN_NUMBER = Pattern.compile("[-+]?[0-9]{1,100}(\\.[0-9]{1,100})?");

    private final ExactNumbers numbers;

    NumberTextConverter(FixedColumn column, Converters rules) {
        super(column, rules, true);
        this.numbers = new ExactNumbers(column, 0);
    }

    @Override
    void parse(byte[] bytes, int from, int to) {
        String text = new String(bytes, from, to - from, StandardCharsets.UTF_8);
        if (!PLAIN_NUMBER.matcher(text).matches()) {
            throw new Rejection(
                    Rejection.show(text)
                            + " is not a plain number such as -12.5, which "
                            + column.type()
                            + " needs. Correct the value, or use a String column.");
        }
        BigDecimal value = new BigDecimal(text);
        if (key && !text.equals(value.stripTrailingZeros().toPlainString())) {
            throw otherSpelling(Rejection.show(text), value.stripTrailingZeros().toPlainString());
        }
        numbers.append(value);
    }
}
