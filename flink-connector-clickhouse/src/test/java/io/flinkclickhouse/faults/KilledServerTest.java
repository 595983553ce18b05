package io.flinkclickhouse.faults;

import static org.apache.flink.connector.base.DeliveryGuarantee.AT_LEAST_ONCE;
import static org.apache.flink.connector.base.DeliveryGuarantee.EXACTLY_ONCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.ClickHouseSinkBuilder;
import io.flinkclickhouse.sink.config.InitMode;
import io.flinkclickhouse.sink.config.SinkDefaults;
import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Flink;
import io.flinkclickhouse.testkit.ClickHouseServer;
import io.flinkclickhouse.testkit.Fault;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.types.Row;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A server that is killed may have noted a token without committing its part. These tests leave a
 * server in just that state, by removing the part from its disk while it is down.
 */
class KilledServerTest {
    @AutoClose
    private static final ClickHouseServer SERVER =
            ClickHouseServer.builder()
                    .user("writer", "", "INSERT ON *.*", "SELECT ON shop.flink_commits")
                    .users(
                            """
                   <users><blind><password/><profile>default</profile><databases><shop><append_exactly_once_http>
                     <filter>id &lt; 0</filter>
                   </append_exactly_once_http></shop></databases></blind></users>""")
                    .start();

    @AutoClose private Rig rig;

    private Rig open(List<Lane> lanes) {
        rig = new Rig(new Database(SERVER, "shop"), lanes, 1).set("restart-strategy.type", "none");
        return rig;
    }

    private static void partitioned(ClickHouseSinkBuilder<Row> sink) {
        sink.setSpoolThreshold(SinkDefaults.SPOOL_THRESHOLD)
                .setCreatePartitionBy("id % 2")
                .setMaxBatchRows(16)
                .setFlushInterval(Duration.ZERO)
                .setCreateSetting("max_bytes_to_merge_at_max_space_in_pool", "0");
    }

    /** Returns the directories of the parts that hold the odd keys. */
    private List<String> oddParts() {
        return rig.db.rows(
                "SELECT path FROM system.parts WHERE database = '$db' AND partition = '1'");
    }

    private void restartWithout(List<String> parts) throws IOException {
        assertThat(parts).hasSizeGreaterThanOrEqualTo(rig.lanes.size());
        SERVER.kill();
        for (String part : parts) {
            FileUtils.deleteDirectory(new File(part));
        }
        SERVER.restart();
    }

    private void killDuringAnInsertIntoEveryLane(Job job) throws Exception {
        job.awaitRunning();
        List<Fault> stalls =
                rig.lanes.stream().map(lane -> rig.proxy(lane).stall(rig.insertOf(lane))).toList();
        rig.step();
        if (rig.lanes.get(0).isExactlyOnce()) {
            job.checkpoint();
        }
        job.await(() -> stalls.stream().allMatch(Fault::answered));
        List<String> parts = oddParts();
        List<Fault> outage = rig.outage();
        restartWithout(parts);
        outage.forEach(Fault::release);
    }

    private static List<Lane> lanes(DeliveryGuarantee guarantee) {
        return Lane.MATRIX.stream().filter(lane -> lane.guarantee() == guarantee).toList();
    }

    @ParameterizedTest
    @EnumSource(names = {"AT_LEAST_ONCE", "EXACTLY_ONCE"})
    void aBlockOfUnknownOutcomeGetsItsLostPartitionBack(DeliveryGuarantee guarantee)
            throws Exception {
        Job job = open(lanes(guarantee)).tune(KilledServerTest::partitioned).start(1);

        killDuringAnInsertIntoEveryLane(job);
        job.finish();

        rig.assertEveryRowOnce();
    }

    @Test
    void soDoesABlockThatARestoreFindsUnrecorded() throws Exception {
        open(lanes(EXACTLY_ONCE)).tune(KilledServerTest::partitioned).step();
        String savepoint = rig.start(1).stop();
        rig.db.execute("TRUNCATE TABLE $db.flink_commits");
        restartWithout(oddParts());

        rig.restore(savepoint, 1).finish();

        rig.assertEveryRowOnce();
    }

    @Test
    void aUserWhoMayNotAskGetsDuplicatesRatherThanALoss() throws Exception {
        open(lanes(AT_LEAST_ONCE)).tune(KilledServerTest::partitioned).start(1).finish();
        Job job =
                rig.tune(
                                sink ->
                                        sink.setMaxBatchRows(16)
                                                .setFlushInterval(Duration.ZERO)
                                                .setUsername("writer")
                                                .setInitMode(InitMode.DEFAULT))
                        .start(1);

        killDuringAnInsertIntoEveryLane(job);
        job.finish();

        for (Lane lane : rig.lanes) {
            assertThat(rig.audit(lane).lost()).as("lost in %s", lane).isEmpty();
            assertThat(rig.audit(lane).doubled()).as("doubled in %s", lane).hasSize(8);
        }
        assertThat(Flink.log().lines().filter(line -> line.contains(rig.db.name())))
                .anyMatch(
                        line ->
                                line.contains("under a new token")
                                        && line.contains("may be stored twice"));
    }

    @ParameterizedTest
    @CsvSource({"blind, ''", "default, toDate('2000-01-01') + (id % 3) * 30000"})
    void rowsThatARowPolicyOrATtlHidesAreNotTakenForLost(String user, String ttl) throws Exception {
        Lane lane = new Lane(SinkMode.APPEND, EXACTLY_ONCE, "http");
        open(List.of(lane))
                .tune(
                        sink ->
                                sink.setMaxBatchRows(16)
                                        .setFlushInterval(Duration.ZERO)
                                        .setCreateTtl(ttl))
                .step();
        String savepoint = rig.start(1).stop();
        rig.db.execute(
                "TRUNCATE TABLE $db.flink_commits",
                "OPTIMIZE TABLE $db." + lane.table() + " FINAL");
        List<String> stored = rig.db.rows("SELECT id, v FROM $db." + lane.table());
        SERVER.restart();

        rig.tune(sink -> sink.setUsername(user)).restore(savepoint, 1).finish();

        assertThat(rig.db.rows("SELECT id, v FROM $db." + lane.table()))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(stored);
    }
}
