package io.flinkclickhouse.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Other people's programs. */
final class Command {
    private Command() {}

    /** Returns what the program printed, and fails with that unless it succeeds. */
    static String run(ProcessBuilder command) throws IOException, InterruptedException {
        Process process = command.redirectErrorStream(true).start();
        try {
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.waitFor()).as("%s%n%s", command.command(), output).isZero();
            return output;
        } finally {
            process.destroyForcibly();
        }
    }

    static String run(String... command) throws IOException, InterruptedException {
        return run(new ProcessBuilder(command));
    }

    static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    /** A file of something that {@code .ci/long} installs, and names in an environment variable. */
    static Path installed(String variable, String file) {
        String directory = System.getenv(variable);
        if (directory == null || !Files.exists(Path.of(directory, file))) {
            throw new IllegalStateException(
                    "%s must name a directory with %s, but is %s. Run this test through .ci/long, which installs it."
                            .formatted(variable, file, directory == null ? "not set" : directory));
        }
        return Path.of(directory, file).toAbsolutePath();
    }
}
