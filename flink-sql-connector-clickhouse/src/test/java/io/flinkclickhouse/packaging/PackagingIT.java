package io.flinkclickhouse.packaging;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class PackagingIT {
    private static final Path JAR = Path.of(System.getProperty("connector.jar"));
    private static final String SERVICES = "META-INF/services/";
    private static final int JAVA_11 = 55;

    /** Each character of a file is one byte. */
    private static final Map<String, String> FILES = new TreeMap<>();

    @BeforeAll
    static void readJar() throws IOException {
        try (ZipFile jar = new ZipFile(JAR.toFile())) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                if (!entry.isDirectory()) {
                    FILES.put(
                            entry.getName(),
                            new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1));
                }
            }
        }
    }

    @Test
    void nothingCanClashWithAnotherJar() {
        assertThat(FILES.keySet())
                .filteredOn(
                        name ->
                                !name.matches(
                                        "io/flinkclickhouse/.*|flinkclickhouse-.*|META-INF/maven/.*|META-INF/.*-LICENSE|META-INF/services/io\\.flinkclickhouse\\..*"))
                .containsExactlyInAnyOrder(
                        "META-INF/LICENSE",
                        "META-INF/MANIFEST.MF",
                        "META-INF/NOTICE",
                        SERVICES + "org.apache.flink.table.factories.Factory");
    }

    @Test
    void noLibraryIsBundledThatFlinkOrTheTestsProvide() {
        assertThat(FILES.keySet())
                .noneMatch(
                        name -> name.matches(".*/(org/apache/flink|slf4j|log4j|junit|testkit)/.*"));
    }

    @Test
    void thereIsNoNativeCodeForRelocationToBreak() {
        assertThat(FILES.keySet()).noneMatch(name -> name.matches(".*\\.(so|dylib|jnilib|dll)"));
    }

    @Test
    void everyClassRunsOnJava11() {
        assertThat(FILES.keySet())
                .filteredOn(name -> name.endsWith(".class"))
                .isNotEmpty()
                .allMatch(name -> FILES.get(name).charAt(7) <= JAVA_11);
    }

    @Test
    void everyServiceNamesClassesOfTheJar() {
        assertThat(
                        FILES.keySet().stream()
                                .filter(name -> name.startsWith(SERVICES))
                                .flatMap(name -> FILES.get(name).lines()))
                .filteredOn(line -> !line.isBlank() && !line.startsWith("#"))
                .anyMatch(type -> type.startsWith("io.flinkclickhouse.table."))
                .allMatch(type -> FILES.containsKey(type.replace('.', '/') + ".class"));
    }

    @Test
    void theNoticeListsExactlyTheBundledLibraries() throws IOException {
        List<String> bundled = coordinatesIn(Files.readString(JAR.resolveSibling("bundled.txt")));
        assertThat(coordinatesIn(FILES.get("META-INF/NOTICE")))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(bundled);
        assertThat(FILES.get("META-INF/LICENSE")).contains("Apache License");
    }

    private static List<String> coordinatesIn(String text) {
        return Pattern.compile("(?m)^[- ]+([\\w.-]+:[\\w.-]+)")
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
