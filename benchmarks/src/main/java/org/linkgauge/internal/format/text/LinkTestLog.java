package org.linkgauge.internal.format.text;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Retest;
import org.linkgauge.internal.result.Series;

/** The lines of LinkTest's standard output that job scripts parse. Its units are binary, and its times one-way means. */
public final class LinkTestLog {
    private static final List<String> TIME_UNITS = List.of("ns", "us", "ms", "s");
    private static final List<String> RATE_UNITS = List.of("B/s", "KiB/s", "MiB/s", "GiB/s", "TiB/s", "PiB/s");

    private final PrintWriter out;
    private final Series series;
    private final boolean bisection;
    private final LongSupplier clock;
    private Total total = new Total();
    private int steps;
    private long laterIterations;
    private long startNs;

    /** Some steps together. */
    private static final class Total {
        private final DoubleSummaryStatistics summedMbS = new DoubleSummaryStatistics();
        private double minNs = Double.MAX_VALUE;
        private double maxNs;
        private double sumNs;
        private long cells;
        private int steps;

        Total add(Matrix.Step step) {
            minNs = Math.min(minNs, step.minNs());
            maxNs = Math.max(maxNs, step.maxNs());
            sumNs += step.meanNs() * step.cells();
            cells += step.cells();
            steps++;
            Optional.ofNullable(step.summedMbS()).ifPresent(summedMbS::accept);
            return this;
        }

        double meanNs() {
            return sumNs / cells;
        }
    }

    public LinkTestLog(PrintWriter out, Series series, boolean bisection, LongSupplier clock) {
        this.out = out;
        this.series = series;
        this.bisection = bisection;
        this.clock = clock;
    }

    public void settings(int ranks, int messages, int warmups) {
        out.println("Linkgauge " + Installation.version() + ": " + series.key().transport() + " " + series.name() + ", "
                + ranks + " tasks, " + warmups + " warm-up and " + messages + " timed messages");
    }

    /** The statistics start again. {@code later} iterations are known to follow this one. */
    public void beginIteration(int stepCount, long later) {
        total = new Total();
        steps = stepCount;
        laterIterations = later;
        startNs = clock.getAsLong();
    }

    /** A step in which no pair was measured prints nothing. */
    public void step(int step, List<Matrix.Step> summaries) {
        for (Matrix.Step summary : summaries) {
            out.println("Parallel Results for step " + step + ": " + range(new Total().add(summary)));
            out.println("Aggregated Results: " + range(total.add(summary)));
            double elapsedNs = (double) (clock.getAsLong() - startNs);
            double stepNs = elapsedNs / step;
            out.println("Timing Summary: Elapsed time: " + time(elapsedNs) + " (" + time(stepNs)
                    + "/step). Estimated time remaining for iteration: " + time(stepNs * (steps - step)) + " ("
                    + (steps - step) + " steps). Estimated total time remaining: "
                    + time(stepNs * (steps - step + (double) laterIterations * steps)));
        }
    }

    /** The closing lines, of the last iteration. */
    public void results(Matrix matrix, List<double[]> allToAllSeconds) {
        if (total.cells > 0) {
            out.println("RESULT: Min Time: " + withRate(total.minNs));
            out.println("RESULT: Max Time: " + withRate(total.maxNs));
            out.println("RESULT: Avg Time: " + withRate(total.meanNs()));
        }
        DoubleSummaryStatistics allToAll =
                allToAllSeconds.stream().flatMapToDouble(Arrays::stream).summaryStatistics();
        if (allToAll.getCount() > 0) {
            out.println("All-to-all of 1 byte: min: " + time(allToAll.getMin() * 1e9) + " avg: "
                    + time(allToAll.getAverage() * 1e9) + " max: " + time(allToAll.getMax() * 1e9));
        }
        for (int i = 0; i < matrix.retests().size(); i++) {
            Retest retest = matrix.retests().get(i);
            out.printf(
                    Locale.ROOT,
                    "%6d: PINGPONG %6d <-> %6d: 1st: %s 2nd: %s%n",
                    i,
                    retest.src(),
                    retest.dst(),
                    withRate(retest.firstNs()),
                    withRate(retest.aloneNs()));
        }
    }

    public void file(Path file) {
        out.println("Wrote " + file + " (" + file.toFile().length() + " bytes)");
    }

    private String range(Total some) {
        return "min: " + withRate(some.minNs) + " avg: " + withRate(some.meanNs()) + " max: " + withRate(some.maxNs)
                + (bisection && some.summedMbS.getCount() == some.steps
                        ? " avg. bisection bw: " + rate(some.summedMbS.getAverage())
                        : "");
    }

    private String withRate(double nanos) {
        return time(nanos) + " (" + rate(series.bandwidthMbS(nanos)) + ")";
    }

    private static String time(double nanos) {
        return scaled("%10.5f %s", nanos, 1000, TIME_UNITS);
    }

    private static String rate(double mbS) {
        return scaled("%10.4f %s", mbS * 1e6, 1024, RATE_UNITS);
    }

    private static String scaled(String format, double value, int base, List<String> units) {
        int power = 0;
        double rest = value;
        for (; rest >= base && power + 1 < units.size(); power++) {
            rest /= base;
        }
        return String.format(Locale.ROOT, format, rest, units.get(power));
    }
}
