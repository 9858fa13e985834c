package org.linkgauge.internal.analysis.diagnosis;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Some of a matrix's ranks: a sorted list while they are few, and a bit for each rank once they are many. */
final class RankSet {
    private static final int[] NONE = {};

    private final int ranks;
    private int[] few = NONE;
    private long @Nullable [] bits;
    private int size;

    RankSet(int ranks) {
        this.ranks = ranks;
    }

    RankSet copy() {
        RankSet copy = new RankSet(ranks);
        copy.few = few.clone();
        copy.bits = bits == null ? null : bits.clone();
        copy.size = size;
        return copy;
    }

    int size() {
        return size;
    }

    boolean contains(int rank) {
        return bits != null ? (bits[rank >> 6] & 1L << rank) != 0 : Arrays.binarySearch(few, 0, size, rank) >= 0;
    }

    void add(int rank) {
        if (bits == null && size > ranks / Long.SIZE) {
            long[] all = new long[ranks / Long.SIZE + 1];
            for (int at = 0; at < size; at++) {
                all[few[at] >> 6] |= 1L << few[at];
            }
            bits = all;
            few = NONE;
        }
        if (bits != null) {
            size += (int) (~bits[rank >> 6] >>> rank & 1);
            bits[rank >> 6] |= 1L << rank;
            return;
        }
        int at = -Arrays.binarySearch(few, 0, size, rank) - 1;
        if (at >= 0) {
            few = size < few.length ? few : Arrays.copyOf(few, 2 * size + 2);
            System.arraycopy(few, at, few, at + 1, size++ - at);
            few[at] = rank;
        }
    }

    void remove(int rank) {
        if (bits != null) {
            size -= (int) (bits[rank >> 6] >>> rank & 1);
            bits[rank >> 6] &= ~(1L << rank);
            return;
        }
        int at = Arrays.binarySearch(few, 0, size, rank);
        if (at >= 0) {
            System.arraycopy(few, at + 1, few, at, --size - at);
        }
    }

    /** How many are in both. */
    int shared(RankSet other) {
        int count = 0;
        if (bits != null && other.bits != null) {
            for (int word = 0; word < bits.length; word++) {
                count += Long.bitCount(bits[word] & other.bits[word]);
            }
        } else if (bits != null || (other.bits == null && other.size < size)) {
            return other.shared(this);
        } else {
            for (int at = 0; at < size; at++) {
                count += other.contains(few[at]) ? 1 : 0;
            }
        }
        return count;
    }

    /** Rising. */
    int[] toArray() {
        if (bits == null) {
            return Arrays.copyOf(few, size);
        }
        int[] all = new int[size];
        int at = 0;
        for (int word = 0; word < bits.length; word++) {
            for (long left = bits[word]; left != 0; left &= left - 1) {
                all[at++] = word * Long.SIZE + Long.numberOfTrailingZeros(left);
            }
        }
        return all;
    }

    IntStream stream() {
        return Arrays.stream(toArray());
    }
}
