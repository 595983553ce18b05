package io.flinkclickhouse.e2e;

import java.nio.file.Path;
import java.util.List;

/** The quickstart's changelog, and what it must become. */
final class Orders {
    static final Path DIRECTORY = Path.of("../examples/quickstart").toAbsolutePath().normalize();
    static final Path CHANGELOG = DIRECTORY.resolve("orders.json");
    static final String COLUMNS =
            "id BIGINT NOT NULL, customer STRING, status STRING, amount DECIMAL(10, 2)";
    static final String KEYED = COLUMNS + ", PRIMARY KEY (id) NOT ENFORCED";

    static final List<String> HISTORY =
            List.of(
                    "1 acme placed 25 1",
                    "2 globex placed 99.9 1",
                    "1 acme placed 25 -1",
                    "1 acme paid 25 1",
                    "3 initech placed 12.5 1",
                    "2 globex placed 99.9 -1",
                    "3 initech placed 12.5 -1",
                    "3 initech placed 37.5 1",
                    "1 acme paid 25 -1",
                    "1 acme shipped 25 1",
                    "4 acme placed 8.75 1");
    static final List<String> SNAPSHOT =
            List.of("1 acme shipped 25", "3 initech placed 37.5", "4 acme placed 8.75");

    private Orders() {}

    static List<String> history(String table) {
        return Rows.of("SELECT id, customer, status, amount, diff FROM " + table);
    }

    static List<String> snapshot(String table) {
        return Rows.of("SELECT id, customer, status, amount FROM " + table + " FINAL ORDER BY id");
    }
}
