package io.flinkclickhouse.e2e;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Class paths made of whole directories. */
final class Jars {
    private Jars() {}

    static List<Path> in(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory.toAbsolutePath())) {
            return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
        }
    }

    static String classPath(Path directory) throws IOException {
        return in(directory).stream()
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator));
    }

    /** One of the groups of jars that the profile "long" fetches. */
    static String fetched(String group) throws IOException {
        return classPath(Path.of("target", "jars", group));
    }
}
