package io.flinkclickhouse.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Flink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangelogPropertyTest {
    private final Database db = new Database();

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void bothTablesEqualTheChangelogReplayedInMemory(long seed) throws Exception {
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        Map<List<Object>, Integer> state = new HashMap<>();
        List<Row> changelog = randomChangelog(random, state);

        StreamExecutionEnvironment env = Flink.env();
        DataStream<Row> changes =
                env.fromData(changelog, Types.ROW(Types.STRING, Types.INT, Types.INT));
        changes.sinkTo(
                randomSink(random)
                        .setTable("history")
                        .setStoredKindColumn("kind")
                        .setSequenceColumn("n")
                        .build());
        changes.sinkTo(
                        randomSink(random)
                                .setPrimaryKey("a", "b")
                                .setCoalesce(seed % 4 != 0)
                                .build())
                .setParallelism(1 + random.nextInt(3));
        Flink.finish(env.executeAsync());

        List<String> expected = new ArrayList<>();
        state.forEach((key, v) -> expected.add(key.get(0) + " " + key.get(1) + " " + v));
        assertThat(db.rows("SELECT a, b, v FROM $db.t FINAL"))
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(
                        db.rows(
                                "SELECT a, b, v, sum(diff) AS s FROM $db.history GROUP BY ALL HAVING s != 0"))
                .containsExactlyInAnyOrderElementsOf(expected.stream().map(r -> r + " 1").toList());
        assertThat(db.rows("SELECT kind, a, b, v FROM $db.history ORDER BY time, n"))
                .isEqualTo(
                        changelog.stream()
                                .map(
                                        r ->
                                                r.getKind().toByteValue()
                                                        + " "
                                                        + r.getField(0)
                                                        + " "
                                                        + r.getField(1)
                                                        + " "
                                                        + r.getField(2))
                                .toList());
    }

    private ClickHouseSinkBuilder<Row> randomSink(Random random) {
        ClickHouseSinkBuilder<Row> sink =
                db.into(
                                ClickHouseSink.forRows(
                                        DataTypes.ROW(
                                                DataTypes.FIELD("a", DataTypes.STRING()),
                                                DataTypes.FIELD("b", DataTypes.INT()),
                                                DataTypes.FIELD("v", DataTypes.INT()))))
                        .setUrl(random.nextBoolean() ? db.server().httpUrl() : db.server().tcpUrl())
                        .setMaxBatchRows(100 << random.nextInt(8))
                        .setMaxInFlight(1 + random.nextInt(3))
                        .setDeliveryGuarantee(
                                random.nextBoolean()
                                        ? DeliveryGuarantee.EXACTLY_ONCE
                                        : DeliveryGuarantee.AT_LEAST_ONCE);
        return random.nextBoolean() ? sink.setSortBy("v", "a") : sink;
    }

    private static List<Row> randomChangelog(Random random, Map<List<Object>, Integer> state) {
        List<Row> changelog = new ArrayList<>();
        int keys = 2 << (2 * random.nextInt(6));
        while (changelog.size() < 4000) {
            List<Object> key = randomKey(random, keys);
            Integer value = random.nextInt(8) == 0 ? null : random.nextInt(5);
            if (!state.containsKey(key)) {
                changelog.add(change(RowKind.INSERT, key, value));
                state.put(key, value);
            } else if (random.nextInt(3) == 0) {
                changelog.add(change(RowKind.DELETE, key, state.remove(key)));
            } else {
                changelog.add(change(RowKind.UPDATE_BEFORE, key, state.remove(key)));
                List<Object> moved = randomKey(random, keys);
                List<Object> next = random.nextBoolean() && !state.containsKey(moved) ? moved : key;
                changelog.add(change(RowKind.UPDATE_AFTER, next, value));
                state.put(next, value);
            }
        }
        return changelog;
    }

    private static List<Object> randomKey(Random random, int keys) {
        return List.of("k".repeat(1 + random.nextInt(3)), random.nextInt(keys));
    }

    private static Row change(RowKind kind, List<Object> key, Integer value) {
        return Row.ofKind(kind, key.get(0), key.get(1), value);
    }
}
