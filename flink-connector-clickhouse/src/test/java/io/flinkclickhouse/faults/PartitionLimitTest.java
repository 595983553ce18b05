package io.flinkclickhouse.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.config.SinkDefaults;
import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.testkit.ClickHouseServer;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A batch that spans more partitions than the server takes in one insert goes in, once. */
class PartitionLimitTest {
    private static final String LIMIT = "max_partitions_per_insert_block";
    private static final String SPLITS = "SELECT split FROM $db.flink_commits WHERE split != ''";

    @AutoClose
    private static final ClickHouseServer SERVER =
            ClickHouseServer.builder()
                    .users(limitedUser("liftable", ""))
                    .users(limitedUser("locked", "<" + LIMIT + "><readonly/></" + LIMIT + ">"))
                    .start();

    @AutoClose private Rig rig;

    private void open(List<Lane> lanes) {
        rig = new Rig(new Database(SERVER), lanes, 1).set("restart-strategy.type", "none");
    }

    private static String limitedUser(String name, String constraints) {
        return """
                <profiles><%1$s><%2$s>2</%2$s><constraints>%3$s</constraints></%1$s></profiles>
                <users><%1$s>
                  <password/><networks><ip>127.0.0.1</ip></networks><profile>%1$s</profile>
                </%1$s></users>
                """
                .formatted(name, LIMIT, constraints);
    }

    private void limit(String how) {
        rig.tune(
                sink -> {
                    sink.setCreatePartitionBy("id").setSpoolThreshold(SinkDefaults.SPOOL_THRESHOLD);
                    if (how.equals("setting")) {
                        sink.setSetting(LIMIT, "2");
                    } else {
                        sink.setUsername(how);
                    }
                });
    }

    @ParameterizedTest
    @CsvSource({"liftable, false", "locked, true", "setting, true"})
    void goesInOnceThoughRepliesAreLost(String how, boolean split) throws Exception {
        open(Lane.SIX);
        limit(how);
        Job job = rig.start(1);
        // The first replies are refusals, so it takes several to lose that of a stored insert.
        job.strikeEveryLane(
                lane ->
                        IntStream.range(0, 3)
                                .mapToObj(i -> rig.proxy(lane).loseReply(rig.insertOf(lane)))
                                .toList()
                                .get(2));
        job.finish();

        rig.assertEveryRowOnce();
        assertThat(!rig.db.rows(SPLITS).isEmpty()).isEqualTo(split);
    }

    @ParameterizedTest
    @ValueSource(strings = {"locked", "default"})
    void splitBlockIsSplitAlikeAfterARestoreWhetherOrNotTheLimitStillHolds(String user)
            throws Exception {
        open(Lane.SIX.stream().filter(Lane::isExactlyOnce).toList());
        limit("locked");
        rig.step();
        String savepoint = rig.start(1).stop();
        assertThat(rig.db.rows(SPLITS)).isNotEmpty();
        // What a crash after the last part, and before the batch's record, leaves.
        rig.db.execute(
                "ALTER TABLE $db.flink_commits DELETE WHERE split = '' SETTINGS mutations_sync = 1");

        limit(user);
        rig.restore(savepoint, 2).finish();

        rig.assertEveryRowOnce();
    }

    @ParameterizedTest
    @EnumSource(names = {"AT_LEAST_ONCE", "EXACTLY_ONCE"})
    void serversOwnLimitOfAHundredIsPassed(DeliveryGuarantee guarantee) throws Exception {
        open(List.of());
        List<Row> rows = IntStream.range(0, 150).mapToObj(id -> Row.of(id, "v")).toList();

        Changes.write(
                Changes.sink(rig.db).setDeliveryGuarantee(guarantee).setCreatePartitionBy("id"),
                rows);

        assertThat(rig.db.rows("SELECT id FROM $db.t ORDER BY id"))
                .isEqualTo(rows.stream().map(row -> String.valueOf(row.getField(0))).toList());
    }
}
