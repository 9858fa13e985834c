package org.linkgauge.internal.measure.sweep;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Buffering;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.job.rank.NcclTestsMethod;
import org.linkgauge.internal.job.rank.Schedule;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.transport.Transport;

/**
 * What a run measures on each transport.
 *
 * @param window null to let the pattern choose
 * @param rotating whether the collectives of nccl take as many buffers as those of nccl-tests would
 * @param ranks those of a job, all of which take part in a collective pattern
 * @param pairs how many pairs run a pattern of pairs at once
 */
public record Plan(
        List<Pattern> patterns,
        List<Operation> operations,
        List<MemoryPair> memories,
        List<Long> sizes,
        @Nullable Integer window,
        int forks,
        Schedule schedule,
        Buffering buffering,
        boolean rotating,
        int ranks,
        int pairs) {
    /** A plan of two-sided messages. */
    public Plan(
            List<Pattern> patterns,
            List<MemoryPair> memories,
            List<Long> sizes,
            @Nullable Integer window,
            int forks,
            Schedule schedule) {
        this(patterns, List.of(Operation.SEND), memories, sizes, window, forks, schedule, Buffering.PLAIN, false, 2, 1);
    }

    public Plan among(int all, int atOnce) {
        return new Plan(
                patterns, operations, memories, sizes, window, forks, schedule, buffering, rotating, all, atOnce);
    }

    /** The point of a workload, not measured yet. */
    public Point planned(Workload workload) {
        return pairs == 1
                ? Point.planned(workload.key(), workload.scale())
                : Point.planned(workload.key().onPairs(pairs), workload.scale().onPairs(pairs));
    }

    /** The points of a transport, in the order in which each fork measures them. */
    public List<Workload> workloads(Transport transport) {
        List<Workload> workloads = new ArrayList<>();
        for (Pattern pattern : patterns) {
            for (Operation operation : operations) {
                for (MemoryPair memory : memories) {
                    sizes.forEach(size -> workloads.add(
                            workload(transport, pattern, memory, size).with(operation)));
                }
            }
        }
        return workloads.stream().distinct().toList();
    }

    /** Checked exchanges are timed one by one, and so queue nothing unless asked to. */
    private Workload workload(Transport transport, Pattern pattern, MemoryPair memory, long size) {
        Integer inFlight = window == null && buffering.checked() ? Integer.valueOf(pattern.window(size, null)) : window;
        Workload workload = NcclTestsMethod.rounded(Workload.of(transport.name(), pattern, memory, size, inFlight)
                .with(buffering)
                .among(ranks));
        return rotating ? NcclTestsMethod.rotating(workload, Collections.max(sizes)) : workload;
    }
}
