package org.linkgauge.internal.analysis.diagnosis;

/** What the retests of a suspect come to. */
enum Outcome {
    /** It takes another attempt to tell. */
    OPEN,
    NOT_RETESTED,
    CLEARED,
    /** It was bad too often to be cleared, and too seldom to be blamed. */
    UNCLEAR,
    /** It is slow alone too, or misses its limit alone too. */
    SLOW,
    /** It stalled or lost packets in every attempt. */
    LOSSY,
    /** It was bad in some attempts, and fine in others. */
    INTERMITTENT;

    boolean unsteady() {
        return this == LOSSY || this == INTERMITTENT;
    }

    boolean bad() {
        return this == SLOW || unsteady();
    }
}
