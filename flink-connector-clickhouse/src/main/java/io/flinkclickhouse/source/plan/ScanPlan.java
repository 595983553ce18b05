package io.flinkclickhouse.source.plan;

import io.flinkclickhouse.codec.BlockDecoder;
import io.flinkclickhouse.schema.TableColumn;
import io.flinkclickhouse.schema.select.SelectPlan;
import io.flinkclickhouse.source.split.ScanPosition;
import io.flinkclickhouse.source.split.ScanSplit;
import io.flinkclickhouse.sql.Sql;
import io.flinkclickhouse.transport.client.Hosts;
import io.flinkclickhouse.type.ClickHouseType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.BigIntType;

/**
 * A scan resolved against the table as it is now: its columns, row order and queries. The
 * enumerator and each reader build their own plan, and a split's signature shows whether they
 * agree.
 */
@Internal
public final class ScanPlan {
    private final ScanSpec scan;
    private final ScanSettings settings;
    private final SelectPlan select;
    private final List<RowOrder> orders;
    private final RowOrder order;

    public ScanPlan(ScanSpec scan, Hosts hosts) throws IOException {
        this.scan = scan;
        this.settings = scan.settings();
        this.select = SelectPlan.resolve(hosts, scan.selection(), BlockDecoder::typeMismatch);
        if (settings().changelog()) {
            checkKindColumn();
        }
        this.orders = RowOrderChooser.choose(hosts, select, settings());
        this.order = orders.get(0);
    }

    private ScanPlan(ScanPlan plan, RowOrder order, ScanSettings settings) {
        this.scan = plan.scan;
        this.settings = settings;
        this.select = plan.select;
        this.orders = plan.orders;
        this.order = order;
    }

    /** Returns this plan in the split's row order, or unchanged if that order is unknown. */
    public ScanPlan inOrderOf(ScanSplit split) {
        return orders.stream()
                .map(known -> new ScanPlan(this, known, settings))
                .filter(plan -> plan.signature().equals(split.signature()))
                .findFirst()
                .orElse(this);
    }

    /** Returns the plan for the same ranges, without the sorting that lets a read resume. */
    public ScanPlan notResumable() {
        return new ScanPlan(this, order, settings.notResumable());
    }

    private void checkKindColumn() throws IOException {
        String name = settings().history().kind();
        Optional<ClickHouseType> type = select.table().column(name).map(TableColumn::type);
        if (type.isEmpty()
                || BlockDecoder.typeMismatch(type.get(), new BigIntType()).isPresent()
                || type.get().bare().kind().isFloat()
                || type.get().bare().kind().isTemporal()
                || type.get().holdsNull()) {
            throw notChangelog(
                    select,
                    "it has no column "
                            + Sql.identifier(name)
                            + " of integers without NULL. Set 'sink.diff-column' and"
                            + " 'sink.stored-kind-column' as they were for writing");
        }
    }

    static IOException notChangelog(SelectPlan plan, String reason) {
        return new IOException(
                "Table " + plan.table().name() + " cannot be read as a changelog: " + reason + ".");
    }

    public ScanSettings settings() {
        return settings;
    }

    public SelectPlan select() {
        return select;
    }

    /**
     * Returns the max_block_size to ask for. An aggregate scans far more rows than it returns, and
     * faster in the server's larger blocks, so it keeps those unless the user chose a size.
     */
    public OptionalInt blockRows() {
        return scan.selection().aggregation().isPresent()
                        && settings.fetchSize() == ScanSettings.DEFAULT_FETCH_SIZE
                ? OptionalInt.empty()
                : OptionalInt.of(settings.fetchSize());
    }

    public RowOrder order() {
        return order;
    }

    /** Returns the order keys that the query selects after the columns of each row. */
    public List<OrderKey> selectedKeys() {
        return settings.ordered() ? order.keys() : List.of();
    }

    /** Whether positions carry a checksum, since the rows may differ on a second reading. */
    public boolean isChecksummed() {
        return order.basis() == RowOrder.Basis.UNREPEATABLE && !selectedKeys().isEmpty();
    }

    public BlockDecoder newDecoder() {
        return new BlockDecoder(
                scan.selection().flinkTypes(), select.columnTypes(), select.serverZone());
    }

    /** Returns the {@link OrderSignature} that a split's bounds and position refer to. */
    public String signature() {
        return OrderSignature.of(select.table().name(), order);
    }

    /**
     * Returns the query for what is left of a split. It gives the selected columns, then the keys
     * if it is ordered, then a changelog's kind.
     */
    public String query(ScanSplit split, ScanPosition position) {
        List<String> expressions = new ArrayList<>(select.columns());
        expressions.addAll(RowOrder.expressions(selectedKeys()));
        if (settings().changelog()) {
            expressions.add("toInt64(" + Sql.identifier(settings().history().kind()) + ")");
        }
        List<String> range = new ArrayList<>();
        List<byte[]> from = position.keys().isEmpty() ? split.from() : position.keys();
        if (!from.isEmpty()) {
            range.add(order.from(from));
        }
        if (!split.before().isEmpty()) {
            range.add(order.before(split.before()));
        }
        OptionalLong limit = settings().limit();
        return queryOnShard(split, expressions, range)
                + (settings().ordered() ? order.orderBy() : "")
                + (limit.isPresent() ? " LIMIT " + (limit.getAsLong() + position.ties()) : "");
    }

    /** Returns a query for {@code expressions} of those rows of the split's shard that match. */
    public String queryOnShard(ScanSplit split, List<String> expressions, List<String> conditions) {
        List<String> all = new ArrayList<>(ScanSplit.onShard(split.shard()));
        OptionalLong limit = settings().limit();
        if (limit.isPresent() && order.basis() == RowOrder.Basis.UNREPEATABLE) {
            List<String> stored =
                    select.sources().stream()
                            .flatMap(source -> source.storedIn().stream())
                            .distinct()
                            .map(Sql::identifier)
                            .collect(Collectors.toList());
            String some = select.query(stored, all) + " LIMIT " + limit.getAsLong();
            return SelectPlan.select(expressions, "(" + some + ")", conditions);
        }
        all.addAll(conditions);
        return select.query(expressions, all);
    }
}
