package org.linkgauge.internal.job.step;

import org.linkgauge.internal.job.rank.TrialCommands;

/** When the pairs of one turn began and ended, on the job's clock. */
public record Overlap(
        long lastTrafficFromNs,
        long firstFromNs,
        long lastFromNs,
        long firstToNs,
        long lastToNs,
        long firstTrafficToNs,
        long shortestNs) {
    public static Overlap of(TrialCommands.Span span) {
        return new Overlap(
                span.trafficFromNs(),
                span.fromNs(),
                span.fromNs(),
                span.toNs(),
                span.toNs(),
                span.trafficToNs(),
                span.toNs() - span.fromNs());
    }

    public Overlap plus(Overlap other) {
        return new Overlap(
                Math.max(lastTrafficFromNs, other.lastTrafficFromNs),
                Math.min(firstFromNs, other.firstFromNs),
                Math.max(lastFromNs, other.lastFromNs),
                Math.min(firstToNs, other.firstToNs),
                Math.max(lastToNs, other.lastToNs),
                Math.min(firstTrafficToNs, other.firstTrafficToNs),
                Math.min(shortestNs, other.shortestNs));
    }

    /** For how long some pair was measured before all had begun to send, or after one had stopped. */
    public long uncoveredNs() {
        return Math.max(0, lastTrafficFromNs - firstFromNs) + Math.max(0, lastToNs - firstTrafficToNs);
    }

    /** Every pair spent at least this share of its measurement beside the traffic of all others. */
    public double share() {
        return Math.max(0, 1 - (double) uncoveredNs() / Math.max(1, shortestNs));
    }
}
