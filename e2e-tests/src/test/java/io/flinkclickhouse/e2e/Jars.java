package io.flinkclickhouse.e2e;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Class paths made of whole directories. */
final class Jars {
    private Jars() {}

    static String in(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.toAbsolutePath().toString())
                    .filter(file -> file.endsWith(".jar"))
                    .sorted()
                    .collect(Collectors.joining(File.pathSeparator));
        }
    }

    /** One of the groups of jars that the profile "long" fetches. */
    static String fetched(String group) throws IOException {
        return in(Path.of("target", "jars", group));
    }
}
