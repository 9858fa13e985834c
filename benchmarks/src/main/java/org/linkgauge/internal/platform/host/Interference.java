package org.linkgauge.internal.platform.host;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.CompilationMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What went on beside a measurement.
 *
 * @param waitingNs how long the measuring thread was ready to run while something else had its CPU
 * @param suspensions above 0 if the whole process was stopped, as by Ctrl-Z, a debugger or a scheduler's freezer
 */
public record Interference(long elapsedNs, long collections, long compilingMs, long waitingNs, long suspensions) {
    public static final Interference NONE = new Interference(0, 0, 0, 0, 0);

    /** Takes readings for the thread that makes it. Any thread may call {@link #read}. */
    public static final class Meter {
        /** The first thread of a JVM sleeps until the end, so only stopping the process gives it a turn on a CPU. */
        private static final String FIRST_THREAD = "/proc/self/schedstat";

        private static final int WAITING_NS = 1;
        private static final int TURNS = 2;

        private final String schedule =
                "/proc/" + Proc.link("/proc/thread-self").orElse("self") + "/schedstat";
        private final List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
        private final @Nullable CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();

        /** The totals so far. Only the difference between two readings has a meaning. */
        public Interference read() {
            long collections = 0;
            for (GarbageCollectorMXBean collector : collectors) {
                collections += collector.getCollectionCount();
            }

            long compilingMs = compiler == null ? 0 : compiler.getTotalCompilationTime();
            return new Interference(
                    System.nanoTime(),
                    collections,
                    compilingMs,
                    statistic(schedule, WAITING_NS),
                    statistic(FIRST_THREAD, TURNS));
        }

        /** Reads into a small buffer of its own, since JMH's allocation profiler counts this too. */
        private static long statistic(String file, int column) {
            try (InputStream in = new FileInputStream(file)) {
                return Long.parseLong(
                        new String(in.readNBytes(64), StandardCharsets.UTF_8).split(" ", 3)[column].strip());
            } catch (IOException noSchedulerStatistics) {
                return 0;
            }
        }
    }

    public Interference since(Interference earlier) {
        return plus(new Interference(
                -earlier.elapsedNs,
                -earlier.collections,
                -earlier.compilingMs,
                -earlier.waitingNs,
                -earlier.suspensions));
    }

    public Interference plus(Interference other) {
        return new Interference(
                elapsedNs + other.elapsedNs,
                collections + other.collections,
                compilingMs + other.compilingMs,
                waitingNs + other.waitingNs,
                suspensions + other.suspensions);
    }
}
