package org.linkgauge.internal.analysis.diagnosis;

import java.util.Optional;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Series;

/**
 * What is usual in one class of one series, and how a measurement is judged against that. Times are one-way.
 *
 * @param linkClass the class whose pairs stand for what is usual
 * @param limitNs the typical time above which a pair is slow
 * @param tolerance the factor on a time that is never a fault, however little the class spreads
 * @param usualRetransmissions for each exchange
 */
record Baseline(
        Series series,
        Tolerances tolerances,
        int linkClass,
        double usualNs,
        double limitNs,
        double tolerance,
        double usualMeanNs,
        double usualP99Ns,
        double usualRetransmissions) {

    /** Every TCP stack, and InfiniBand as it is usually set, waits about this long or longer before it sends again. */
    private static final double LONG_STALL_NS = 100e6;

    /** One rank must have been held up for this share of a stall to explain it. */
    private static final double EXPLAINS_STALL = 0.8;

    /** Time that is lost bit by bit may be either rank's, so half as much explains it. */
    private static final double EXPLAINS_LOSS = EXPLAINS_STALL / 2;

    private static final double RETRANSMISSION_FACTOR = 4;

    /** Nothing that the ranks' own hosts explain is a symptom. */
    Optional<Symptom> symptomOf(Cell cell) {
        boolean slow = series.typicalNs(cell) > limitNs;
        if (stallNs(cell) > 0) {
            return Optional.of(Symptom.STALL);
        }
        // A link that is merely slow overflows its queue, and so has retransmissions too.
        if (slow && !(cell.minNs() <= limitNs)) {
            return Optional.of(Symptom.SLOW);
        }
        if (cell.context().retransmissions() > RETRANSMISSION_FACTOR * usualRetransmissions * cell.samples()) {
            return Optional.of(Symptom.RETRANSMISSIONS);
        }
        if (slow && !explained(cell, cell.meanNs() - usualMeanNs)) {
            return Optional.of(Symptom.SLOW);
        }
        return hasTail(cell) ? Optional.of(Symptom.TAIL) : Optional.empty();
    }

    /**
     * By how much the longest exchange overran, or 0 if that is no stall. Where it is not known what held the ranks up,
     * only a long one counts.
     */
    double stallNs(Cell cell) {
        double ordinaryNs = Math.max(usualNs, cell.minNs()) * series.scale().messagesPerSample();
        double stallNs = cell.maxNs() * series.scale().messagesPerSample() - ordinaryNs;
        double leastNs = Math.max(tolerances.stallNs(), cell.context().known() ? 0 : LONG_STALL_NS);
        return stallNs > Math.max(leastNs, ordinaryNs) && cell.context().excusedNs() < EXPLAINS_STALL * stallNs
                ? stallNs
                : 0;
    }

    /** A pair near the limit of speed is now above it and now below, and this one is not. */
    boolean farTooSlow(Cell cell) {
        return series.typicalNs(cell) > limitNs * tolerance && symptomOf(cell).equals(Optional.of(Symptom.SLOW));
    }

    /** Whether it stalled for so long that chance is an unlikely cause. */
    boolean stalledLong(Cell cell) {
        return stallNs(cell) >= LONG_STALL_NS;
    }

    /** The same at a time when ordinary pairs took that long, as the machines may have become slower for all. */
    Baseline beside(double controlNs) {
        return new Baseline(
                series,
                tolerances,
                linkClass,
                usualNs,
                Math.max(limitNs, tolerance * controlNs),
                tolerance,
                usualMeanNs,
                usualP99Ns,
                usualRetransmissions);
    }

    /** The same for a like class that may be slower by a factor, and no more. */
    Baseline stretched(double factor) {
        return new Baseline(
                series,
                tolerances,
                linkClass,
                usualNs,
                Math.max(limitNs, factor * usualNs),
                factor,
                usualMeanNs,
                usualP99Ns,
                usualRetransmissions);
    }

    private boolean hasTail(Cell cell) {
        if (!series.measuresLatency() || !cell.context().known()) {
            return false;
        }
        double allowed = tolerances.tail() * Math.max(1, cell.p50Ns() / usualNs);
        return (cell.meanNs() > allowed * usualMeanNs && !explained(cell, cell.meanNs() - usualMeanNs))
                || (cell.p99Ns() > allowed * usualP99Ns && !explained(cell, cell.p99Ns() / 100));
    }

    private boolean explained(Cell cell, double lostPerMessageNs) {
        return cell.context().known()
                && cell.context().excusedNs()
                        >= EXPLAINS_LOSS
                                * lostPerMessageNs
                                * cell.samples()
                                * series.scale().messagesPerSample();
    }
}
