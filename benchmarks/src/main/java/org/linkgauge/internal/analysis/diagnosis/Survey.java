package org.linkgauge.internal.analysis.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Series;

/** One series, read twice: for what is usual in each class, and then for the pairs that are beyond a limit. */
final class Survey {
    final int index;
    final Series series;
    final PairSet measured;
    final PairSet slow;

    private final LinkClasses classes;
    private final @Nullable Double fixedLimitNs;
    private final Map<Integer, Baseline> baselines = new HashMap<>();
    private final Map<Integer, Cell> controls = new HashMap<>();
    private final int[][] slowDestinations;
    private final float[][] slowNs;

    /** With a null {@code fixedLimitNs}, each class sets its own limit. */
    Survey(
            Matrix matrix,
            LinkClasses classes,
            Pairs pairs,
            int index,
            @Nullable Double fixedLimitNs,
            boolean retested) {
        this.index = index;
        this.classes = classes;
        this.fixedLimitNs = fixedLimitNs;
        int ranks = matrix.ranks().size();
        series = matrix.series().get(index);
        measured = new PairSet(ranks);
        slow = new PairSet(ranks);
        slowDestinations = new int[ranks][];
        slowNs = new float[ranks][];
        Map<Integer, Histogram> times = new HashMap<>();
        for (int src = 0; src < ranks; src++) {
            for (Cell cell : pairs.row(index, src)) {
                if (cell.ok()) {
                    measured.add(src, cell.dst());
                    times.computeIfAbsent(classes.of(src, cell.dst()), unused -> new Histogram(3))
                            .recordValue(Math.max(1, (long) (1000 * Math.min(1e15, series.typicalNs(cell)))));
                }
            }
        }
        times.forEach((linkClass, all) -> baselines.put(linkClass, Baseline.of(series, linkClass, all, retested)));
        for (int src = 0; src < ranks; src++) {
            sift(src, pairs.row(index, src));
        }
    }

    /** Whether the limit is one that the user set. */
    boolean absolute() {
        return fixedLimitNs != null;
    }

    int classOf(long pair) {
        return classes.of(PairSet.src(pair), PairSet.dst(pair));
    }

    Baseline baseline(long pair) {
        return requireNonNull(baselines.get(classOf(pair)));
    }

    double limitNs(long pair) {
        return fixedLimitNs != null ? fixedLimitNs : baseline(pair).limitNs();
    }

    /** The time of a pair that was beyond its limit. */
    double firstNs(long pair) {
        int src = PairSet.src(pair);
        return slowNs[src][Arrays.binarySearch(slowDestinations[src], PairSet.dst(pair))];
    }

    /** How many times its limit such a pair took. */
    double excess(long pair) {
        return firstNs(pair) / limitNs(pair);
    }

    /** The most ordinary pair of the same class. */
    Optional<Cell> control(long pair) {
        return absolute() ? Optional.empty() : Optional.ofNullable(controls.get(classOf(pair)));
    }

    private void sift(int src, List<Cell> row) {
        List<Cell> beyond = new ArrayList<>();
        for (Cell cell : row) {
            long pair = PairSet.pair(src, cell.dst());
            if (cell.ok() && series.typicalNs(cell) > limitNs(pair)) {
                beyond.add(cell);
                slow.add(src, cell.dst());
            } else if (cell.ok()) {
                double usualNs = baseline(pair).usualNs();
                Cell best = controls.get(classOf(pair));
                if (best == null
                        || Math.abs(series.typicalNs(cell) - usualNs) < Math.abs(series.typicalNs(best) - usualNs)) {
                    controls.put(classOf(pair), cell);
                }
            }
        }
        slowDestinations[src] = beyond.stream().mapToInt(Cell::dst).toArray();
        slowNs[src] = new float[beyond.size()];
        for (int i = 0; i < beyond.size(); i++) {
            slowNs[src][i] = (float) series.typicalNs(beyond.get(i));
        }
    }
}
