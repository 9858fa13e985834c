package org.linkgauge.internal.host;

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
 */
public record Interference(long elapsedNs, long collections, long compilingMs, long waitingNs) {
    public static final Interference NONE = new Interference(0, 0, 0, 0);

    /** Takes readings for the thread that makes it. Any thread may call {@link #read}. */
    public static final class Meter {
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
            return new Interference(System.nanoTime(), collections, compilingMs, waitingNs());
        }

        /** Reads into a small buffer of its own, since JMH's allocation profiler counts this too. */
        private long waitingNs() {
            try (InputStream in = new FileInputStream(schedule)) {
                return Long.parseLong(new String(in.readNBytes(64), StandardCharsets.UTF_8).split(" ", 3)[1]);
            } catch (IOException noSchedulerStatistics) {
                return 0;
            }
        }
    }

    public Interference since(Interference earlier) {
        return plus(
                new Interference(-earlier.elapsedNs, -earlier.collections, -earlier.compilingMs, -earlier.waitingNs));
    }

    public Interference plus(Interference other) {
        return new Interference(
                elapsedNs + other.elapsedNs,
                collections + other.collections,
                compilingMs + other.compilingMs,
                waitingNs + other.waitingNs);
    }
}
