package org.linkgauge.internal.job.rank;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Runs a JMH benchmark inside a rank. The job is the fork, so JMH makes none. JMH keeps time on a thread of its own, and
 * hands the benchmark to the rank's pinned thread, which alone may use the link.
 */
public final class JmhDriver implements AutoCloseable {
    /**
     * The timekeeper may take a rank's core when it wakes, which would be the worst sample of every iteration. So it wakes
     * this long after the stopwatch has stopped.
     */
    private static final long MARGIN_NS = 1_500_000;

    private static final BlockingQueue<Runnable> HANDED_OVER = new LinkedBlockingQueue<>();
    private static volatile @Nullable Measurement current;

    private final ThreadPoolExecutor timekeeper =
            new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> {
                Thread thread = new Thread(task, "linkgauge-jmh");
                thread.setDaemon(true);
                return thread;
            });

    /** Starts the timekeeper now: one started after the rank is pinned would inherit its core. */
    JmhDriver() {
        timekeeper.prestartCoreThread();
    }

    /** What the running benchmark is to measure, if a job started it. */
    public static Optional<Measurement> current() {
        return Optional.ofNullable(current);
    }

    void run(Workload workload, Schedule schedule, Measurement measurement) {
        current = measurement;
        try {
            run(options(workload, schedule));
        } finally {
            current = null;
        }
    }

    private void run(ChainedOptionsBuilder options) {
        System.setProperty("jmh.ignoreLock", "true");
        System.setProperty("jmh.executor", "CUSTOM");
        System.setProperty("jmh.executor.class", OwnerExecutor.class.getName());
        Runnable end = () -> {};
        CompletableFuture<Optional<Throwable>> fault = CompletableFuture.supplyAsync(() -> runJmh(options), timekeeper)
                .whenComplete((unused, error) -> HANDED_OVER.add(end));
        try {
            for (Runnable task = HANDED_OVER.take(); !task.equals(end); task = HANDED_OVER.take()) {
                task.run();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RunFailure("interrupted", e);
        }
        fault.join().ifPresent(cause -> {
            throw new RunFailure(RunFailure.explain(cause), cause);
        });
    }

    @Override
    public void close() {
        timekeeper.shutdown();
    }

    private static ChainedOptionsBuilder options(Workload workload, Schedule schedule) {
        return new OptionsBuilder()
                .include(
                        "benchmark." + Patterns.named(workload.pattern()).info().benchmark() + ".message")
                .param("transport", workload.transport())
                .param("operation", Names.of(workload.operation()))
                .param("memory", workload.memory().toString())
                .param("size", Long.toString(workload.sizeBytes()))
                .param("window", Integer.toString(workload.window()))
                .warmupIterations(schedule.warmupNs() == 0 ? 0 : 1)
                .warmupTime(TimeValue.nanoseconds(schedule.warmupNs()))
                .measurementIterations(schedule.iterations())
                .measurementTime(TimeValue.nanoseconds(schedule.iterationNs() + MARGIN_NS));
    }

    private static Optional<Throwable> runJmh(ChainedOptionsBuilder options) {
        options.forks(0)
                .syncIterations(false)
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT)
                .timeout(TimeValue.days(365));
        try {
            new Runner(options.build()).run();
            return Optional.empty();
        } catch (RunnerException e) {
            Throwable cause = e.getCause();
            return Optional.of(cause != null && cause.getSuppressed().length > 0 ? cause.getSuppressed()[0] : e);
        }
    }

    /** JMH makes one of these by reflection for each trial, and shuts it down afterwards; the thread stays. */
    public static final class OwnerExecutor extends AbstractExecutorService {
        @SuppressWarnings("unused") // JMH asks for this signature.
        public OwnerExecutor(int threads, String benchmark) {}

        @Override
        public void execute(Runnable task) {
            HANDED_OVER.add(task);
        }

        @Override
        public void shutdown() {}

        @Override
        public List<Runnable> shutdownNow() {
            return List.of();
        }

        @Override
        public boolean isShutdown() {
            return true;
        }

        @Override
        public boolean isTerminated() {
            return true;
        }

        @Override
        public boolean awaitTermination(long timeout, TimeUnit unit) {
            return true;
        }
    }
}
