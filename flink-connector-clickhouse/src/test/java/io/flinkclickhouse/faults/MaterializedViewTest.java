package io.flinkclickhouse.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Views on the table fire for every mode and guarantee, and a resent block reaches them again. */
class MaterializedViewTest {
    @AutoClose private final Rig rig = new Rig(Lane.SIX);

    @Test
    void viewsAreExactIfAndOnlyIfTheirTargetsHaveAWindow() throws Exception {
        Job job = rig.start(1);
        job.awaitRunning();
        for (Lane lane : rig.lanes) {
            view(lane, "copy", "id, v", 1000);
            view(lane, "bare", "id, v", 0);
            // Different batches of one size give this view identical blocks, and all must count.
            view(lane, "counts", "count() AS n", 1000);
        }

        job.strikeEveryLane(lane -> rig.proxy(lane).loseReply(rig.insertOf(lane)));
        job.finish();

        rig.assertEveryRowOnce();
        for (Lane lane : rig.lanes) {
            String table = " FROM $db." + lane.table();
            List<String> copy = rig.db.rows("SELECT id, v" + table + "_copy");
            assertThat(copy)
                    .containsExactlyInAnyOrderElementsOf(rig.db.rows("SELECT id, v" + table));
            assertThat(rig.db.value("SELECT sum(n)" + table + "_counts"))
                    .isEqualTo(String.valueOf(copy.size()));
            assertThat(rig.db.rows("SELECT id, v" + table + "_bare"))
                    .hasSameElementsAs(copy)
                    .hasSizeGreaterThan(copy.size());
        }
    }

    private void view(Lane lane, String suffix, String columns, int window) {
        String target = "$db." + lane.table() + "_" + suffix;
        String select = " AS SELECT " + columns + " FROM $db." + lane.table();
        rig.db.execute(
                "CREATE TABLE "
                        + target
                        + " ENGINE = MergeTree ORDER BY tuple() SETTINGS non_replicated_deduplication_window = "
                        + window
                        + " EMPTY"
                        + select,
                "CREATE MATERIALIZED VIEW " + target + "_view TO " + target + select);
    }
}
