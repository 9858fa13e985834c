package org.linkgauge.internal.job.rank;

/** At least this long, and at least this many round trips or windows. */
public record Effort(long leastNs, long leastSamples) {
    public static final Effort NONE = new Effort(0, 0);
}
