package org.linkgauge.internal.measure.matrix;

import java.util.List;

/** The pairs of a pass, step by step. */
public interface Steps {
    int steps();

    /** The pairs of a step, counted from 1. No rank is in two of them. */
    List<Pair> step(int step);
}
