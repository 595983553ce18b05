package io.flinkclickhouse.codec.write;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.table.data.RowData;

/**
 * Copies the fields of one shape of row onto the {@link Stage}.
 *
 * <p>A loop over the columns would spend most of its time asking each what it is. Joined into a
 * method handle, the copiers and all that they captured are constants to the JIT compiler, which
 * makes of them the straight code that one would write by hand for this table. Stages of the same
 * columns share one instance, so that it is compiled once.
 */
final class RowCopier {

    /** The compiler inlines only so much into one method. */
    private static final int FIELDS_PER_HANDLE = 12;

    private static final MethodType COPY_TYPE =
            MethodType.methodType(
                    long.class,
                    RowData.class,
                    byte[].class,
                    int.class,
                    byte[].class,
                    int.class,
                    byte[][].class);

    private static final Cache<List<Object>, RowCopier> SHARED =
            CacheBuilder.newBuilder().maximumSize(256).build();

    private final int first;
    private final int arity;
    private final boolean binary;
    private final MethodHandle[] handles;

    private RowCopier(List<Lane> lanes, int first, int arity, boolean binary) {
        this.first = first;
        this.arity = arity;
        this.binary = binary;
        List<FieldCopier> copiers =
                lanes.stream()
                        .filter(lane -> lane.position >= first && lane.position < first + arity)
                        .map(
                                lane ->
                                        binary
                                                ? lane.fromBinary(lane.position - first, arity)
                                                : lane.fromGetters(lane.position - first))
                        .collect(Collectors.toList());
        this.handles =
                Lists.partition(copiers, FIELDS_PER_HANDLE).stream()
                        .map(RowCopier::join)
                        .toArray(MethodHandle[]::new);
    }

    /** Returns the copier for a row that holds the {@code arity} fields from {@code first} on. */
    static RowCopier of(List<Lane> lanes, int first, int arity, boolean binary) {
        return SHARED.asMap()
                .computeIfAbsent(
                        List.of(
                                Lists.transform(lanes, Lane::identity).toString(),
                                first,
                                arity,
                                binary),
                        key -> new RowCopier(lanes, first, arity, binary));
    }

    /** Returns a handle that runs the copiers in turn, and adds up their results. */
    private static MethodHandle join(List<FieldCopier> copiers) {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        try {
            if (copiers.size() == 1) {
                return lookup.findVirtual(FieldCopier.class, "copy", COPY_TYPE)
                        .bindTo(copiers.get(0));
            }
            MethodHandle sum =
                    lookup.findStatic(
                            Long.class,
                            "sum",
                            MethodType.methodType(long.class, long.class, long.class));
            int half = copiers.size() / 2;
            return MethodHandles.foldArguments(
                    MethodHandles.collectArguments(
                            sum, 1, join(copiers.subList(half, copiers.size()))),
                    join(copiers.subList(0, half)));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The connector's classes do not match.", e);
        }
    }

    boolean serves(int firstField, int fields, boolean isBinary) {
        return first == firstField && arity == fields && binary == isBinary;
    }

    /** As {@link FieldCopier#copy}, for all fields. */
    long copy(RowData in, byte[] memory, int base, byte[] waiting, int row, byte[][] strings) {
        try {
            long bytes = 0;
            for (MethodHandle handle : handles) {
                bytes += (long) handle.invokeExact(in, memory, base, waiting, row, strings);
            }
            return bytes;
        } catch (Throwable e) {
            Throwables.throwIfUnchecked(e);
            throw new AssertionError("No copier throws a checked exception.", e);
        }
    }
}
