package io.flinkclickhouse.codec;

import static io.flinkclickhouse.codec.Values.row;
import static io.flinkclickhouse.codec.Values.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import org.apache.flink.table.data.StringData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A document is either stored with every value as written, or is a bad row. */
class JsonColumnTest {

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            textBlock =
                    """
                    JSON | {"a":"2020-02-30","b":"2020-01-01T10:00:00+02:00"} |
                    JSON | {"a":[true,1],"b":[true,"x"],"c":[1,"x"],"d":[1,2.5]} |
                    JSON | {"a":18446744073709551615,"b":-9223372036854775808} |
                    JSON | {"a":0.30000000000000004,"b":1e-320,"c":[{"x":1},{"x":"y"}]} |
                    JSON | { "b": "\\ud83d\\ude00", "a": 1.50 } | {"a":1.5,"b":"😀"}
                    JSON | {"a.b":1,"c":null,"d":{}} | {"a":{"b":1}}
                    JSON(SKIP x, SKIP REGEXP 'y') | {"a":1,"x":2,"y":3} | {"a":1}
                    JSON(a.b UInt8, c Nullable(Date)) | {"a":{"b":255},"c":null} |
                    JSON(a Decimal(30, 2)) | {"a":"123456789012345678.12"} | {"a":123456789012345678.12}
                    JSON(a Array(Float32), b Bool) | {"a":[0.1],"b":true} |
                    JSON(a Map(String, Int8), b Tuple(x Int8)) | {"a":{"k":1},"b":{"x":2}} |
                    JSON(a DateTime('UTC')) | {"a":"2020-01-01T10:00:00+02:00"} | {"a":"2020-01-01 08:00:00"}
                    JSON | {"a":[[1,null],[]],"b":[{"x":1},null],"c":[[1]],"d":[null,"x"]} |
                    JSON(a Time, b Time64(1)) | {"a":"-100:59:59","b":"10:00:00.5"} |
                    JSON(a Int128, b Int64) | {"a":9.007199254740991e15,"b":"-9007199254740991.0"} | {"a":9007199254740991,"b":-9007199254740991}
                    JSON(a Tuple(Int8, Int8)) | {"a":[1,2]} |
                    JSON(a Date, b IPv4) | {"a":"2020-02-29","b":"192.0.2.1"} |
                    """)
    void isStored(String type, String json, String stored) {
        RowEncoder encoder = Encoders.of(Encoders.binding("STRING", type));

        encoder.append(row(text(json)));

        assertThat(BlockTable.create("c " + type).store(encoder.block()))
                .containsExactly(stored == null ? json : stored);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            textBlock =
                    """
                    JSON | ~~ | c | does not start with
                    JSON | [1] | c | does not start with
                    JSON | {"a":1} {} | c | more follows its end
                    JSON | {"a":1,} | c | not a JSON object
                    JSON | {"a":NaN} | c | NaN
                    JSON | {"a":{"x":1},"a":{"y":1}} | c | Duplicate
                    JSON | {"a.b":1,"a":{"b":2}} | c.a.b | occurs twice
                    JSON | {"a":[{"b":"\\ud800"}]} | c.a.b | surrogate
                    JSON | {"a":18446744073709551616} | c.a | 64 bits
                    JSON | {"a":-9223372036854775809} | c.a | 64 bits
                    JSON | {"a":0.1234567890123456789012} | c.a | rounded to Float64
                    JSON | {"a":1e400} | c.a | rounded to Float64
                    JSON | {"a":1e-400} | c.a | rounded to Float64
                    JSON | {"a":1e-99999999999} | c.a | rounded to Float64
                    JSON | {"a":[[9007199254740993],[0.5]]} | c.a | 9007199254740993
                    JSON | {"a":[[1],null]} | c.a | would become []
                    JSON | {"a":[[null],[[1]]]} | c.a | would become []
                    JSON(a Int64) | {"a":"9007199254740993.0"} | c.a | rounded to Float64
                    JSON(a Int128) | {"a":1e20} | c.a | rounded to Float64
                    JSON(a Time) | {"a":"25:99:00"} | c.a | such as 12:00:00
                    JSON(a Time) | {"a":"10:00"} | c.a | such as 12:00:00
                    JSON(a Time) | {"a":99999999} | c.a | such as 12:00:00
                    JSON(a Time) | {"a":"10:00:00.5"} | c.a | whole seconds
                    JSON(a Tuple(Int8, Int8)) | {"a":[1]} | c.a | more fields
                    JSON(a.b UInt8) | {"a":{"b":300}} | c.a.b | 0 to 255
                    JSON(a UInt8) | {"a":1.5} | c.a | more digits after the point
                    JSON(a UInt128) | {"a":1e23} | c.a | rounded to Float64
                    JSON(a UInt8) | {"a":null} | c.a | not Nullable
                    JSON(a UInt8) | {"a":{"b":1}} | c.a | takes a number
                    JSON(a Decimal(5, 2)) | {"a":1.239} | c.a | 1.239
                    JSON(a Float32) | {"a":16777217} | c.a | rounded to Float32
                    JSON(a String) | {"a":1.50} | c.a | takes a string
                    JSON(a Bool) | {"a":2} | c.a | true or false
                    JSON(a Array(Date)) | {"a":["1950-01-01"]} | c.a | 1970-01-01 to 2149-06-06
                    JSON(a Date) | {"a":"2020-02-30"} | c.a | ISO 8601
                    JSON(a DateTime) | {"a":"2200-01-01T00:00:00Z"} | c.a | outside the range
                    JSON(a UUID) | {"a":"x"} | c.a | not a UUID
                    JSON(a Tuple(x Int8)) | {"a":{"x":1,"y":2}} | c.a | no such field
                    """)
    void isABadRow(String type, String json, String column, String reason) {
        BadValueException refusal = refusal(type, text(json));

        assertThat(refusal.column()).isEqualTo(column);
        assertThat(refusal.reason()).contains(reason);
    }

    @Test
    void bytesThatAreNotUtf8AreABadRow() {
        byte[] json = "{\"a\":\"\u00c0\u0080\"}".getBytes(StandardCharsets.ISO_8859_1);

        assertThat(refusal("JSON", StringData.fromBytes(json)).reason()).contains("not UTF-8");
    }

    @Test
    void aDocumentNestedTooDeepIsABadRow() {
        String json = "{\"a\":" + "[".repeat(100_000) + "]".repeat(100_000) + "}";

        assertThat(refusal("JSON", text(json)).reason()).contains("256").hasSizeLessThan(600);
    }

    private static BadValueException refusal(String type, StringData json) {
        return Encoders.refusal(Encoders.of(Encoders.binding("STRING", type)), row(json));
    }
}
