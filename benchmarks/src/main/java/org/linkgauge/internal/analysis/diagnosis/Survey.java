package org.linkgauge.internal.analysis.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.LinkClasses;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Quantiles;
import org.linkgauge.internal.result.Series;

/** One series of a matrix: which pairs were measured, and what is usual in each class. */
final class Survey {
    /** Two ranks on one core move less than two that have a core each, but not by more than this. */
    private static final double SHARED_CORE_FACTOR = 4;

    final int index;
    final Series series;
    final Matrix matrix;
    final PairSet measured;

    private final Pairs pairs;
    private final LinkClasses classes;
    private final Map<Integer, Baseline> baselines = new HashMap<>();
    private final Set<String> withoutMajority = new TreeSet<>();
    private final Set<Integer> thin = new HashSet<>();
    private final Quantiles typical = new Quantiles();

    Survey(Matrix matrix, Pairs pairs, int index, Tolerances tolerances, boolean retested) {
        this.index = index;
        this.matrix = matrix;
        this.pairs = pairs;
        classes = new LinkClasses(matrix);
        series = matrix.series().get(index);
        measured = new PairSet(matrix.ranks().size());
        Map<Integer, ClassFigures> figures = new HashMap<>();
        for (Endpoint src : matrix.ranks()) {
            read(src.rank(), cell -> {
                measured.add(src.rank(), cell.dst());
                typical.add(series.typicalNs(cell));
                figures.computeIfAbsent(classes.of(src.rank(), cell.dst()), key -> new ClassFigures(series, key))
                        .add(cell, src, matrix.ranks().get(cell.dst()));
            });
        }
        Map<Integer, Baseline> own = new HashMap<>();
        figures.forEach((linkClass, all) -> {
            own.put(linkClass, all.baseline(tolerances, retested));
            if (all.lacksMajority()) {
                thin.add(linkClass);
            }
            if (all.lacksMajority() || all.mostlySlow(tolerances, retested)) {
                withoutMajority.add(LinkClasses.name(linkClass));
            }
        });
        own.forEach((linkClass, baseline) ->
                baselines.put(linkClass, capped(baseline, own.get(LinkClasses.otherCoreSharing(linkClass)))));
    }

    /** Hands over the cells with figures that a rank started, of all passes. */
    void read(int src, Consumer<Cell> reader) {
        Interruption.check();
        pairs.history(index, src, cell -> {
            if (cell.ok()) {
                reader.accept(cell);
            }
        });
    }

    /** The same of one pair. */
    void readPair(long pair, Consumer<Cell> reader) {
        pairs.history(index, PairSet.src(pair), cell -> {
            if (cell.ok() && cell.dst() == PairSet.dst(pair)) {
                reader.accept(cell);
            }
        });
    }

    Baseline baseline(long pair) {
        return requireNonNull(baselines.get(classes.of(PairSet.src(pair), PairSet.dst(pair))));
    }

    boolean inClass(long pair, int linkClass) {
        return classes.of(PairSet.src(pair), PairSet.dst(pair)) == linkClass;
    }

    /** Whether one host is in half of the pairs of this one's class, or more. */
    boolean inThinClass(long pair) {
        return thin.contains(classes.of(PairSet.src(pair), PairSet.dst(pair)));
    }

    /** The names of the classes whose median may be that of bad pairs. */
    Set<String> withoutMajority() {
        return withoutMajority;
    }

    /** The median of the typical times of all pairs. */
    double medianNs() {
        return typical.at(50);
    }

    /** Hosts that are virtual may share cores, and a bad one can then have a whole class to itself. */
    private Baseline capped(Baseline own, @Nullable Baseline sibling) {
        boolean comparable = !series.measuresLatency() && !LinkClasses.withinHost(own.linkClass());
        return comparable && sibling != null && own.usualNs() > SHARED_CORE_FACTOR * sibling.usualNs()
                ? sibling.stretched(SHARED_CORE_FACTOR)
                : own;
    }
}
