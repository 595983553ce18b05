package io.flinkclickhouse.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.testkit.ClickHouseServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

// With checkpoints on, Flink restarts a failing job for ever.
@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StockLevelsTest {
    @Test
    void onlyItemsInStockRemain() throws Exception {
        try (ClickHouseServer server = ClickHouseServer.builder().start()) {
            StockLevels.main(new String[] {server.httpUrl() + "/shop"});

            assertThat(server.lines("SELECT item, units FROM shop.stock FINAL"))
                    .containsExactly("nut\t7");
        }
    }
}
