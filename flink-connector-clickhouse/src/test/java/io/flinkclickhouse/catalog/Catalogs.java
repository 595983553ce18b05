package io.flinkclickhouse.catalog;

import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Flink;
import io.flinkclickhouse.support.Results;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedSchema;

/** A table environment whose current catalog, {@code ch}, starts in a test's database. */
public final class Catalogs implements AutoCloseable {
    private final Database db;
    private final List<Catalog> opened = new ArrayList<>();

    public Catalogs(Database db) {
        this.db = db;
    }

    /** Opens a session in batch mode. Each of the options is {@code key=value}. */
    public TableEnvironment open(String... options) {
        return open(Flink.batchSql(), options);
    }

    public TableEnvironment open(TableEnvironment sql, String... options) {
        Map<String, String> all = new LinkedHashMap<>();
        all.put("type", "clickhouse");
        all.put("url", db.server().httpUrl());
        all.put("username", db.server().username());
        all.put("password", db.server().password());
        all.put("default-database", db.name());
        for (String option : options) {
            String[] parts = option.split("=", 2);
            all.put(parts[0], parts[1]);
        }
        sql.executeSql(
                all.entrySet().stream()
                        .map(
                                e ->
                                        "'"
                                                + e.getKey()
                                                + "' = '"
                                                + e.getValue().replace("'", "''")
                                                + "'")
                        .collect(Collectors.joining(", ", "CREATE CATALOG ch WITH (", ")")));
        sql.useCatalog("ch");
        opened.add(sql.getCatalog("ch").orElseThrow());
        return sql;
    }

    /** Returns each row as its values with a space between them. */
    public static List<String> rows(TableEnvironment sql, String query) throws Exception {
        return Results.collect(sql, query).stream()
                .map(
                        row ->
                                IntStream.range(0, row.getArity())
                                        .mapToObj(i -> String.valueOf(row.getField(i)))
                                        .collect(Collectors.joining(" ")))
                .toList();
    }

    /** Returns a line for each column, and for the key and the watermark. */
    public static List<String> schema(TableEnvironment sql, String table) {
        ResolvedSchema schema = sql.from(table).getResolvedSchema();
        List<String> lines = new ArrayList<>();
        schema.getColumns().forEach(column -> lines.add(column.asSummaryString()));
        schema.getPrimaryKey().ifPresent(key -> lines.add("KEY " + key.getColumns()));
        schema.getWatermarkSpecs().forEach(watermark -> lines.add(watermark.asSummaryString()));
        return lines.stream().map(line -> line.replace("`", "")).toList();
    }

    public static Map<String, String> options(TableEnvironment sql, String table) throws Exception {
        return sql.getCatalog("ch")
                .orElseThrow()
                .getTable(new ObjectPath(sql.getCurrentDatabase(), table))
                .getOptions();
    }

    @Override
    public void close() {
        opened.forEach(Catalog::close);
    }
}
