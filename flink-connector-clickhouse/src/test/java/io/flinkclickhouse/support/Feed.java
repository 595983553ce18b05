package io.flinkclickhouse.support;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;

/** A source that a test feeds while the job runs. Like a log, it replays from its checkpoint. */
public final class Feed<T> {
    private static final Map<UUID, Feed<?>> FEEDS = new ConcurrentHashMap<>();

    private final UUID id = UUID.randomUUID();
    private final TypeInformation<T> type;
    private final List<T> log = Collections.synchronizedList(new ArrayList<>());
    private final AtomicBoolean failing = new AtomicBoolean();
    private final AtomicInteger starts = new AtomicInteger();
    private volatile int emitted;
    private volatile boolean ended;

    public Feed(TypeInformation<T> type) {
        this.type = type;
        FEEDS.put(id, this);
    }

    public DataStream<T> stream(StreamExecutionEnvironment env) {
        return env.addSource(new Source<T>(id), type).uid("feed");
    }

    @SafeVarargs
    public final Feed<T> add(T... elements) {
        return addAll(List.of(elements));
    }

    public Feed<T> addAll(List<T> elements) {
        log.addAll(elements);
        return this;
    }

    /** Lets the source finish after what has been added. */
    public void end() {
        ended = true;
    }

    /** Waits until the running source has emitted all that has been added. */
    public void awaitEmitted() {
        Flink.eventually().until(() -> starts.get() > 0 && emitted == log.size());
    }

    /** Fails the source's task once. */
    public void fail() {
        failing.set(true);
    }

    /** Fails the source's task once, and waits until it runs again. */
    public void failOver() {
        int before = starts.get();
        fail();
        Flink.eventually().until(() -> starts.get() > before);
    }

    /** Returns how often the source has started: once, plus once for each failover or restore. */
    public int starts() {
        return starts.get();
    }

    private static final class Source<T> implements SourceFunction<T>, CheckpointedFunction {
        private final UUID id;
        private transient ListState<Integer> state;
        private int offset;
        private volatile boolean cancelled;

        Source(UUID id) {
            this.id = id;
        }

        @Override
        @SuppressWarnings("unchecked")
        public void run(SourceContext<T> out) throws Exception {
            Feed<T> feed = (Feed<T>) FEEDS.get(id);
            feed.emitted = offset;
            feed.starts.incrementAndGet();
            while (!cancelled) {
                boolean last = feed.ended;
                if (feed.failing.getAndSet(false)) {
                    throw new IllegalStateException("The test fails this task.");
                } else if (offset < feed.log.size()) {
                    synchronized (out.getCheckpointLock()) {
                        out.collect(feed.log.get(offset));
                        feed.emitted = ++offset;
                    }
                } else if (last) {
                    return;
                } else {
                    Thread.sleep(5);
                }
            }
        }

        @Override
        public void cancel() {
            cancelled = true;
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) throws Exception {
            state.update(List.of(offset));
        }

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            state =
                    context.getOperatorStateStore()
                            .getListState(new ListStateDescriptor<>("offset", Integer.class));
            state.get().forEach(restored -> offset = restored);
        }
    }
}
