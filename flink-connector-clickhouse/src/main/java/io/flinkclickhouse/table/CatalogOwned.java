package io.flinkclickhouse.table;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.factories.DynamicTableSinkFactory;

/**
 * Marks the options of a catalog's table, which leave out the credentials. When Flink restores a
 * compiled plan it does not ask the catalog for the sink, but it does hand these options to the
 * connector, as the enrichment options.
 */
@Internal
public interface CatalogOwned {
    /** Returns the catalog's factory, which has the credentials. */
    DynamicTableSinkFactory sinkFactory();
}
