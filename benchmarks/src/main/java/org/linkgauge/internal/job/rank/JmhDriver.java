package org.linkgauge.internal.job.rank;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.result.JmhTrial;
import org.openjdk.jmh.infra.Control;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.ProfilersFailedException;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/**
 * Runs a JMH benchmark inside a rank. The job is the fork, so JMH makes none. JMH keeps time on a thread of its own, and
 * hands the benchmark to the rank's pinned thread, which alone may use the link.
 */
public final class JmhDriver implements AutoCloseable {
    private static final long POLL_NS = 20_000;

    private static final BlockingQueue<Runnable> HANDED_OVER = new LinkedBlockingQueue<>();
    private static volatile @Nullable Measurement current;
    private static volatile @Nullable Thread keepingTime;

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

    /**
     * Ends the running iteration. The timekeeper may take the rank's core when it wakes, which would be the worst sample, so
     * it has no time of its own and sleeps until now. JMH 1.37 takes an interrupt for the end of that time.
     */
    public static void stop(Control control) {
        requireNonNull(keepingTime).interrupt();
        while (!control.stopMeasurement) {
            LockSupport.parkNanos(POLL_NS);
        }
    }

    TrialCommands.OfJmh run(Workload workload, Schedule schedule, Measurement measurement) {
        measurement.warmUpFor(schedule.warmupNs());
        current = measurement;
        try (Profilers profilers = new Profilers()) {
            RunResult result = run(profilers.add(schedule.profilers(), options(workload, schedule)));
            double scoreNs = result.getPrimaryResult().getScore();
            return new TrialCommands.OfJmh(
                    new JmhTrial(scoreNs, profilers.readings(result)),
                    measurement.explains(scoreNs * workload.scale().messagesPerSample()),
                    profilers.files());
        } finally {
            current = null;
        }
    }

    private RunResult run(ChainedOptionsBuilder options) {
        System.setProperty("jmh.ignoreLock", "true");
        System.setProperty("jmh.executor", "CUSTOM");
        System.setProperty("jmh.executor.class", OwnerExecutor.class.getName());
        Runnable end = () -> {};
        CompletableFuture<RunResult> result = CompletableFuture.supplyAsync(() -> runJmh(options), timekeeper)
                .whenComplete((unused, error) -> HANDED_OVER.add(end));
        try {
            for (Runnable task = HANDED_OVER.take(); !task.equals(end); task = HANDED_OVER.take()) {
                task.run();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RunFailure("interrupted", e);
        }
        try {
            return result.join();
        } catch (CompletionException e) {
            throw new RunFailure(RunFailure.explain(requireNonNull(e.getCause())), e);
        }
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
                .operationsPerInvocation(workload.scale().messagesPerSample())
                .warmupIterations(schedule.warmupNs() == 0 ? 0 : 1)
                .warmupTime(TimeValue.days(365))
                .measurementIterations(schedule.iterations())
                .measurementTime(TimeValue.days(365));
    }

    private static RunResult runJmh(ChainedOptionsBuilder options) {
        keepingTime = Thread.currentThread();
        options.forks(0).jvmArgs().syncIterations(false).shouldFailOnError(true).timeout(TimeValue.days(365));
        try {
            return new PointRunner(options.build()).run().iterator().next();
        } catch (ProfilersFailedException e) {
            throw new RunFailure(
                    "a profiler cannot run here: " + Names.oneLine(Profilers.why(e)) + "; leave it out of --prof", e);
        } catch (RunnerException e) {
            Throwable cause = e.getCause();
            throw new CompletionException(
                    cause != null && cause.getSuppressed().length > 0 ? cause.getSuppressed()[0] : e);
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
