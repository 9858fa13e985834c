package org.linkgauge.internal.job.rank;

import java.util.DoubleSummaryStatistics;
import org.linkgauge.internal.result.Samples;

/**
 * Holds JMH's score against the stopwatch. JMH's time is at least that of the samples, and at most that of the whole
 * iteration, with its untimed exchanges, barriers and checks. Its count is that of the stopwatch's calls.
 */
final class ScoreCheck {
    /** For the steps between JMH's clock readings and ours. */
    private static final double SLACK = 0.02;

    private final DoubleSummaryStatistics least = new DoubleSummaryStatistics();
    private final DoubleSummaryStatistics most = new DoubleSummaryStatistics();

    /** Adds an iteration, as it stood when JMH's loop ended. */
    void add(Samples.Iteration timed, int untimedCalls, long elapsedNs) {
        double calls = (double) timed.samples() + untimedCalls;
        least.accept(timed.totalNs() / calls);
        most.accept(elapsedNs / calls);
    }

    /** JMH's score is the mean over the iterations too. */
    boolean explains(double nsPerCall) {
        return nsPerCall >= (1 - SLACK) * least.getAverage() && nsPerCall <= (1 + SLACK) * most.getAverage();
    }
}
