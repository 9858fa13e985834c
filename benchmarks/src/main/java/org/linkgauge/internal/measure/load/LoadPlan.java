package org.linkgauge.internal.measure.load;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.PointKey;

/**
 * What a run measures under load.
 *
 * @param probeSizes each is a probe, with each memory pair
 * @param loads the first is none
 * @param window the bulk messages in flight between two ranks, at most
 * @param probeOptions the transport options in which the probe's ranks differ from the others
 * @param checkQos whether each load is also measured with the probe in the load's own class
 */
public record LoadPlan(
        List<Long> probeSizes,
        List<MemoryPair> memories,
        List<Load> loads,
        LoadTopology shape,
        long bulkBytes,
        int window,
        int probesPerSecond,
        Duration warmup,
        Duration runtime,
        long leastProbes,
        int forks,
        Map<String, String> probeOptions,
        boolean checkQos) {
    List<Workload> probes(String transport) {
        return memories.stream()
                .flatMap(memory ->
                        probeSizes.stream().map(size -> Workload.of(transport, Patterns.LOADED, memory, size, 1)))
                .toList();
    }

    /** The passes of each fork: whether the probe has its own class in it. */
    List<Boolean> passes() {
        return checkQos ? List.of(true, false) : List.of(true);
    }

    static PointKey key(Workload probe, int ranks, Load load, boolean ownClass) {
        return probe.key(0, ranks - 1).under(ownClass ? load.name() : load.name() + PointKey.SAME_CLASS);
    }

    long intervalNs() {
        return TimeUnit.SECONDS.toNanos(1) / probesPerSecond;
    }
}
