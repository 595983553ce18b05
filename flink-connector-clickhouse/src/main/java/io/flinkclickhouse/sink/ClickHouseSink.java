package io.flinkclickhouse.sink;

import io.flinkclickhouse.schema.TableLineage;
import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.sink.config.SinkSettings;
import io.flinkclickhouse.sink.config.Submission;
import io.flinkclickhouse.sink.input.ChangeReader;
import io.flinkclickhouse.sink.input.ClassTypes;
import io.flinkclickhouse.sink.input.ElementConverter;
import io.flinkclickhouse.sink.input.KeyHash;
import io.flinkclickhouse.sink.input.ObjectConverter;
import io.flinkclickhouse.sink.input.RowDataConverter;
import io.flinkclickhouse.sink.write.ClickHouseWriter;
import io.flinkclickhouse.sink.write.WriterState;
import io.flinkclickhouse.sink.write.WriterStateSerializer;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Preconditions;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a stream in a ClickHouse table: its history, its current state, or just its rows.
 *
 * <pre>{@code
 * orders.sinkTo(
 *         ClickHouseSink.forClass(Order.class)
 *                 .setUrl("http://localhost:8123/shop")
 *                 .setTable("orders")
 *                 .setPrimaryKey("id")
 *                 .setInitMode(InitMode.CREATE_IF_NOT_EXISTS)
 *                 .build());
 * }</pre>
 *
 * @param <T> the stream's elements
 */
@PublicEvolving
public class ClickHouseSink<T>
        implements Sink<T>,
                SupportsWriterState<T, WriterState>,
                SupportsPreWriteTopology<T>,
                LineageVertexProvider {
    private static final long serialVersionUID = 1L;

    private final SinkSettings settings;
    private final ElementConverter<T> converter;
    private final @Nullable SerializableFunction<T, RowKind> kindFunction;

    // Flink lets a sink see its job only in addPreWriteTopology, and serializes it afterwards.
    private @Nullable Submission submission;
    private boolean shuffled;
    private transient @Nullable Transformation<?> attachment;

    ClickHouseSink(
            SinkSettings settings,
            ElementConverter<T> converter,
            @Nullable SerializableFunction<T, RowKind> kindFunction) {
        this.settings = settings;
        this.converter = converter;
        this.kindFunction = kindFunction;
    }

    static <T> ClickHouseSink<T> create(
            SinkSettings settings,
            ElementConverter<T> converter,
            @Nullable SerializableFunction<T, RowKind> kindFunction) {
        return settings.delivery().isExactlyOnce()
                ? new CommittingSink<>(settings, converter, kindFunction)
                : new ClickHouseSink<>(settings, converter, kindFunction);
    }

    /** Starts a sink for Flink's internal rows, the fastest form. */
    public static ClickHouseSinkBuilder<RowData> forRowData(RowType type) {
        return new ClickHouseSinkBuilder<>(type, new RowDataConverter(type.getFieldCount()));
    }

    /** Starts a sink for Flink's internal rows of the given {@code DataTypes.ROW(...)}. */
    public static ClickHouseSinkBuilder<RowData> forRowData(DataType type) {
        return forRowData(rowType(type));
    }

    /** Starts a sink for rows of the given {@code DataTypes.ROW(...)}, by position or by name. */
    public static ClickHouseSinkBuilder<Row> forRows(DataType type) {
        return new ClickHouseSinkBuilder<>(rowType(type), new ObjectConverter<>(rowType(type)));
    }

    /** Starts a sink for a POJO or record: each field that is not transient is a column. */
    public static <T> ClickHouseSinkBuilder<T> forClass(Class<T> type) {
        RowType rowType = ClassTypes.rowTypeOf(type);
        return new ClickHouseSinkBuilder<>(rowType, new ObjectConverter<>(rowType));
    }

    private static RowType rowType(DataType type) {
        Preconditions.checkArgument(
                type.getLogicalType() instanceof RowType,
                "The sink needs a DataTypes.ROW(...), not %s.",
                type);
        return (RowType) type.getLogicalType();
    }

    /** Does what {@code input.sinkTo(this)} does, and gives the operator the sink's name. */
    public DataStreamSink<T> attachTo(DataStream<T> input) {
        ClickHouseSink<T> copy = create(settings, converter, kindFunction);
        DataStreamSink<T> operator = input.sinkTo(copy).name(settings.name());
        copy.attachment = operator.getTransformation();
        applyDefaultParallelism(operator.getTransformation(), input);
        return operator;
    }

    /**
     * Any other than the input's would deal a history's changes out among the writers, unless the
     * user has said how.
     */
    private void applyDefaultParallelism(Transformation<?> operator, DataStream<T> input) {
        if (operator.isParallelismConfigured()) {
            return;
        }
        if (isSnapshot()) {
            operator.setParallelism(1);
        } else if (!(input.getTransformation() instanceof PartitionTransformation)) {
            operator.setParallelism(
                    input.getParallelism(), input.getTransformation().isParallelismConfigured());
        }
    }

    /** Returns the mode, whether it was set or follows from the primary key. */
    public SinkMode getMode() {
        return settings.layout().mode();
    }

    @Override
    public LineageVertex getLineageVertex() {
        return new TableLineage(settings.connection(), settings.table());
    }

    @Internal
    @Override
    public DataStream<T> addPreWriteTopology(DataStream<T> input) {
        submission = Planning.inspect(input, settings);
        Optional<Transformation<?>> operator =
                attachment != null ? Optional.of(attachment) : Planning.operatorOf(this, input);
        operator.ifPresent(found -> applyDefaultParallelism(found, input));
        if (!isSnapshot() || operator.filter(found -> found.getParallelism() == 1).isPresent()) {
            return input;
        }
        shuffled = true;
        // Partitioned but not keyed: batch execution sorts keyed input, and so reorders changes.
        KeyHash<T> key = new KeyHash<>(converter, settings.layout().input());
        return new DataStream<>(
                input.getExecutionEnvironment(), input.keyBy(key, Types.INT).getTransformation());
    }

    @Internal
    @Override
    public SinkWriter<T> createWriter(WriterInitContext context) throws IOException {
        return restoreWriter(context, List.of());
    }

    @Internal
    @Override
    public StatefulSinkWriter<T, WriterState> restoreWriter(
            WriterInitContext context, Collection<WriterState> restored) throws IOException {
        Preconditions.checkState(
                !isSnapshot()
                        || shuffled
                        || context.getTaskInfo().getNumberOfParallelSubtasks() == 1,
                "Sink '%s' was planned for one writer, but has been scaled up. Set"
                        + " 'sink.parallelism' above 1, so that changes are shuffled by key.",
                settings.name());
        ChangeReader<T> reader = new ChangeReader<>(settings, converter, kindFunction);
        return ClickHouseWriter.open(settings, submission(), reader, context, restored);
    }

    @Internal
    @Override
    public SimpleVersionedSerializer<WriterState> getWriterStateSerializer() {
        return new WriterStateSerializer();
    }

    @Internal
    public SinkSettings settings() {
        return settings;
    }

    Submission submission() {
        if (submission == null) {
            throw new IllegalStateException(
                    "The sink was not planned with its job. Pass it to DataStream.sinkTo itself; a"
                            + " sink that wraps it must call addPreWriteTopology.");
        }
        return submission;
    }

    private boolean isSnapshot() {
        return getMode() == SinkMode.SNAPSHOT;
    }
}
