package io.flinkclickhouse.schema;

import io.flinkclickhouse.sql.TableName;
import io.flinkclickhouse.transport.ConnectionSettings;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageDatasetFacet;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;

/** A table in a job's lineage: {@code database.table} under {@code clickhouse://host:port}. */
@Internal
public final class TableLineage implements SourceLineageVertex, LineageDataset {
    private final String namespace;
    private final String name;

    public TableLineage(ConnectionSettings connection, TableName table) {
        this.namespace = "clickhouse://" + connection.endpoints().get(0);
        this.name = table.database() + "." + table.table();
    }

    @Override
    public String namespace() {
        return namespace;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Map<String, LineageDatasetFacet> facets() {
        return Map.of();
    }

    @Override
    public List<LineageDataset> datasets() {
        return List.of(this);
    }

    /** Flink asks this of sources only. */
    @Override
    public Boundedness boundedness() {
        return Boundedness.BOUNDED;
    }
}
