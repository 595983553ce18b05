package io.flinkclickhouse.faults;

import static io.flinkclickhouse.support.Flink.assertFailure;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.ClickHouseSinkBuilder;
import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Flink;
import io.flinkclickhouse.testkit.FaultProxy;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What no retry can mend fails the job, with the server's message. */
class PermanentFailureTest {
    private final Database db = new Database();

    private void createTable(String check) {
        db.execute(
                "CREATE TABLE $db.t (id Int32, v Nullable(String), time Int64, diff Int8, CONSTRAINT allowed CHECK "
                        + check
                        + ") ENGINE = MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 100");
    }

    /** With these retries, a failure that was taken for a passing one would outlast the test. */
    private ClickHouseSinkBuilder<Row> sink(String scheme) {
        return Changes.sink(db)
                .setUrl(scheme.equals("tcp") ? db.server().tcpUrl() : db.server().httpUrl())
                .setMaxRetries(Integer.MAX_VALUE)
                .setRetryTimeout(Duration.ofDays(1));
    }

    @ParameterizedTest
    @CsvSource({
        "AT_LEAST_ONCE, http",
        "AT_LEAST_ONCE, tcp",
        "EXACTLY_ONCE, http",
        "EXACTLY_ONCE, tcp"
    })
    void oneRowOf200000ThatViolatesAConstraint(DeliveryGuarantee guarantee, String scheme) {
        createTable("id != 199990");
        StreamExecutionEnvironment env = Flink.env();
        sink(scheme)
                .setDeliveryGuarantee(guarantee)
                .build()
                .attachTo(
                        env.fromSequence(0, 199_999)
                                .map(id -> Row.of(id.intValue(), "v"), Changes.INFO));

        assertFailure(() -> Flink.finish(env.executeAsync()))
                .contains("Constraint `allowed`", "199990", "'sink.on-bad-row'")
                .doesNotContain("safe in the checkpoint");
    }

    @Test
    void exceptionCodeInAHeaderAfterStatus200() {
        createTable("id + sleep(0.1) < 0");
        try (FaultProxy proxy = FaultProxy.start(db.server().host(), db.server().httpPort())) {
            // A server that reports progress sends its status line before it knows the outcome.
            String quiet = "send_progress_in_http_headers=0";
            AtomicBoolean rewritten = new AtomicBoolean();
            proxy.rewrite(
                    request -> {
                        if (!request.contains("insert_deduplication_token")) {
                            return request;
                        }
                        rewritten.set(request.contains(quiet));
                        return request.replace(
                                quiet,
                                "send_progress_in_http_headers=1&http_headers_progress_interval_ms=0");
                    });

            assertFailure(
                            () ->
                                    Changes.write(
                                            sink("http")
                                                    .setUrl(
                                                            "http://"
                                                                    + proxy.host()
                                                                    + ":"
                                                                    + proxy.port()),
                                            "+I 1 a"))
                    .contains("Constraint `allowed`");
            assertThat(rewritten).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "tcp"})
    void wrongPasswordIsInNoMessageOrLog(String scheme) throws IOException {
        String password = "wrong-" + UUID.randomUUID();

        assertFailure(() -> Changes.write(sink(scheme).setPassword(password), "+I 1 a"))
                .contains("Check 'username' and 'password'")
                .doesNotContain(password);
        assertThat(Flink.log())
                .contains("Check 'username' and 'password'")
                .doesNotContain(password);
    }

    @Test
    void failureThatAChainedFunctionSwallowsStillFailsTheJob() {
        createTable("id != 0");
        StreamExecutionEnvironment env = Flink.env();
        DataStream<Row> rows =
                env.fromSequence(0, 0)
                        .flatMap(
                                (Long unused, Collector<Row> out) -> {
                                    for (int id = 0; id < 5; id++) {
                                        try {
                                            out.collect(Row.of(id, "v"));
                                        } catch (RuntimeException e) {
                                            // As a function that guards its own parsing would.
                                        }
                                    }
                                },
                                Changes.INFO);
        sink("http").setMaxBatchRows(1).build().attachTo(rows);

        assertFailure(() -> Flink.finish(env.executeAsync())).contains("Constraint `allowed`");
    }
}
