package org.linkgauge.internal.analysis.diagnosis;

import java.util.BitSet;
import org.linkgauge.internal.result.Leaves;
import org.linkgauge.internal.result.Matrix;

/** The adapters and the pairs of leaf switches that measured pairs crossed. */
final class Crossings {
    private final Matrix matrix;
    private final Leaves leaves;
    private final BitSet adapters = new BitSet();
    private final PairSet leafPairs;

    Crossings(Matrix matrix) {
        this.matrix = matrix;
        leaves = new Leaves(matrix.ranks(), matrix.switches());
        leafPairs = new PairSet(leaves.count());
    }

    void add(int src, int dst) {
        if (!matrix.ranks().get(src).host().equals(matrix.ranks().get(dst).host())) {
            adapters.set(src);
            adapters.set(dst);
        }
        int low = Math.min(leaves.of(src), leaves.of(dst));
        int high = Math.max(leaves.of(src), leaves.of(dst));
        if (low != Leaves.NONE && low != high) {
            leafPairs.add(low, high);
        }
    }

    boolean whole() {
        return adapters.cardinality() == matrix.ranks().size() && leafPairs.size() == allLeafPairs();
    }

    String words() {
        return "they cross " + share(adapters.cardinality(), matrix.ranks().size()) + " adapters"
                + (leaves.count() < 2
                        ? ", and the topology has no second leaf switch of these hosts"
                        : " and "
                                + (allLeafPairs() == 1 && leafPairs.size() == 1
                                        ? "the one pair"
                                        : share(leafPairs.size(), allLeafPairs()) + " pairs")
                                + " of leaf switches, but need not cross every uplink or spine");
    }

    private long allLeafPairs() {
        return leaves.count() * (leaves.count() - 1L) / 2;
    }

    private static String share(long some, long all) {
        return (some == all ? "all " : some + " of ") + all;
    }
}
