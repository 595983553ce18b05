package io.flinkclickhouse.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.sink.ClickHouseSinkBuilder;
import io.flinkclickhouse.sink.config.ShardRouting;
import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Feed;
import io.flinkclickhouse.support.Flink;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShardOutageTest {
    private final Trio db = new Trio();

    @ParameterizedTest
    @CsvSource({"http, DIRECT", "tcp, DISTRIBUTED"})
    void eachRowIsOnItsShardOnceAfterOneIsKilledAndTheJobFailsOver(
            String scheme, ShardRouting routing) throws Exception {
        survivesAKilledShard(scheme, routing);
    }

    @ParameterizedTest
    @Tag("long")
    @CsvSource({"tcp, DIRECT", "http, DISTRIBUTED"})
    void eachRoutingSurvivesThatOverTheOtherProtocol(String scheme, ShardRouting routing)
            throws Exception {
        survivesAKilledShard(scheme, routing);
    }

    private void survivesAKilledShard(String scheme, ShardRouting routing) throws Exception {
        db.distributed(SinkMode.APPEND, "three", "murmurHash3_64(id, v)");
        Feed<Row> feed = new Feed<>(Changes.INFO).addAll(Trio.inserts(0, 300));
        JobClient job =
                Trio.start(
                        db.sink(SinkMode.APPEND)
                                .setUrl(
                                        Trio.url(
                                                scheme, Trio.port(scheme, 2), Trio.port(scheme, 0)))
                                .setShardRouting(routing)
                                .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                                .setRetryTimeout(Flink.PATIENCE)
                                .setMaxBatchRows(100),
                        feed,
                        Flink.RECOVERING,
                        Flink.MANUAL_CHECKPOINTS);
        feed.awaitEmitted();
        Flink.checkpoint(job);
        db.first().awaitRows("SELECT count() FROM $db.t", "300");
        // Rows show before their commit ends. Were it cut off, it would hold up the task until the
        // shard is back, and with it the checkpoint below. This one waits for it.
        Flink.checkpoint(job);

        Trio.server(2).kill();
        try {
            feed.addAll(Trio.inserts(300, 900)).awaitEmitted();
            // Its commit finds one shard dead, and the others may store their part.
            Flink.checkpoint(job);
        } finally {
            Trio.server(2).restart();
        }
        feed.failOver();
        feed.addAll(Trio.inserts(900, 1000)).end();
        Flink.finish(job);

        db.assertPlacedLikeTheServerWould(0, 1000);
    }

    @Test
    void aSavepointThatIsRestoredStoresNothingAgainOnAnyShard(@TempDir Path directory)
            throws Exception {
        db.distributed(SinkMode.APPEND, "three", "id");
        ClickHouseSinkBuilder<Row> sink =
                db.sink(SinkMode.APPEND)
                        .setShardRouting(ShardRouting.DIRECT)
                        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE);
        Feed<Row> feed = new Feed<>(Changes.INFO).addAll(Trio.inserts(0, 50));
        JobClient job = Trio.start(sink, feed, Flink.MANUAL_CHECKPOINTS);
        feed.awaitEmitted();
        Map<String, String> restore = Trio.stop(job, directory);
        assertThat(db.allRows("SELECT id, v FROM $db.shard"))
                .containsExactlyInAnyOrderElementsOf(Trio.lines(0, 50));
        // The shards forget their tokens, so only the ledger can stop the batch.
        db.everywhere("TRUNCATE TABLE $db.shard");

        feed.addAll(Trio.inserts(50, 100)).end();
        Flink.finish(Trio.start(sink, feed, Flink.MANUAL_CHECKPOINTS, restore));

        db.assertPlacedLikeTheServerWould(50, 100);
    }
}
