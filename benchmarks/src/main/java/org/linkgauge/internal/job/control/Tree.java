package org.linkgauge.internal.job.control;

import java.util.List;
import java.util.stream.IntStream;

/** The tree of a job's ranks. Rank 0 is its root. */
public record Tree(int fanOut) {
    /** Tests make a tree of few ranks deep with this property of the launcher. */
    public static final Tree USUAL = new Tree(Integer.getInteger("linkgauge.fanOut", 8));

    /** Of rank 0, the hub. */
    public int parent(int rank) {
        return rank == 0 ? Node.HUB : (rank - 1) / fanOut;
    }

    public List<Integer> children(int rank, int ranks) {
        return IntStream.range(rank * fanOut + 1, Math.min(ranks, (rank + 1) * fanOut + 1))
                .boxed()
                .toList();
    }

    /** The root and its children stay connected to the hub, so that a small job is a star. */
    public boolean staysWithHub(int rank) {
        return rank <= fanOut;
    }

    /** Parents hear and tell their children one by one, so this many turns lie between the root and the last rank. */
    public int childrenOnLongestPath(int ranks) {
        int children = 0;
        for (int parent = 0; parent * fanOut + 1 < ranks; parent = parent * fanOut + 1) {
            children += children(parent, ranks).size();
        }
        return children;
    }
}
