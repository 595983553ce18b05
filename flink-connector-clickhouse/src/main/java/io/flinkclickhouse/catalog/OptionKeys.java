package io.flinkclickhouse.catalog;

import io.flinkclickhouse.table.ClickHouseTableFactory;
import java.util.List;
import java.util.Locale;
import org.apache.flink.configuration.ConfigOption;

/** Compares the keys of options as the connector reads them: stripped, and in any letter case. */
final class OptionKeys {
    private OptionKeys() {}

    /** Returns the key in lower case, except for a name under a prefix, whose case matters. */
    static String canonical(String key) {
        String lower = key.strip().toLowerCase(Locale.ROOT);
        return ClickHouseTableFactory.PREFIXES.stream()
                .filter(lower::startsWith)
                .findFirst()
                .map(prefix -> prefix + key.strip().substring(prefix.length()))
                .orElse(lower);
    }

    static boolean isUnder(String key, List<String> prefixes) {
        return prefixes.stream().anyMatch(canonical(key)::startsWith);
    }

    static boolean isAmong(String key, List<ConfigOption<?>> options) {
        return options.stream().anyMatch(option -> option.key().equals(canonical(key)));
    }
}
