package org.linkgauge.benchmark;

import java.io.File;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.cli.ForkSettings;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.job.ForkJob;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.Samples;
import org.linkgauge.internal.result.Scale;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.ExternalProfiler;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.ScalarResult;
import org.openjdk.jmh.runner.IterationType;

/**
 * Adds the secondary results {@code bandwidth}, {@code messageRate} and {@code latency} with its percentiles, and starts
 * the fork under mpirun where the transport needs that. {@code benchmarks.jar} adds it by itself. With JMH's own
 * {@code Runner}, add it before any other profiler.
 */
public final class LinkProfiler implements InternalProfiler, ExternalProfiler {
    private @Nullable Samples before;

    @Override
    public String getDescription() {
        return "Linkgauge's bandwidth, message rate and latency percentiles";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {}

    @Override
    public Collection<? extends Result<?>> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        Optional<ForkJob> job = Standalone.latest()
                .filter(unused -> isOurs(benchmark) && iteration.getType() == IterationType.MEASUREMENT);
        if (job.isEmpty()) {
            return List.of();
        }
        Workload workload = job.get().workload();
        Scale scale = workload.scale();
        Samples all = job.get().measurement().stopwatch().samples();
        Samples.Iteration last = all.iterations().get(all.iterations().size() - 1);
        Histogram own = all.decode();
        if (before != null) {
            own.subtract(before.decode());
        }
        before = all;
        double meanNs = scale.latencyNs((double) last.totalNs() / last.samples());
        return List.of(
                new ScalarResult(
                        "bandwidth", scale.bandwidthMbS(workload.sizeBytes(), meanNs), "MB/s", AggregationPolicy.AVG),
                new ScalarResult("messageRate", scale.messagesPerSecond(meanNs), "msg/s", AggregationPolicy.AVG),
                new LatencyResult(List.of(meanNs), own, scale.messagesPerSample(), benchmark.getTimeUnit()));
    }

    /** A mistake in the parameters becomes a fork that fails, which JMH reports before it goes on to the next trial. */
    @Override
    public Collection<String> addJVMInvokeOptions(BenchmarkParams benchmark) {
        try {
            return isOurs(benchmark) ? new ForkSettings(benchmark).prefix() : List.of();
        } catch (UsageException | RunFailure e) {
            return List.of("/bin/sh", "-c", "echo \"$0\" >&2; exit 2", "linkgauge: " + e.getMessage());
        }
    }

    @Override
    public Collection<String> addJVMOptions(BenchmarkParams benchmark) {
        return List.of();
    }

    @Override
    public void beforeTrial(BenchmarkParams benchmark) {}

    @Override
    public Collection<? extends Result<?>> afterTrial(BenchmarkResult result, long pid, File out, File err) {
        return List.of();
    }

    @Override
    public boolean allowPrintOut() {
        return true;
    }

    @Override
    public boolean allowPrintErr() {
        return true;
    }

    private static boolean isOurs(BenchmarkParams benchmark) {
        return benchmark.getBenchmark().startsWith(LinkProfiler.class.getPackageName() + ".");
    }
}
