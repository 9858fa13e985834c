package org.linkgauge.internal.measure.matrix;

import java.util.List;
import org.linkgauge.internal.job.rank.Effort;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Series;

/**
 * What a matrix measures on each pair, in each direction.
 *
 * @param workloads one for each series
 * @param serial whether the pairs of a step run one after the other
 * @param settleJit whether a fresh rank first runs until its JIT compiler is quiet
 */
public record MatrixPlan(List<Workload> workloads, Effort warmup, Effort measured, boolean serial, boolean settleJit) {
    public List<Series> series() {
        return workloads.stream()
                .map(workload -> new Series(workload.key(-1, -1), workload.scale(), Route.UNKNOWN))
                .toList();
    }
}
