package io.flinkclickhouse.faults;

import static org.apache.flink.connector.base.DeliveryGuarantee.EXACTLY_ONCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkclickhouse.sink.config.SinkDefaults;
import io.flinkclickhouse.testkit.FaultProxy;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The harness can fail: take away what a promise rests on, and it finds the damage. */
class AuditTest {
    @AutoClose private final Rig rig = new Rig(Lane.MATRIX);

    @Test
    void findsDuplicatesInEveryLaneWithTokensOff() throws Exception {
        rig.lanes.stream().map(rig::proxy).distinct().forEach(FaultProxy::spoilDeduplicationTokens);
        Job job = rig.start(1);
        job.strikeEveryLane(lane -> rig.proxy(lane).loseReply(rig.insertOf(lane)));
        job.finish();

        assertThat(rig.lanes)
                .allSatisfy(lane -> assertThat(rig.audit(lane).doubled()).isNotEmpty());
        assertThatThrownBy(rig::assertNothingLostOrDoubled).hasMessageContaining("doubled in");
    }

    @Test
    void findsDuplicatesOnceBothTokensAndLedgerAreGone() throws Exception {
        Job job = rig.tune(sink -> sink.setSpoolThreshold(SinkDefaults.SPOOL_THRESHOLD)).start(1);
        rig.step();
        String savepoint = job.stop();
        rig.forgetTokens();
        rig.db.execute("TRUNCATE TABLE $db.flink_commits");

        rig.restore(savepoint, 1).finish();

        assertThat(rig.lanes(EXACTLY_ONCE))
                .allSatisfy(lane -> assertThat(rig.audit(lane).doubled()).isNotEmpty());
    }

    @Test
    void findsLostAndStaleRowsWhenChangesNeverArrive() throws Exception {
        rig.step();
        rig.start(1).finish();
        rig.step();

        for (Lane lane : rig.lanes) {
            Audit audit = rig.audit(lane);
            assertThat(audit.lost()).isNotEmpty();
            assertThat(audit.stale()).hasSize(lane.isSnapshot() ? 16 : 0);
        }
    }
}
