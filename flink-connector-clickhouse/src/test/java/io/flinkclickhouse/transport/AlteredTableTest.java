package io.flinkclickhouse.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.testkit.ClickHouseServer;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A block was encoded for one type, and the table's column now has another. */
class AlteredTableTest {
    private static final ClickHouseServer SERVER = ClickHouseServer.shared();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
            Int64                         | 300       | Int8
            Nullable(Int64)               | NULL      | Int64
            Decimal(5, 3)                 | 1.239     | Decimal(5, 2)
            Decimal(9, 2)                 | 123456.78 | Decimal(5, 2)
                    Decimal(9, 2)                 | 1.25      | Decimal(10, 2)
            DateTime64(6)                 | 1         | DateTime64(3)
            String                        | 'text'    | UUID
            UInt8                         | 7         | Bool
            Enum8('a' = 1, 'b' = 2)       | 'b'       | Enum8('a' = 1)
            Array(Enum8(')' = 1))         | [')']     | Array(Enum8('(' = 1, ')' = 2))
            Tuple(a Int8, `b c` Int8)     | (1, 2)    | Tuple(`b c` Int8, a Int8)
            """)
    void aBlockThatWouldChangeFailsNamingTheColumn(String before, String value, String now) {
        TestTable table = TestTable.create(SERVER, "(altered " + now + ") ENGINE = MergeTree");
        for (Protocol protocol : Protocol.values()) {
            TransportException failure =
                    Protocol.failure(() -> insert(protocol, table, before, value));

            assertThat(failure)
                    .hasMessageContainingAll("'altered'", "was " + before, "is now " + now);
            assertThat(failure.kind()).isEqualTo(FailureKind.PERMANENT);
            assertThat(failure.isRowRejection()).isFalse();
        }
        assertThat(table.rows()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
            Decimal(5, 2)           | 1.25 | Decimal(9, 2)                | 1.25
            Enum8('b' = 2)          | 'b'  | Enum8('a' = 1, 'b' = 2)      | b
            String                  | 'b'  | LowCardinality(String)       | b
            Bool                    | true | UInt8                        | 1
            Tuple(a Int8, b UInt8)  | (1, 2) | Tuple(a Int8, b UInt8)     | (1,2)
            """)
    void aHarmlessChangeDoesNotStopInserts(String before, String value, String now, String stored)
            throws IOException {
        TestTable table = TestTable.create(SERVER, "(altered " + now + ") ENGINE = MergeTree");
        for (Protocol protocol : Protocol.values()) {
            insert(protocol, table, before, value);
        }
        assertThat(table.rows()).containsExactly(stored, stored);
    }

    private static void insert(Protocol protocol, TestTable table, String type, String value)
            throws IOException {
        Payload payload =
                TestTable.block(SERVER, "SELECT CAST(" + value + " AS " + type + ") AS altered");
        String[] name = table.name().split("\\.");
        try (Transport transport = protocol.open(SERVER)) {
            transport.insert(
                    table.insert("altered", protocol.name())
                            .withColumnTypes(name[0], name[1], Map.of("altered", type)),
                    payload);
        }
    }
}
