package io.flinkclickhouse.testkit;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;

/** Removal of scratch directories. */
final class Directories {
    private Directories() {}

    /** Removes what it can, and follows no link. */
    static void delete(Path path) {
        File[] children = Files.isSymbolicLink(path) ? null : path.toFile().listFiles();
        if (children != null) {
            for (File child : children) {
                delete(child.toPath());
            }
        }
        path.toFile().delete();
    }
}
