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
                out.println(bisection(matrix, series));
            }
        }
        Point.sweeps(result.points()).forEach(sweep -> out.println(SweepTable.render(sweep)));
        GpuTable.of(result).ifPresent(gpus -> out.println(gpus.text()));
        matrix.notes().forEach(note -> out.println("Note: " + note));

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
