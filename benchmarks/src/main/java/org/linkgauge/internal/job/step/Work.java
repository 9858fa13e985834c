package org.linkgauge.internal.job.step;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.linkgauge.internal.job.rank.Effort;
import org.linkgauge.internal.job.rank.Workload;

/**
 * What each pair of a step does.
 *
 * @param workloads one for each series
 * @param settleJit whether a fresh rank first runs until its JIT compiler is quiet
 * @param held whether every pair keeps its traffic going while any pair measures, so that their rates can be summed
 * @param pass for the record
 */
public record Work(
        List<Workload> workloads,
        List<Turn> turns,
        Effort warmup,
        Effort measured,
        boolean settleJit,
        boolean held,
        int pass) {
    /** One series in one direction. The pair's second rank starts the exchanges if it is {@code back}. */
    public record Turn(int series, boolean back) {}

    /** Every series in both directions. The smallest messages go first, so that a link which loses only large ones shows as such. */
    public static List<Turn> allTurns(List<Workload> workloads) {
        return IntStream.range(0, workloads.size())
                .boxed()
                .sorted(Comparator.comparing(series -> workloads.get(series).sizeBytes()))
                .flatMap(series -> Stream.of(new Turn(series, false), new Turn(series, true)))
                .toList();
    }

    int barriersPerTurn() {
        return held ? 2 : 1;
    }
}
