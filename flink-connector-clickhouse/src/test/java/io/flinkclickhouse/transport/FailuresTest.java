package io.flinkclickhouse.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.UnknownHostException;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Failures that one server on loopback cannot be made to show. Nothing here connects. */
class FailuresTest {
    private static final String PASSWORD = "correct horse";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Too many parts: while pushing to view db.v",
                "Received from shard2:9000. Too many parts"
            })
    void aBlockThatAViewOrOneShardTurnedAwayMayBeStored(String text) {
        assertThat(sort(new ServerError(252, text)).kind()).isEqualTo(FailureKind.OUTCOME_UNKNOWN);
    }

    @ParameterizedTest
    @CsvSource({"is currently dropped or renamed, PASSING", "does not exist, PERMANENT"})
    void aDatabaseIsWaitedForOnlyWhileItsDdlRuns(String text, FailureKind kind) {
        assertThat(sort(new ServerError(81, "Database shop " + text)).kind()).isEqualTo(kind);
    }

    @Test
    void anUnknownHostNameIsWorthAnotherTry() {
        TransportException failure = sort(new UnknownHostException());

        assertThat(failure.kind()).isEqualTo(FailureKind.PASSING);
        assertThat(failure)
                .hasMessageContaining("host name is unknown")
                .hasCauseInstanceOf(UnknownHostException.class);
    }

    @Test
    void aPasswordThatAProxyEchoesIsInNeitherTheMessageNorItsCauses() {
        TransportException failure =
                sort(new IOException("no answer", new IOException("status 500 for " + PASSWORD)));

        assertThat(ExceptionUtils.stringifyException(failure))
                .contains("status 500 for ******")
                .doesNotContain(PASSWORD);
    }

    private static TransportException sort(Exception thrown) {
        ConnectionSettings settings =
                ConnectionSettings.builder().url("tcp://localhost").password(PASSWORD).build();
        Endpoint endpoint = settings.endpoints().get(0);
        return new Failures(settings, endpoint)
                .sort(thrown, true, new NativeConnection(settings, endpoint));
    }
}
