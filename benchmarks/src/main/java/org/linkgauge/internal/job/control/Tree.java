package org.linkgauge.internal.job.control;

import java.util.List;
import java.util.stream.IntStream;

/** The tree of a job's ranks. Rank 0 is its root. */
public final class Tree {
    /** Tests make a tree of few ranks deep with this property, in the launcher and in the ranks. */
    private static final int FAN_OUT = Integer.getInteger("linkgauge.fanOut", 16);

    private Tree() {}

    /** Of rank 0, the hub. */
    public static int parent(int rank) {
        return rank == 0 ? Node.HUB : (rank - 1) / FAN_OUT;
    }

    public static List<Integer> children(int rank, int ranks) {
        return IntStream.range(rank * FAN_OUT + 1, Math.min(ranks, (rank + 1) * FAN_OUT + 1))
                .boxed()
                .toList();
    }

    /** The root and its children stay connected to the hub, so that a small job is a star. */
    public static boolean staysWithHub(int rank) {
        return rank <= FAN_OUT;
    }
}
