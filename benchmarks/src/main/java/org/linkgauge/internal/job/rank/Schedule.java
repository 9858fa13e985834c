package org.linkgauge.internal.job.rank;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** How long JMH warms up and measures one point in one fork, and how long the traffic goes on afterwards. */
public record Schedule(
        long warmupNs, int iterations, long iterationNs, long leastSamples, long coolDownNs, List<String> profilers) {
    private static final long USUAL_ITERATION_NS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int MOST_ITERATIONS = 10;

    public Schedule(long warmupNs, int iterations, long iterationNs, long leastSamples) {
        this(warmupNs, iterations, iterationNs, leastSamples, 0, List.of());
    }

    /** A profiler sums up an iteration, so then there is only one. */
    public Schedule profiledBy(List<String> names) {
        return names.isEmpty()
                ? this
                : new Schedule(warmupNs, 1, iterations * iterationNs, leastSamples, coolDownNs, names);
    }

    /** Measures for at least {@code runtime}, and at least {@code leastSamples} exchanges. */
    public static Schedule of(Duration warmup, Duration runtime, long leastSamples) {
        int iterations = (int) Math.max(1, Math.min(MOST_ITERATIONS, runtime.toNanos() / USUAL_ITERATION_NS));
        return new Schedule(warmup.toNanos(), iterations, runtime.toNanos() / iterations, leastSamples);
    }
}
