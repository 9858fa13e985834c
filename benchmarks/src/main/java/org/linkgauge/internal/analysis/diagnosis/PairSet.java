package org.linkgauge.internal.analysis.diagnosis;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.LongToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Directed pairs of ranks, each named by one long. It takes room for those that it has, and about a bit for each there could be at most. */
final class PairSet {
    private final RankSet[] rows;

    PairSet(int ranks) {
        rows = new RankSet[ranks];
        Arrays.setAll(rows, rank -> new RankSet(ranks));
    }

    static long pair(int src, int dst) {
        return (long) src << 32 | dst;
    }

    static int src(long pair) {
        return (int) (pair >> 32);
    }

    static int dst(long pair) {
        return (int) pair;
    }

    static long reversed(long pair) {
        return pair(dst(pair), src(pair));
    }

    PairSet copy() {
        PairSet copy = new PairSet(rows.length);
        Arrays.setAll(copy.rows, rank -> rows[rank].copy());
        return copy;
    }

    /** Each pair in the other direction. */
    PairSet mirrored() {
        PairSet mirror = new PairSet(rows.length);
        forEach(pair -> mirror.add(reversed(pair)));
        return mirror;
    }

    void add(int src, int dst) {
        rows[src].add(dst);
    }

    void add(long pair) {
        add(src(pair), dst(pair));
    }

    void remove(long pair) {
        rows[src(pair)].remove(dst(pair));
    }

    void clear(int src) {
        rows[src] = new RankSet(rows.length);
    }

    boolean contains(long pair) {
        return rows[src(pair)].contains(dst(pair));
    }

    /** Those that a rank sends to. Changing them changes this set. */
    RankSet row(int rank) {
        return rows[rank];
    }

    IntStream partners(int rank) {
        return rows[rank].stream();
    }

    /** At most that many pairs, the worst first. */
    List<Long> worst(int count, LongToDoubleFunction badness) {
        Worst worst = new Worst(count);
        forEach(pair -> worst.offer(pair, badness.applyAsDouble(pair)));
        return worst.pairs();
    }

    long size() {
        return Arrays.stream(rows).mapToLong(RankSet::size).sum();
    }

    /** Row by row. The action may change the set. */
    void forEach(LongConsumer action) {
        for (int src = 0; src < rows.length; src++) {
            for (int dst : rows[src].toArray()) {
                action.accept(pair(src, dst));
            }
        }
    }

    LongStream stream() {
        return IntStream.range(0, rows.length)
                .boxed()
                .flatMapToLong(src -> partners(src).mapToLong(dst -> pair(src, dst)));
    }
}
