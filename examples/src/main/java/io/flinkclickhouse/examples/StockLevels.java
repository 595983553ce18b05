package io.flinkclickhouse.examples;

import io.flinkclickhouse.sink.ClickHouseSink;
import io.flinkclickhouse.sink.config.InitMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.RowKind;

/** Keeps each item's running stock in a snapshot table, from a stream of records. */
public final class StockLevels {
    /** Units that came in or went out, and also their running sum. */
    public record Stock(String item, int units) {}

    private StockLevels() {}

    /** Takes the URL of a database, such as {@code http://localhost:8123/shop}. */
    public static void main(String[] args) throws Exception {
        if (args.length != 1) {
            throw new IllegalArgumentException("Give one argument: the URL of a database.");
        }
        ClickHouseSink<Stock> sink =
                ClickHouseSink.forClass(Stock.class)
                        .setUrl(args[0])
                        .setTable("stock")
                        .setPrimaryKey("item")
                        .setRowKindFunction(s -> s.units() == 0 ? RowKind.DELETE : RowKind.INSERT)
                        .setInitMode(InitMode.CREATE_IF_NOT_EXISTS)
                        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                        .build();

        // Outside a cluster Flink starts one of its own, which should not listen to the network.
        Configuration local = new Configuration();
        local.set(RestOptions.BIND_ADDRESS, "127.0.0.1");
        local.setString("jobmanager.bind-host", "127.0.0.1");
        local.setString("taskmanager.bind-host", "127.0.0.1");
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(local);
        env.enableCheckpointing(5_000);
        env.fromData(
                        new Stock("nut", 10),
                        new Stock("bolt", 4),
                        new Stock("nut", -3),
                        new Stock("bolt", -4))
                .keyBy(Stock::item)
                .reduce((sum, move) -> new Stock(sum.item(), sum.units() + move.units()))
                .sinkTo(sink)
                .uid("stock-to-clickhouse");
        env.execute("stock levels");
    }
}
