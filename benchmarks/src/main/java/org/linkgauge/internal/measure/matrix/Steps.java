package org.linkgauge.internal.measure.matrix;

import java.util.List;
import java.util.Optional;
import org.linkgauge.internal.job.step.OneFactor;

/** The pairs of a pass, step by step. */
public interface Steps {
    int steps();

    /** The pairs of a step, counted from 1. No rank is in two of them. */
    List<Pair> step(int step);

    /** The rule by which each rank can work out its partners by itself, if there is one. */
    default Optional<OneFactor> rule() {
        return Optional.empty();
    }

    /** A step's index in that rule. */
    default int index(int step) {
        return step - 1;
    }

    /** Whether the rates of a step's pairs are to be summed. */
    default boolean summed() {
        return false;
    }
}
