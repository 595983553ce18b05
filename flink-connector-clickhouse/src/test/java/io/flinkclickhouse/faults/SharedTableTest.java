package io.flinkclickhouse.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Sinks that share a table count their batches alike, and must not be taken for each other. */
class SharedTableTest {
    @AutoClose private final Rig rig = new Rig(Lane.MATRIX);

    @Test
    void twoSinksInAJob() throws Exception {
        survive(List.of(rig.start(1, Rig.Keys.EVEN, Rig.Keys.ODD)));
    }

    @Test
    void twoJobsOnATable() throws Exception {
        survive(List.of(rig.start(1, Rig.Keys.EVEN), rig.start(1, Rig.Keys.ODD)));
    }

    /** The first job fails over and sweeps the spool while the other's files wait in it. */
    private void survive(List<Job> jobs) throws Exception {
        rig.step();
        rig.step();
        for (Job job : jobs) {
            job.checkpointUnnoticed();
            FaultyCluster.INSTANCE.loseNotices();
        }
        assertThat(rig.spoolFiles()).isNotEmpty();

        jobs.get(0).failTask();
        rig.step();
        for (Job job : jobs) {
            job.finish();
        }

        rig.assertNothingLostOrDoubled();
        assertThat(rig.spoolFiles()).isEmpty();
    }
}
