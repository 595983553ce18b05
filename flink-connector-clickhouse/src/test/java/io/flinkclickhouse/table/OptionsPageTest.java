package io.flinkclickhouse.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.support.Flink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigurationUtils;
import org.junit.jupiter.api.Test;

class OptionsPageTest {
    private static List<ConfigOption<?>> options() {
        ClickHouseTableFactory factory = new ClickHouseTableFactory();
        return Stream.concat(factory.requiredOptions().stream(), factory.optionalOptions().stream())
                .toList();
    }

    @Test
    void thePageHasExactlyTheFactorysKeysAliasesAndDefaults() throws IOException {
        List<String> documented = new ArrayList<>();
        for (String line : Files.readAllLines(Path.of("../docs/options.md"))) {
            if (line.startsWith("| `")) {
                String[] cells = line.split("\\|");
                String value = cells[2].strip();
                documented.add(
                        cells[1].strip() + (value.startsWith("`") ? " = " + normal(value) : ""));
            }
        }
        List<String> offered = new ArrayList<>();
        ClickHouseTableFactory.PREFIXES.forEach(prefix -> offered.add("`" + prefix + "*`"));
        for (ConfigOption<?> option : options()) {
            StringBuilder entry = new StringBuilder("`" + option.key() + "`");
            option.fallbackKeys().forEach(alias -> entry.append(", `" + alias.getKey() + "`"));
            if (option.hasDefaultValue()) {
                String value = ConfigurationUtils.convertValue(option.defaultValue(), String.class);
                entry.append(" = ").append(normal(value));
            }
            offered.add(entry.toString());
        }

        assertThat(documented).containsExactlyInAnyOrderElementsOf(offered);
    }

    private static String normal(String value) {
        return value.replace("`", "").replace('_', '-').toLowerCase(Locale.ROOT);
    }

    @Test
    void eachOptionOfAnotherConnectorIsRefusedWithAPointerAndIsOnTheMigrationPage()
            throws IOException {
        String page = Files.readString(Path.of("../docs/migration.md"));
        ForeignOptions.POINTERS.forEach(
                (foreign, pointer) -> {
                    String key = foreign.endsWith(".") ? foreign + "anything" : foreign;
                    Flink.assertFailure(() -> ClickHouseTableFactory.parse(Map.of(key, "1")))
                            .contains(
                                    "'"
                                            + key
                                            + "' belongs to another ClickHouse connector: "
                                            + pointer);
                    assertThat(page).contains("`" + foreign + (foreign.endsWith(".") ? "*`" : "`"));
                });
    }
}
