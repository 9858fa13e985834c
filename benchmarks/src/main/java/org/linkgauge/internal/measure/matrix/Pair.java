package org.linkgauge.internal.measure.matrix;

import java.util.List;

/** Two ranks, by their numbers in the matrix. The first starts the exchanges. */
public record Pair(int src, int dst) {
    Pair reversed() {
        return new Pair(dst, src);
    }

    List<Integer> ranks() {
        return List.of(src, dst);
    }
}
