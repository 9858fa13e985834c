package org.linkgauge.internal.analysis.diagnosis;

import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Criterion;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Quantiles;
import org.linkgauge.internal.result.Retest;
import org.linkgauge.internal.result.Review;

/** Holds every pair of a series to a limit that the user set. A pair that misses it is cleared by its own retest only. */
final class LimitCheck extends PairCheck {
    private static final int ATTEMPTS = 3;

    /** The excess of a pair with too few samples for a p99: a suspect, and the mildest. */
    private static final double UNKNOWN = 1.001;

    final Criterion criterion;
    final double limit;

    private final Quantiles times = new Quantiles();
    private final double limitNs;

    /** The suspects that never missed the limit, and only had too few samples. */
    private final PairSet withoutFigure;

    private double worstNs;

    LimitCheck(Survey survey, Criterion criterion, double limit) {
        super(survey);
        this.criterion = criterion;
        this.limit = limit;
        limitNs = figure(limit);
        withoutFigure = new PairSet(survey.matrix.ranks().size());
    }

    @Override
    double observe(Cell cell) {
        double timeNs = timeNs(cell);
        times.add(timeNs);
        worstNs = timeNs > worstNs ? timeNs : worstNs;
        long pair = PairSet.pair(cell.src(), cell.dst());
        if (Double.isNaN(timeNs) && !suspects.contains(pair)) {
            withoutFigure.add(pair);
        } else if (timeNs > limitNs) {
            withoutFigure.remove(pair);
        }
        return excessOf(cell);
    }

    /** The time of a cell that is held to the limit; NaN if it is not known. */
    double timeNs(Cell cell) {
        return criterion == Criterion.P99 ? cell.p99Ns() : survey.series.typicalNs(cell);
    }

    /** A time in the unit of the limit. The same formula turns the limit into a time. */
    double figure(double timeNs) {
        return criterion == Criterion.BANDWIDTH ? survey.series.bandwidthMbS(timeNs) : timeNs;
    }

    double limitNs() {
        return limitNs;
    }

    double medianNs() {
        return times.at(50);
    }

    Review.Limit summary() {
        boolean any = times.count() > 0;
        return new Review.Limit(
                criterion,
                survey.series.key(),
                limit,
                any ? figure(worstNs) : null,
                any ? figure(medianNs()) : null,
                suspects.size());
    }

    @Override
    double excessOf(Cell cell) {
        return Double.isNaN(timeNs(cell)) ? UNKNOWN : timeNs(cell) / limitNs();
    }

    @Override
    boolean sampleClears(long pair) {
        return false;
    }

    @Override
    boolean blamesWithoutRetest(long pair) {
        return !withoutFigure.contains(pair);
    }

    @Override
    Hearing hear(long pair) {
        return new Hearing() {
            private int misses;
            private int excused;
            private int met;

            @Override
            public long leastNs() {
                return ATTEMPT_NS;
            }

            @Override
            public int leastSamples() {
                return criterion == Criterion.P99 ? Figures.SAMPLES_FOR_P99 : 1;
            }

            @Override
            public Outcome add(Cell attempt, @Nullable Cell control) {
                if (Double.isNaN(timeNs(attempt))) {
                    return Outcome.OPEN;
                }
                // One miss may be chance, if two clean attempts follow.
                if (timeNs(attempt) <= limitNs()) {
                    return misses - excused > 1
                            ? Outcome.UNCLEAR
                            : ++met > misses - excused ? Outcome.CLEARED : Outcome.OPEN;
                }
                excused += attempt.preempted(survey.series.scale()) && attempt.minNs() <= limitNs() ? 1 : 0;
                return ++misses < ATTEMPTS ? Outcome.OPEN : conclude(null);
            }

            @Override
            public Outcome conclude(@Nullable Retest stored) {
                if (misses > 0) {
                    return excused == misses || met > 0 ? Outcome.UNCLEAR : Outcome.SLOW;
                }
                if (stored == null || criterion == Criterion.P99) {
                    return Outcome.NOT_RETESTED;
                }
                return stored.aloneNs() <= limitNs() ? Outcome.CLEARED : Outcome.SLOW;
            }
        };
    }
}
