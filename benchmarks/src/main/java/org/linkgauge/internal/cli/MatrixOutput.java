package org.linkgauge.internal.cli;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.util.DoubleSummaryStatistics;
import org.linkgauge.internal.format.text.GpuTable;
import org.linkgauge.internal.format.text.HeatMap;
import org.linkgauge.internal.format.text.SweepTable;
import org.linkgauge.internal.format.text.TextTable;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Result;

/** What a matrix prints on standard output. */
final class MatrixOutput {
    private MatrixOutput() {}

    static void print(Invocation invocation, Result result, Pairs pairs, boolean bisection) {
        PrintWriter out = invocation.out();
        Matrix matrix = requireNonNull(result.matrix());
        boolean colour = Invocation.isTerminal(1) && System.getenv("NO_COLOR") == null;
        for (int series = 0; series < matrix.series().size(); series++) {
            out.println(HeatMap.render(matrix, series, pairs, colour));
            if (bisection && !matrix.series().get(series).measuresLatency()) {
                out.println(bisection(matrix, series));
            }
        }
        SweepTable.sweeps(result.points()).forEach(sweep -> out.println(SweepTable.render(sweep)));
        GpuTable.of(result).ifPresent(gpus -> out.println(gpus.text()));
        matrix.notes().forEach(note -> out.println("Note: " + note));
        result.findings().forEach(finding -> out.println("Finding: " + finding.message()));
        if (result.findings().isEmpty() && result.state() == Result.State.COMPLETE) {
            out.println("No findings.");
        }
        out.flush();
    }

    private static String bisection(Matrix matrix, int series) {
        TextTable table = new TextTable(3, "step", "pairs", "summed MB/s");
        DoubleSummaryStatistics sums = new DoubleSummaryStatistics();
        for (Matrix.Step step : matrix.steps()) {
            Double sum = step.summedMbS();
            if (step.series() == series && sum != null) {
                table.add(Integer.toString(step.step()), Integer.toString(step.cells() / 2), TextTable.number(sum));
                sums.accept(sum);
            }
        }
        return sums.getCount() == 0
                ? ""
                : table.render() + "Bisection bandwidth: minimum " + TextTable.number(sums.getMin()) + ", mean "
                        + TextTable.number(sums.getAverage()) + ", maximum " + TextTable.number(sums.getMax())
                        + " MB/s.\n";
    }
}
