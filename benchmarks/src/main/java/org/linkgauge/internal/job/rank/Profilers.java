package org.linkgauge.internal.job.rank;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.result.JmhTrial;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;

/** The JMH profilers of one trial in a rank. Each is written as in JMH: {@code NAME} or {@code NAME:OPTIONS}. */
public final class Profilers implements AutoCloseable {
    private static final List<String> NAMES =
            List.of("gc", "stack", "jfr", "comp", "cl", "mempool", "pauses", "async", "perf", "perfnorm");
    private static final List<String> OF_WHOLE_JVM = List.of("perfasm", "perfc2c", "safepoints");
    private static final List<String> WRITING_FILES = List.of("jfr", "async");

    private @Nullable Path folder;

    Profilers() {}

    /** Splits a list. A comma within a profiler's options stays there, unless a profiler's name follows it. */
    public static List<String> parse(String list) {
        List<String> all = new ArrayList<>();
        for (String item : list.split(",", -1)) {
            String name = nameOf(item).strip();
            if (OF_WHOLE_JVM.contains(name)) {
                throw new UsageException(name
                        + " must start the JVM itself, so it is for plain JMH: java -jar benchmarks.jar PingPong -p peer=HOST -prof "
                        + name);
            }
            if (!all.isEmpty() && all.get(all.size() - 1).contains(":") && !NAMES.contains(name)) {
                all.add(all.remove(all.size() - 1) + "," + item);
            } else {
                all.add(Names.choose("profiler", name, NAMES)
                        + item.substring(nameOf(item).length()));
            }
        }
        if (all.stream()
                        .map(item -> nameOf(item).replace("perfnorm", "perf"))
                        .distinct()
                        .count()
                < all.size()) {
            throw new UsageException("name each profiler once, and only one of perf and perfnorm");
        }
        return all;
    }

    ChainedOptionsBuilder add(List<String> profilers, ChainedOptionsBuilder jmh) {
        for (String profiler : profilers) {
            String name = nameOf(profiler);
            String options = optionsOf(profiler);
            if (name.startsWith("perf")) {
                jmh.addProfiler(AttachedPerf.class, profiler);
            } else if (WRITING_FILES.contains(name) && !options.contains("dir=")) {
                jmh.addProfiler(name, (options.isEmpty() ? "" : options + ";") + "dir=" + folder());
            } else {
                jmh.addProfiler(name, options);
            }
        }
        return jmh;
    }

    List<JmhTrial.Reading> readings(RunResult trial) {
        List<JmhTrial.Reading> readings = new ArrayList<>();
        for (org.openjdk.jmh.results.Result<?> result :
                trial.getSecondaryResults().values()) {
            boolean figure = Double.isFinite(result.getScore());
            String text = figure ? null : result.extendedInfo().stripTrailing();
            readings.add(new JmhTrial.Reading(
                    result.getLabel(),
                    figure ? result.getScore() : null,
                    result.getScoreUnit(),
                    text == null || folder == null
                            ? text
                            : text.replaceAll(java.util.regex.Pattern.quote(folder + "/") + "[^/]*/", "")));
        }
        return readings;
    }

    /** What the profilers wrote, for the launcher to keep. */
    Map<String, byte[]> files() {
        Map<String, byte[]> files = new TreeMap<>();
        for (Path file : written()) {
            try {
                if (Files.isRegularFile(file)) {
                    files.put(String.valueOf(file.getFileName()), Files.readAllBytes(file));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return files;
    }

    @Override
    public void close() {
        written().forEach(file -> file.toFile().delete());
    }

    /** JMH wraps the words of a profiler that refuses to start. */
    static String why(Throwable failure) {
        return failure.getCause() == null ? String.valueOf(failure.getMessage()) : why(failure.getCause());
    }

    static String nameOf(String profiler) {
        return profiler.split(":", 2)[0];
    }

    static String optionsOf(String profiler) {
        return profiler.contains(":") ? profiler.split(":", 2)[1] : "";
    }

    /** A folder follows what it holds. */
    private List<Path> written() {
        try (Stream<Path> files = folder == null ? Stream.empty() : Files.walk(folder)) {
            return files.sorted(Comparator.reverseOrder()).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path folder() {
        try {
            folder = folder != null ? folder : Files.createTempDirectory("linkgauge-");
            return folder;
        } catch (IOException e) {
            throw new RunFailure("cannot make a temporary folder for a profiler: " + RunFailure.explain(e), e);
        }
    }
}
