package org.linkgauge.internal.platform.host;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.CompilationMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What went on beside a measurement.
 *
 * @param collectingMs how long the collections took
 * @param runningNs how long the measuring thread had its CPU
 * @param waitingNs how long the measuring thread was ready to run while something else had its CPU
 * @param suspensions above 0 if the whole process was stopped, as by Ctrl-Z, a debugger or a scheduler's freezer
 */
public record Interference(
        long elapsedNs,
        long collections,
        long collectingMs,
        long compilingMs,
        long runningNs,
        long waitingNs,
        long suspensions) {
    public static final Interference NONE = new Interference(0, 0, 0, 0, 0, 0, 0);

    /** Takes readings for the thread that makes it. Any thread may call {@link #read}. */
    public static final class Meter {
        /** The first thread of a JVM sleeps until the end, so only stopping the process gives it a turn on a CPU. */
        private static final String FIRST_THREAD = "/proc/self/schedstat";

        private static final int RUNNING_NS = 0;
        private static final int WAITING_NS = 1;
        private static final int TURNS = 2;
        private static final List<GarbageCollectorMXBean> COLLECTORS = ManagementFactory.getGarbageCollectorMXBeans();
        private static final @Nullable CompilationMXBean COMPILER = ManagementFactory.getCompilationMXBean();

        private final String schedule =
                "/proc/" + Proc.link("/proc/thread-self").orElse("self") + "/schedstat";

        /** The totals so far. Only the difference between two readings has a meaning. */
        public Interference read() {
            long collections = 0;
            long collectingMs = 0;
            for (GarbageCollectorMXBean collector : COLLECTORS) {
                collections += collector.getCollectionCount();
                collectingMs += collector.getCollectionTime();
            }

            long compilingMs = COMPILER == null ? 0 : COMPILER.getTotalCompilationTime();
            String[] own = statistics(schedule);
            return new Interference(
                    System.nanoTime(),
                    collections,
                    collectingMs,
                    compilingMs,
                    Long.parseLong(own[RUNNING_NS]),
                    Long.parseLong(own[WAITING_NS]),
                    Long.parseLong(statistics(FIRST_THREAD)[TURNS].strip()));
        }

        /** Reads into a small buffer of its own, since JMH's allocation profiler counts this too. */
        private static String[] statistics(String file) {
            try (InputStream in = new FileInputStream(file)) {
                return new String(in.readNBytes(64), StandardCharsets.UTF_8).split(" ", 3);
            } catch (IOException noSchedulerStatistics) {
                return new String[] {"0", "0", "0"};
            }
        }
    }

    /** How long the thread was held up by its own host. Waiting for a partner on the same core is part of the work. */
    public long heldUpNs(long partnerOnCoreNs) {
        return Math.max(0, waitingNs - partnerOnCoreNs) + TimeUnit.MILLISECONDS.toNanos(collectingMs + compilingMs);
    }

    public Interference since(Interference earlier) {
        return plus(new Interference(
                -earlier.elapsedNs,
                -earlier.collections,
                -earlier.collectingMs,
                -earlier.compilingMs,
                -earlier.runningNs,
                -earlier.waitingNs,
                -earlier.suspensions));
    }

    public Interference plus(Interference other) {
        return new Interference(
                elapsedNs + other.elapsedNs,
                collections + other.collections,
                collectingMs + other.collectingMs,
                compilingMs + other.compilingMs,
                runningNs + other.runningNs,
                waitingNs + other.waitingNs,
                suspensions + other.suspensions);
    }
}
