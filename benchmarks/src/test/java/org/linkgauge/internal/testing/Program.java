package org.linkgauge.internal.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.result.Result;

/** Runs a real program in a folder, as a user would. Every process that it starts can be found again by a marker. */
public final class Program implements AutoCloseable {
    public static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    public static final Path TARGET = ROOT.resolve("benchmarks/target");
    public static final String SCRIPT = ROOT.resolve("scripts/linkgauge").toString();
    public static final String JAR = TARGET.resolve("benchmarks.jar").toString();
    public static final String JAVA = System.getProperty("java.home") + "/bin/java";

    /** The shortest run that still exchanges messages. */
    public static final String BRIEF = "--forks 1 --warmup 0 --min-runtime 5ms";

    /** Saves a fifth of a short job's time, where the optimizing compiler plays no part in the test. */
    public static final String QUICK_JIT = "--jvm-arg=-XX:TieredStopAtLevel=1";

    /** For a matrix whose test is not about speed: an unshaped link is as fast as the machine's CPUs are at that moment. */
    public static final String ANY_SPEED =
            "--tolerance-latency 900% --tolerance-within-host 900% --tolerance-tail 900%";

    private static final Duration PATIENCE = Duration.ofMinutes(8);

    private final Path folder;
    private final Path out;
    private final Path err;
    private final Process process;

    /** A program that has ended. */
    public record Ran(int status, String out, String err, Path folder) {
        /** The result of a run that was given {@code --out out}. */
        public Result result() {
            return Program.result(folder).orElseThrow();
        }

        public Ran exited(int expected) {
            assertThat(status)
                    .as("exit status; the output was:%n%s%s", out, err)
                    .isEqualTo(expected);
            assertThat(err).doesNotContain("\tat ");
            return this;
        }

        /** The one line that says what went wrong. */
        public String message() {
            List<String> messages =
                    err.lines().filter(line -> line.startsWith("linkgauge: ")).toList();
            assertThat(messages).as(err).hasSize(1);
            return messages.get(0);
        }
    }

    private Program(Path folder, List<String> command) throws IOException {
        this.folder = folder;
        out = Files.createTempFile(folder, "stdout", ".txt");
        err = Files.createTempFile(folder, "stderr", ".txt");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment()
                .putAll(Map.of("JAVA_HOME", System.getProperty("java.home"), "LINKGAUGE_TEST", folder.toString()));
        builder.environment().merge("PATH", "/usr/sbin:/sbin", (path, more) -> path + ":" + more);
        process = builder.start();
        process.getOutputStream().close();
    }

    /** Joins a command: a String is split at spaces, and a List or Path is taken as it is. */
    public static List<String> words(Object... parts) {
        List<String> words = new ArrayList<>();
        for (Object part : parts) {
            if (part instanceof List<?> list) {
                list.forEach(word -> words.add(word.toString()));
            } else if (part instanceof String text) {
                Arrays.stream(text.split(" ", -1))
                        .filter(word -> !word.isEmpty())
                        .forEach(words::add);
            } else {
                words.add(part.toString());
            }
        }
        return words;
    }

    public static Program start(Path folder, Object... command) {
        try {
            return new Program(folder, words(command));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Ran run(Path folder, Object... command) {
        try (Program program = start(folder, command)) {
            return program.await();
        }
    }

    /** The command line of Linkgauge with these arguments. */
    public static List<String> command(Object... arguments) {
        return words(List.of(SCRIPT), words(arguments));
    }

    public static Ran linkgauge(Path folder, Object... arguments) {
        return run(folder, command(arguments));
    }

    public static Optional<Result> result(Path folder) {
        try {
            Path file = folder.resolve("out/result.json");
            return Files.exists(file)
                    ? Optional.of(Json.MAPPER.readValue(file.toFile(), Result.class))
                    : Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void awaitThat(String what, BooleanSupplier condition) {
        long deadlineNs = System.nanoTime() + PATIENCE.dividedBy(4).toNanos();
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() - deadlineNs)
                    .as("gave up waiting until " + what)
                    .isNegative();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
        }
    }

    /** The live processes that descend from a program started in a folder, even if they have lost their parent. */
    public static List<ProcessHandle> startedIn(Path folder) {
        return ProcessHandle.allProcesses()
                .filter(handle -> environment(handle).contains("LINKGAUGE_TEST=" + folder))
                .toList();
    }

    /** The JVM of one rank of a job that was started in a folder. */
    public static ProcessHandle rank(Path folder, int rank) {
        return findRank(folder, rank).orElseThrow();
    }

    public static Optional<ProcessHandle> findRank(Path folder, int rank) {
        List<String> marks = Stream.of("LINKGAUGE_RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID")
                .map(name -> name + "=" + rank)
                .toList();
        return startedIn(folder).stream()
                .filter(handle -> handle.info().command().orElse("").endsWith("/java")
                        && !Collections.disjoint(environment(handle), marks))
                .findFirst();
    }

    public static void assertNothingLeft(Path folder) {
        awaitThat(
                "no process of " + folder + " is left", () -> startedIn(folder).isEmpty());
    }

    public static void signal(Path folder, String signal, ProcessHandle target) {
        run(folder, List.of("sh", "-c", "kill -" + signal + " " + target.pid())).exited(0);
    }

    public Path folder() {
        return folder;
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** Waits until the run has saved a measured point. */
    public Program awaitFirstPoint() {
        awaitThat("a point is saved", () -> {
            assertThat(process.isAlive()).as(() -> read(err)).isTrue();
            return result(folder).stream()
                    .flatMap(result -> result.points().stream())
                    .anyMatch(point -> point.figures() != null);
        });
        return this;
    }

    public Ran await() {
        return await(PATIENCE);
    }

    public Ran await(Duration patience) {
        process.onExit()
                .completeOnTimeout(process, patience.toSeconds(), TimeUnit.SECONDS)
                .join();
        assertThat(process.isAlive()).as(() -> "still running: " + read(err)).isFalse();
        return new Ran(process.exitValue(), read(out), read(err), folder);
    }

    @Override
    public void close() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    public static List<String> environment(ProcessHandle handle) {
        return List.of(
                Proc.read("/proc/" + handle.pid() + "/environ").orElse("").split("\0", -1));
    }

    private static String read(Path file) {
        return Proc.read(file.toString()).orElseThrow();
    }
}
