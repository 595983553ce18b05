package io.flinkclickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.flinkclickhouse.table.ClickHouseTableFactory;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.table.factories.Factory;
import org.junit.jupiter.api.Test;

/** Holds the public classes, the options and their defaults against the list of those released. */
class PublicApiTest {
    private static final Path PROMISED = Path.of("public-api.txt");
    private static final Path FOUND = Path.of("target/public-api.txt");

    @Test
    void nothingReleasedHasChangedAndEveryAdditionIsListed() throws IOException {
        Set<String> found = new TreeSet<>();
        for (JavaClass type : new ClassFileImporter().importPath("target/classes")) {
            if (type.isAnnotatedWith(PublicEvolving.class)) {
                describe(type.reflect(), found);
            }
        }
        for (Factory factory : ServiceLoader.load(Factory.class)) {
            if (factory.factoryIdentifier().equals(ClickHouseTableFactory.IDENTIFIER)) {
                describe(factory, found);
            }
        }
        found = new TreeSet<>(found.stream().map(PublicApiTest::shorten).toList());
        Files.write(FOUND, found);
        List<String> promised = Files.readAllLines(PROMISED);

        assertThat(found).as("what users rely on must stay").containsAll(promised);
        assertThat(promised)
                .as("to promise more, copy %s to %s", FOUND, PROMISED)
                .containsAll(found);
    }

    private static void describe(Class<?> type, Set<String> found) {
        found.add(type.getName() + " is " + Modifier.toString(type.getModifiers()));
        Stream.concat(
                        Stream.ofNullable(type.getGenericSuperclass()),
                        Stream.of(type.getInterfaces()))
                .forEach(parent -> found.add(type.getName() + " extends " + parent.getTypeName()));
        for (Method method : type.getDeclaredMethods()) {
            if (Modifier.isPublic(method.getModifiers())
                    && !method.isSynthetic()
                    && !method.isAnnotationPresent(Internal.class)) {
                found.add(type.getName() + " has " + method.toGenericString());
            }
        }
        for (Field field : type.getFields()) {
            found.add(type.getName() + " has " + field.toGenericString());
        }
    }

    private static void describe(Factory factory, Set<String> found) {
        String subject = factory.getClass().getSimpleName() + " takes ";
        factory.requiredOptions().forEach(option -> found.add(subject + option.key()));
        factory.optionalOptions()
                .forEach(
                        option -> {
                            found.add(
                                    subject
                                            + option.key()
                                            + ", by default "
                                            + option.defaultValue());
                            option.fallbackKeys()
                                    .forEach(alias -> found.add(subject + alias.getKey()));
                        });
    }

    /** A class of ours is named in full at the start of its own lines. */
    private static String shorten(String line) {
        return line.replaceAll("(?<=[ (<,])(\\p{Lower}\\w*\\.)+(?=\\p{Upper})", "");
    }
}
