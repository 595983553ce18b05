package io.flinkclickhouse.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flinkclickhouse.sql.TableName;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.transport.Hosts;
import io.flinkclickhouse.transport.Statement;
import io.flinkclickhouse.transport.TransportException;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InsertExpressionsTest {
    private final Database db = new Database();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    true  | "" | PARTITION BY id % n
                    true  | "" | PARTITION BY toYYYYMM(toDate(v))
                    true  | "" | TTL ts + INTERVAL 1 DAY WHERE toInt32(v) > 0
                    true  | , c Int8 TTL toDateTime(v) | ""
                    true  | , INDEX i (v, intDiv(1, n)) TYPE set(3) | ""
                    true  | , INDEX i v TYPE text(tokenizer = 'array', preprocessor = toString(toInt32(v))) | ""
                    true  | , PROJECTION p (SELECT v, sum(intDiv(1, n)) GROUP BY v) | ""
                    false | "" | PARTITION BY (v, toYYYYMM(ts), toDate(n / 1000), id % 4)
                    false | , c Int8 TTL ts + INTERVAL 1 DAY | TTL toDate(ts) + INTERVAL 1 DAY RECOMPRESS CODEC(ZSTD(3)), ts + INTERVAL 1 YEAR WHERE v IN ('a', 'b')
                    false | , INDEX `a b` (lower(v), n) TYPE bloom_filter(0.1), INDEX t v TYPE text(tokenizer = ngrams(3)) | ""
                    false | , PROJECTION p (SELECT * ORDER BY v), PROJECTION q (SELECT v, toDate(ts), count() GROUP BY v, toDate(ts)) | ""
                    """)
    void aTableMayRejectRowsWhereTheServerDoes(boolean rejects, String declarations, String clauses)
            throws IOException {
        db.execute(
                "CREATE TABLE $db.t (id Int32, v String, n Int32, ts DateTime%s) ENGINE = MergeTree ORDER BY id %s"
                        .formatted(declarations, clauses));

        try (Hosts hosts = db.hosts()) {
            TableDefinition table = Tables.find(hosts, new TableName(db.name(), "t")).orElseThrow();
            String insert =
                    "INSERT INTO " + table.name() + " (id, v, n, ts) SELECT 1, 'x', 0, now()";
            Throwable failure = catchThrowable(() -> hosts.execute(Statement.of(insert)));

            assertThat(table.mayRejectRows(List.of("id"))).isEqualTo(rejects);
            if (rejects) {
                assertThat(failure)
                        .isInstanceOfSatisfying(
                                TransportException.class,
                                e -> assertThat(e.isRowRejection()).as(e.getMessage()).isTrue());
            } else {
                assertThat(failure).isNull();
            }
        }
    }
}
