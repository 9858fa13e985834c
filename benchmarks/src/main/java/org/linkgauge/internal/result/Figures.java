package org.linkgauge.internal.result;

import java.util.List;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;
import org.jspecify.annotations.Nullable;

/**
 * The figures of one fork, or of all forks of a point. Latency is one-way, and MB is 10^6 bytes. What the samples do
 * not support is null: an interval needs two forks, p99 needs 100 samples and p99.9 needs 1,000.
 *
 * @param latencyMeanNs the mean of the forks' means
 * @param latencyLowNs the lower end of the mean's 95% confidence interval
 * @param bandwidthMbS summed over the directions
 * @param forwardMbS the part of it that went from source to destination
 * @param reverseMbS the part that came back at the same time, in two-way traffic
 * @param busMbS of a collective: its bus bandwidth, as nccl-tests defines it
 */
public record Figures(
        long samples,
        double latencyMeanNs,
        @Nullable Double latencyLowNs,
        @Nullable Double latencyHighNs,
        double latencyMinNs,
        double latencyP50Ns,
        @Nullable Double latencyP99Ns,
        @Nullable Double latencyP999Ns,
        double latencyMaxNs,
        double bandwidthMbS,
        @Nullable Double bandwidthLowMbS,
        @Nullable Double bandwidthHighMbS,
        double forwardMbS,
        @Nullable Double reverseMbS,
        double messagesPerS,
        @Nullable Double busMbS) {

    public static Figures of(long sizeBytes, Scale scale, List<Samples> forks) {
        SummaryStatistics means = new SummaryStatistics();
        forks.forEach(fork -> means.addValue(scale.latencyNs(fork.meanNs())));
        double mean = means.getMean();
        double bandwidth = scale.bandwidthMbS(sizeBytes, mean);
        Double margin = forks.size() < 2 ? null : marginFactor(means);
        Percentiles percentiles = Percentiles.of(scale, forks);
        long count = percentiles.count();
        return new Figures(
                count,
                mean,
                margin == null ? null : mean / margin,
                margin == null ? null : mean * margin,
                percentiles.latencyNs(0),
                percentiles.latencyNs(50),
                count < 100 ? null : percentiles.latencyNs(99),
                count < 1000 ? null : percentiles.latencyNs(99.9),
                percentiles.latencyNs(100),
                bandwidth,
                margin == null ? null : bandwidth / margin,
                margin == null ? null : bandwidth * margin,
                bandwidth / scale.streams(),
                scale.streams() == 2 ? bandwidth / 2 : null,
                scale.messagesPerSecond(mean),
                scale.busFactor() == null ? null : bandwidth * scale.busFactor());
    }

    /** Student's interval, taken on the logarithm of the mean: it stays above zero, and inverts for bandwidth. */
    public static double marginFactor(SummaryStatistics means) {
        double t = new TDistribution(null, means.getN() - 1.0).inverseCumulativeProbability(0.975);
        return Math.exp(t * means.getStandardDeviation() / Math.sqrt((double) means.getN()) / means.getMean());
    }
}
