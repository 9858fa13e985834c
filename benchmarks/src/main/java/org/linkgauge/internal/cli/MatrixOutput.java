package org.linkgauge.internal.cli;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.format.text.GpuTable;
import org.linkgauge.internal.format.text.HeatMap;
import org.linkgauge.internal.format.text.SweepTable;
import org.linkgauge.internal.format.text.TextTable;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;

/** A matrix's heat maps, tables and notes, on standard output. */
final class MatrixOutput {
    private MatrixOutput() {}

    static void print(Invocation invocation, Result result, Pairs pairs) {
        boolean bisection = "true".equals(result.plan().get(MatrixSettings.BISECTION.name()));
        PrintWriter out = invocation.tables();
        Matrix matrix = requireNonNull(result.matrix());
        boolean colour = Invocation.isTerminal(1) && System.getenv("NO_COLOR") == null;
        for (int series = 0; series < matrix.series().size(); series++) {
            out.println(HeatMap.render(matrix, series, pairs, colour));
            if (bisection && !matrix.series().get(series).measuresLatency()) {
                int index = series;
                out.println(bisection(matrix.steps().stream()
                        .filter(step -> step.series() == index)
                        .toList()));
            }
        }
        Point.sweeps(result.points()).forEach(sweep -> out.println(SweepTable.render(sweep)));
        GpuTable.of(result).ifPresent(gpus -> out.println(gpus.text()));
        matrix.notes().forEach(note -> out.println("Note: " + note));

        out.flush();
    }

    /** A step whose pairs overlapped too little has no sum, and then the network has no bisection bandwidth. */
    static String bisection(List<Matrix.Step> steps) {
        TextTable table = new TextTable(6, "step", "pairs", "summed MB/s", "overlap", "starts within", "ends within");
        DoubleSummaryStatistics sums = new DoubleSummaryStatistics();
        for (Matrix.Step step : steps) {
            Optional<Double> sum = Optional.ofNullable(step.summedMbS());
            Optional<Matrix.Together> together = Optional.ofNullable(step.together());
            table.add(
                    Integer.toString(step.step()),
                    Integer.toString(step.cells() / 2),
                    sum.map(TextTable::number).orElse("-"),
                    together.map(it -> (int) (100 * it.overlap()) + "%").orElse("-"),
                    together.map(it -> Durations.rounded((double) it.startSpreadNs()))
                            .orElse("-"),
                    together.map(it -> Durations.rounded((double) it.endSpreadNs()))
                            .orElse("-"));
            sum.ifPresent(sums::accept);
        }
        if (sums.getCount() < steps.size()) {
            return table.render() + "No bisection bandwidth: in " + (steps.size() - sums.getCount()) + " of "
                    + Names.count(steps.size(), "step") + " the pairs overlapped by less than "
                    + Math.round(100 * Matrix.Together.LEAST_OVERLAP)
                    + "%, so their rates cannot be summed; run it again, or raise --min-runtime.\n";
        }
        return steps.isEmpty()
                ? ""
                : table.render() + "Bisection bandwidth: minimum " + TextTable.number(sums.getMin()) + ", mean "
                        + TextTable.number(sums.getAverage()) + ", maximum " + TextTable.number(sums.getMax())
                        + " MB/s.\n";
    }
}
