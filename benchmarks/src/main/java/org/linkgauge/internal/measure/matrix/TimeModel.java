package org.linkgauge.internal.measure.matrix;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.linkgauge.internal.job.control.Tree;
import org.linkgauge.internal.result.Endpoint;

/**
 * A model of how long the steps of a matrix take, on a network so fast that the least times of the plan suffice.
 * docs/matrix.md says how its constants were measured.
 *
 * @param ranksPerCore on the busiest core
 */
record TimeModel(MatrixPlan plan, int ranks, int ranksPerCore, boolean held) {
    /** What a pair spends on one turn besides its least times: buffers, commands, the last exchanges, and its share of connecting. */
    private static final double TURN_SECONDS = 0.0076;

    /** What a parent spends on one child in a barrier, up and down. */
    private static final double CHILD_SECONDS = 0.000107;

    /** Passing on, storing and diagnosing one record. */
    private static final double RECORD_SECONDS = 1.4e-6;

    /** The CPU time of one rank in one turn besides its least times, which counts where ranks share cores. */
    private static final double RANK_TURN_CPU_SECONDS = 0.0114;

    /** What the first step takes longer while the JIT settles, and the same for each further rank on a core. */
    private static final double COLD_SECONDS = 1.6;

    private static final double COLD_CPU_SECONDS = 0.25;

    static TimeModel of(MatrixPlan plan, List<Endpoint> ranks, boolean held) {
        Map<Integer, Long> byCore = ranks.stream()
                .filter(rank -> rank.core() >= 0)
                .collect(Collectors.groupingBy(Endpoint::core, Collectors.counting()));
        return new TimeModel(
                plan,
                ranks.size(),
                byCore.values().stream().mapToInt(Long::intValue).max().orElse(1),
                held);
    }

    double seconds(long steps) {
        int turns = 2 * plan.workloads().size();
        double pair = turns * ((plan.warmup().leastNs() + plan.measured().leastNs()) / 1e9 + TURN_SECONDS);
        double records = RECORD_SECONDS * ranks * plan.workloads().size();
        double cold = plan.settleJit() ? COLD_SECONDS : 0;
        if (plan.serial()) {
            return cold * ranks / 2 + steps * (pair * ranks / 2 + records);
        }
        double barriers = (turns * (held ? 2 : 1) + 1) * CHILD_SECONDS * Tree.USUAL.childrenOnLongestPath(ranks);
        double queueing = (ranksPerCore - 1) * (COLD_CPU_SECONDS + steps * turns * RANK_TURN_CPU_SECONDS);
        return cold + steps * (pair + barriers + records) + queueing;
    }
}
