package org.linkgauge.internal.analysis.diagnosis;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * How bad each suspect is. Only the worst of each row are held, so that memory does not grow with the suspects. Where
 * another matters, its row is read again.
 */
final class Excesses {
    private static final int MOST_HELD = 1 << 20;
    private static final int LEAST_PER_ROW = 16;

    private final int perRow;
    private final int[][] destinations;
    private final float[][] held;

    /** By row, what no suspect exceeds that is not held; 0 if all are. */
    private final float[] bounds;

    private final IntConsumer reader;

    /** The row that was read last, whole. */
    private final float[] row;

    private RankSet inRow;
    private int src = -1;

    /** {@code reader} reads a row again, and gives each of its cells to {@link #add}. */
    Excesses(int ranks, IntConsumer reader) {
        this.reader = reader;
        perRow = Math.max(LEAST_PER_ROW, MOST_HELD / Math.max(1, ranks));
        destinations = new int[ranks][];
        held = new float[ranks][];
        bounds = new float[ranks];
        row = new float[ranks];
        inRow = new RankSet(ranks);
    }

    void beginRow(int rank) {
        for (int dst : inRow.toArray()) {
            row[dst] = 0;
        }
        inRow = new RankSet(row.length);
        src = rank;
    }

    /** Returns whether that makes the pair a suspect. */
    boolean add(int dst, double excess) {
        if ((float) excess > 1) {
            row[dst] = Math.max(row[dst], (float) excess);
            inRow.add(dst);
        }
        return (float) excess > 1;
    }

    void endRow() {
        int[] kept = inRow.toArray();
        if (kept.length > perRow) {
            Worst worst = new Worst(perRow);
            for (int dst : kept) {
                worst.offer(dst, row[dst]);
            }
            bounds[src] = (float) worst.floor();
            kept = worst.pairs().stream().mapToInt(Long::intValue).sorted().toArray();
        }
        destinations[src] = kept;
        held[src] = new float[kept.length];
        for (int at = 0; at < kept.length; at++) {
            held[src][at] = row[kept[at]];
        }
    }

    /** That of a pair's worst cell, or 0 if it is no suspect. */
    double of(long pair) {
        double known = ifHeld(pair);
        if (known > 0 || bounds[PairSet.src(pair)] == 0) {
            return known;
        }
        if (src != PairSet.src(pair)) {
            beginRow(PairSet.src(pair));
            reader.accept(src);
        }
        return row[PairSet.dst(pair)];
    }

    /** The same without reading anything: 0 unless it is among the worst of its row. */
    double ifHeld(long pair) {
        int at = Arrays.binarySearch(destinations[PairSet.src(pair)], PairSet.dst(pair));
        return at < 0 ? 0 : held[PairSet.src(pair)][at];
    }

    /** Ask row by row, as it may read the pair's. */
    boolean atMost(long pair, double most) {
        return (bounds[PairSet.src(pair)] <= most ? ifHeld(pair) : of(pair)) <= most;
    }

    /** At most that many of some suspects, the worst first. */
    List<Long> worst(PairSet among, int count) {
        Worst worst = new Worst(count);
        for (int rank = 0; rank < held.length; rank++) {
            for (int at = 0; at < held[rank].length; at++) {
                long pair = PairSet.pair(rank, destinations[rank][at]);
                if (among.contains(pair)) {
                    worst.offer(pair, held[rank][at]);
                }
            }
        }
        for (int rank = 0; rank < held.length; rank++) {
            if (bounds[rank] > Math.max(0, worst.floor())) {
                for (int dst : among.row(rank).toArray()) {
                    long pair = PairSet.pair(rank, dst);
                    if (ifHeld(pair) == 0) {
                        worst.offer(pair, of(pair));
                    }
                }
            }
        }
        return worst.pairs();
    }
}
