package org.linkgauge.internal.analysis.diagnosis;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.LongToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Directed pairs, at two bits for each possible one. A single pair travels as one long. */
final class PairSet {
    private final BitSet[] rows;
    private final BitSet[] columns;

    PairSet(int ranks) {
        rows = Stream.generate(BitSet::new).limit(ranks).toArray(BitSet[]::new);
        columns = Stream.generate(BitSet::new).limit(ranks).toArray(BitSet[]::new);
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

    PairSet copy() {
        PairSet copy = new PairSet(rows.length);
        for (int rank = 0; rank < rows.length; rank++) {
            copy.rows[rank].or(rows[rank]);
            copy.columns[rank].or(columns[rank]);
        }
        return copy;
    }

    void add(int src, int dst) {
        rows[src].set(dst);
        columns[dst].set(src);
    }

    static long reversed(long pair) {
        return pair(dst(pair), src(pair));
    }

    void add(long pair) {
        add(src(pair), dst(pair));
    }

    boolean contains(long pair) {
        return rows[src(pair)].get(dst(pair));
    }

    /** Those that a rank sends to. */
    IntStream partners(int rank) {
        return rows[rank].stream();
    }

    /** At most that many pairs, the worst first. */
    List<Long> worst(int count, LongToDoubleFunction badness) {
        Comparator<Long> byBadness = Comparator.comparingDouble(badness::applyAsDouble);
        PriorityQueue<Long> worst = new PriorityQueue<>(byBadness);
        stream().forEach(pair -> {
            worst.add(pair);
            if (worst.size() > count) {
                worst.remove();
            }
        });
        return worst.stream()
                .sorted(byBadness.reversed().thenComparing(Comparator.naturalOrder()))
                .toList();
    }

    void remove(long pair) {
        rows[src(pair)].clear(dst(pair));
        columns[dst(pair)].clear(src(pair));
    }

    /** Those of some ranks that a rank sends to, or else receives from. */
    BitSet partners(int rank, boolean sending, BitSet among) {
        BitSet partners = (BitSet) (sending ? rows : columns)[rank].clone();
        partners.and(among);
        return partners;
    }

    long size() {
        return Arrays.stream(rows).mapToLong(BitSet::cardinality).sum();
    }

    LongStream stream() {
        return IntStream.range(0, rows.length)
                .boxed()
                .flatMapToLong(src -> rows[src].stream().mapToLong(dst -> pair(src, dst)));
    }
}
