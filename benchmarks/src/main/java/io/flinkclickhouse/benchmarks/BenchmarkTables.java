package io.flinkclickhouse.benchmarks;

import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/** Puts the benchmark's own streams and sinks behind SQL tables, with no conversion in between. */
public final class BenchmarkTables implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    private static final ConfigOption<String> HANDLE =
            ConfigOptions.key("handle").stringType().noDefaultValue();

    static String source(
            ChangelogMode mode, Function<StreamExecutionEnvironment, DataStream<RowData>> stream) {
        return options(new StreamTable(mode, stream));
    }

    static String sink(Supplier<SinkWriter<RowData>> writers) {
        return options(new SinkTable(Handle.to(writers)));
    }

    private static String options(Object table) {
        return "'connector' = 'benchmark', 'handle' = '" + Handle.to(table).id + "'";
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        return new Handle<DynamicTableSource>(handle(context)).get();
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        return new Handle<DynamicTableSink>(handle(context)).get();
    }

    private static String handle(Context context) {
        return Configuration.fromMap(context.getCatalogTable().getOptions()).get(HANDLE);
    }

    @Override
    public String factoryIdentifier() {
        return "benchmark";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(HANDLE);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    private static final class StreamTable implements ScanTableSource, DataStreamScanProvider {
        private final ChangelogMode mode;
        private final Function<StreamExecutionEnvironment, DataStream<RowData>> stream;

        StreamTable(
                ChangelogMode mode,
                Function<StreamExecutionEnvironment, DataStream<RowData>> stream) {
            this.mode = mode;
            this.stream = stream;
        }

        @Override
        public ChangelogMode getChangelogMode() {
            return mode;
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            return this;
        }

        @Override
        public DataStream<RowData> produceDataStream(
                ProviderContext context, StreamExecutionEnvironment env) {
            return stream.apply(env);
        }

        @Override
        public boolean isBounded() {
            return false;
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "benchmark";
        }
    }

    private static final class SinkTable implements DynamicTableSink, Sink<RowData> {
        private static final long serialVersionUID = 1L;

        private final Handle<Supplier<SinkWriter<RowData>>> writers;

        SinkTable(Handle<Supplier<SinkWriter<RowData>>> writers) {
            this.writers = writers;
        }

        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return requested;
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            return SinkV2Provider.of(this);
        }

        @Override
        public SinkWriter<RowData> createWriter(WriterInitContext context) {
            return writers.get().get();
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "benchmark";
        }
    }
}
