package org.linkgauge.internal.analysis.diagnosis;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Keeps a number of the worst pairs that it is offered. Of equally bad ones, the earlier stay. */
final class Worst {
    private static final Comparator<Entry> MILDEST_FIRST = (one, other) -> one.badness != other.badness
            ? Double.compare(one.badness, other.badness)
            : Long.compare(other.pair, one.pair);

    private final int count;
    private final PriorityQueue<Entry> kept = new PriorityQueue<>(MILDEST_FIRST);
    private double floor = Double.NEGATIVE_INFINITY;

    private record Entry(long pair, double badness) {}

    Worst(int count) {
        this.count = count;
    }

    void offer(long pair, double badness) {
        if (badness > floor) {
            kept.add(new Entry(pair, badness));
            if (kept.size() > count) {
                kept.remove();
            }
            floor = kept.size() < count ? floor : kept.element().badness;
        }
    }

    /** A pair must be worse than this to be kept. */
    double floor() {
        return floor;
    }

    /** The worst first. */
    List<Long> pairs() {
        return kept.stream().sorted(MILDEST_FIRST.reversed()).map(Entry::pair).toList();
    }
}
