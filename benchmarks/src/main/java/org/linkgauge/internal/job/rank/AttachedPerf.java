package org.linkgauge.internal.job.rank;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.host.Host;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.ExternalProfiler;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.profile.ProfilerException;
import org.openjdk.jmh.profile.ProfilerFactory;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.BenchmarkResultMetaData;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.runner.IterationType;
import org.openjdk.jmh.runner.options.ProfilerConfig;

/**
 * Runs JMH's {@code perf} or {@code perfnorm} in a rank. They would start the JVM under {@code perf stat}; here that command
 * attaches to the running JVM for one iteration.
 */
public final class AttachedPerf implements InternalProfiler {
    /** Making one takes seconds, as it tries each event. */
    private static final Map<String, ExternalProfiler> MADE = new ConcurrentHashMap<>();

    private final ExternalProfiler profiler;
    private @Nullable Process perf;
    private CompletableFuture<byte[]> counts = new CompletableFuture<>();
    private long startMs;

    public AttachedPerf(String asked) throws ProfilerException {
        if (!MADE.containsKey(asked)) {
            if (Host.which("perf").isEmpty()) {
                throw new ProfilerException("there is no perf on PATH; install linux-perf");
            }
            String options = Profilers.optionsOf(asked);
            String undelayed =
                    options.contains("delay=") ? options : (options.isEmpty() ? "" : options + ";") + "delay=0";
            MADE.put(asked, (ExternalProfiler)
                    ProfilerFactory.getProfilerOrException(new ProfilerConfig(Profilers.nameOf(asked), undelayed)));
        }
        profiler = requireNonNull(MADE.get(asked));
    }

    @Override
    public String getDescription() {
        return profiler.getDescription();
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        if (iteration.getType() == IterationType.MEASUREMENT) {
            List<String> command = new ArrayList<>(profiler.addJVMInvokeOptions(benchmark));
            // It counts until this command ends, which it does when its input is closed or the rank dies.
            command.addAll(
                    List.of("--pid", Long.toString(ProcessHandle.current().pid()), "sh", "-c", "echo; cat"));
            try {
                Process started = new ProcessBuilder(command).start();
                counts = CompletableFuture.supplyAsync(() -> readAll(started));
                if (started.getInputStream().read() < 0) {
                    throw new RunFailure("perf cannot watch this rank: "
                            + Names.oneLine(new String(counts.join(), StandardCharsets.UTF_8)));
                }
                perf = started;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            startMs = System.currentTimeMillis();
        }
    }

    @Override
    public Collection<? extends Result<?>> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        if (perf == null) {
            return List.of();
        }
        BenchmarkResultMetaData times = new BenchmarkResultMetaData(
                startMs,
                startMs,
                System.currentTimeMillis(),
                0,
                result.getMetadata().getAllOps());
        times.adjustStart(startMs);
        try {
            perf.getOutputStream().close();
            perf = null;
            File output = Files.write(Files.createTempFile("linkgauge-", null), counts.join())
                    .toFile();
            List<Result<?>> results = new ArrayList<>();
            profiler.afterTrial(
                            new BenchmarkResult(benchmark, List.of(result), times),
                            ProcessHandle.current().pid(),
                            output,
                            output)
                    .forEach(results::add);
            Files.delete(output.toPath());
            return results;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static byte[] readAll(Process process) {
        try {
            return process.getErrorStream().readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
