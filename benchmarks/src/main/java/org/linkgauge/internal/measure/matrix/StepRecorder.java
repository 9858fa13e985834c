package org.linkgauge.internal.measure.matrix;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.linkgauge.internal.job.step.Overlap;
import org.linkgauge.internal.job.step.PairResult;
import org.linkgauge.internal.job.step.StepReport;
import org.linkgauge.internal.job.step.Work;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Shards;

/** Stores what the ranks report of a step. */
final class StepRecorder {
    private final MatrixStore store;

    /** By series: whether the pair that told its route was between hosts. */
    private final Map<Integer, Boolean> routed = new HashMap<>();

    StepRecorder(MatrixStore store) {
        this.store = store;
    }

    /** Returns the summary of each series that has figures. {@code pairs} is given each pair of the report once. */
    List<Matrix.Step> record(int step, Work work, StepReport report, boolean serial, Consumer<Pair> pairs) {
        List<DoubleSummaryStatistics> times = Stream.generate(DoubleSummaryStatistics::new)
                .limit(work.workloads().size())
                .toList();
        double[] summedMbS = new double[times.size()];
        Shards.unpack(report.records(), cell -> {
            store.add(cell);
            if (cell.ok()) {
                times.get(cell.series()).accept(cell.meanNs());
                summedMbS[cell.series()] += store.series(cell.series()).bandwidthMbS(cell.meanNs()) / 2;
            }
            if (cell.series() == 0 && cell.src() < cell.dst()) {
                pairs.accept(new Pair(cell.src(), cell.dst()));
            }
        });
        report.classes().forEach(store::add);
        report.sightings().forEach(this::describe);
        List<Matrix.Step> summaries = new ArrayList<>();
        for (int series = 0; series < times.size(); series++) {
            DoubleSummaryStatistics time = times.get(series);
            Matrix.Together together = serial ? null : together(work, report, series);
            boolean summed = together != null && together.overlap() >= Matrix.Together.LEAST_OVERLAP;
            if (time.getCount() > 0) {
                summaries.add(new Matrix.Step(
                        step,
                        series,
                        (int) time.getCount(),
                        time.getMin(),
                        time.getAverage(),
                        time.getMax(),
                        summed ? summedMbS[series] : null,
                        together));
            }
        }
        return summaries;
    }

    private static Matrix.Together together(Work work, StepReport report, int series) {
        long startSpreadNs = 0;
        long endSpreadNs = 0;
        double overlap = 1;
        for (Map.Entry<Integer, Overlap> turn : report.overlaps().entrySet()) {
            if (work.turns().get(turn.getKey()).series() == series) {
                Overlap times = turn.getValue();
                startSpreadNs = Math.max(startSpreadNs, times.lastFromNs() - times.firstFromNs());
                endSpreadNs = Math.max(endSpreadNs, times.lastToNs() - times.firstToNs());
                overlap = Math.min(overlap, times.share());
            }
        }
        return new Matrix.Together(startSpreadNs, endSpreadNs, overlap);
    }

    private void describe(PairResult.Sighting seen) {
        Pair pair = new Pair(seen.src(), seen.dst());
        store.rankTable().described(seen.src(), pair, seen.atSrc().device());
        store.rankTable().described(seen.dst(), pair, seen.atDst().device());
        if (!routed.getOrDefault(seen.series(), false)) {
            routed.put(seen.series(), store.rankTable().betweenHosts(pair));
            store.carried(seen.series(), seen.atDst());
        }
    }
}
