package io.flinkclickhouse.faults;

import io.flinkclickhouse.support.Flink;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.highavailability.nonha.embedded.HaLeadershipControl;
import org.apache.flink.runtime.messages.Acknowledge;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.rpc.RpcService;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.runtime.taskexecutor.TaskExecutorGateway;
import org.apache.flink.runtime.testutils.InMemoryReporter;

/** A MiniCluster that can lose its TaskManager, its JobManager's leadership and its notices. */
final class FaultyCluster extends MiniCluster {
    static final InMemoryReporter METRICS = InMemoryReporter.create();
    static final FaultyCluster INSTANCE = launch();

    private final List<Notice> withheld = new ArrayList<>();
    private boolean withholding;
    private int taskManager;

    /** Tells one task that a checkpoint is complete. */
    private record Notice(long checkpoint, Callable<Object> delivery) {}

    private interface Interceptor {
        Object call(Method method, Object[] arguments, Callable<Object> original) throws Exception;
    }

    private FaultyCluster(MiniClusterConfiguration configuration) {
        super(configuration);
    }

    private static FaultyCluster launch() {
        Configuration config =
                Flink.clusterSettings(
                        Map.of(
                                "rest.bind-port", "0",
                                "taskmanager.memory.segment-size", "4kb",
                                "taskmanager.memory.network.min", "32mb",
                                "taskmanager.memory.network.max", "32mb"));
        FaultyCluster cluster =
                new FaultyCluster(
                        new MiniClusterConfiguration.Builder()
                                .setConfiguration(METRICS.addToConfiguration(config))
                                .setCommonBindAddress("127.0.0.1")
                                .setNumSlotsPerTaskManager(8)
                                .setHaServices(HaServices.WITH_LEADERSHIP_CONTROL)
                                .build());
        try {
            cluster.start();
        } catch (Exception e) {
            throw new IllegalStateException("The MiniCluster did not start.", e);
        }
        return cluster;
    }

    void replaceTaskManager() throws Exception {
        terminateTaskManager(taskManager++).get();
        startTaskManager();
    }

    void replaceJobManager(JobID job) throws Exception {
        HaLeadershipControl leadership = getHaLeadershipControl().orElseThrow();
        leadership.revokeJobMasterLeadership(job).get();
        leadership.grantJobMasterLeadership(job).get();
    }

    /** From now on, tasks do not hear that a checkpoint is complete. */
    void withholdNotices() {
        synchronized (withheld) {
            withholding = true;
        }
    }

    long withheldNotices(long checkpoint) {
        synchronized (withheld) {
            return withheld.stream().filter(notice -> notice.checkpoint() == checkpoint).count();
        }
    }

    void loseNotices() {
        stopWithholding();
    }

    /** Delivers the withheld notices, the newest first. */
    void deliverNoticesLate() throws Exception {
        List<Notice> late = stopWithholding();
        Collections.reverse(late);
        for (Notice notice : late) {
            notice.delivery().call();
        }
    }

    private List<Notice> stopWithholding() {
        synchronized (withheld) {
            List<Notice> notices = new ArrayList<>(withheld);
            withheld.clear();
            withholding = false;
            return notices;
        }
    }

    @Override
    protected RpcService createLocalRpcService(Configuration configuration, RpcSystem system)
            throws Exception {
        return intercept(
                RpcService.class,
                super.createLocalRpcService(configuration, system),
                (method, arguments, original) ->
                        method.getName().equals("connect")
                                        && arguments[1] == TaskExecutorGateway.class
                                ? ((CompletableFuture<?>) original.call()).thenApply(this::tap)
                                : original.call());
    }

    private TaskExecutorGateway tap(Object gateway) {
        return intercept(
                TaskExecutorGateway.class,
                gateway,
                (method, arguments, original) -> {
                    synchronized (withheld) {
                        if (withholding && method.getName().equals("confirmCheckpoint")) {
                            withheld.add(new Notice((Long) arguments[1], original));
                            return CompletableFuture.completedFuture(Acknowledge.get());
                        }
                    }
                    return original.call();
                });
    }

    private static <T> T intercept(Class<T> type, Object target, Interceptor interceptor) {
        return type.cast(
                Proxy.newProxyInstance(
                        type.getClassLoader(),
                        new Class<?>[] {type},
                        (proxy, method, arguments) -> {
                            try {
                                return interceptor.call(
                                        method, arguments, () -> method.invoke(target, arguments));
                            } catch (InvocationTargetException e) {
                                throw e.getCause();
                            }
                        }));
    }
}
