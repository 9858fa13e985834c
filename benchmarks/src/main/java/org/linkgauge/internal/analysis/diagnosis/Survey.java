package org.linkgauge.internal.analysis.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.result.Cell;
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
    private final Set<String> withoutMajority = new TreeSet<>();
    private final BitSet thin = new BitSet();
    private final Quantiles typical = new Quantiles();

    /** These two are by class. */
    private final List<@Nullable ClassFigures> figures = new ArrayList<>();

    private @Nullable Baseline[] baselines = {};

    /** It must be given all cells with figures, and then be settled. */
    Survey(Matrix matrix, Pairs pairs, LinkClasses classes, int index) {
        this.index = index;
        this.matrix = matrix;
        this.pairs = pairs;
        this.classes = classes;
        series = matrix.series().get(index);
        measured = new PairSet(matrix.ranks().size());
    }

    void add(Cell cell) {
        measured.add(cell.src(), cell.dst());
        int linkClass = classes.of(cell.src(), cell.dst());
        while (figures.size() <= linkClass) {
            figures.add(null);
        }
        ClassFigures all = figures.get(linkClass);
        if (all == null) {
            all = new ClassFigures(series, linkClass, classes.hostOf());
            figures.set(linkClass, all);
        }
        all.add(cell);
    }

    void settle(Tolerances tolerances, boolean retested) {
        Map<Integer, Baseline> own = new HashMap<>();
        for (int linkClass = 0; linkClass < figures.size(); linkClass++) {
            ClassFigures all = figures.get(linkClass);
            if (all != null) {
                own.put(linkClass, all.baseline(tolerances, retested));
                typical.add(all.typical);
                thin.set(linkClass, all.lacksMajority());
                if (all.lacksMajority() || all.mostlySlow(tolerances, retested)) {
                    withoutMajority.add(LinkClasses.name(linkClass));
                }
            }
        }
        baselines = new Baseline[figures.size()];
        own.forEach((linkClass, baseline) ->
                baselines[linkClass] = capped(baseline, own.get(LinkClasses.otherCoreSharing(linkClass))));
        figures.clear();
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
        return requireNonNull(baselines[classes.of(PairSet.src(pair), PairSet.dst(pair))]);
    }

    boolean inClass(long pair, int linkClass) {
        return classes.of(PairSet.src(pair), PairSet.dst(pair)) == linkClass;
    }

    /** Whether one host is in half of the pairs of this one's class, or more. */
    boolean inThinClass(long pair) {
        return thin.get(classes.of(PairSet.src(pair), PairSet.dst(pair)));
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
