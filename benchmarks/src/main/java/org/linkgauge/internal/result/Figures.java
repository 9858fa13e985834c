package org.linkgauge.internal.result;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;
import org.jspecify.annotations.Nullable;

/**
 * The figures of one fork, or of all forks of a point. Latency is one-way, and MB is 10^6 bytes. A figure is null if
 * the samples do not support it (an interval needs two forks, p99 needs 100 samples and p99.9 needs 1,000), or if it
 * comes from a tool that does not give it.
 *
 * @param latencyMeanNs the mean of the forks' means
 * @param latencyLowNs the lower end of the mean's 95% confidence interval
 * @param bandwidthMbS summed over the directions
 * @param forwardMbS the part of it that went from source to destination
 * @param reverseMbS the part that came back at the same time, in two-way traffic
 * @param fastestRankNs where each rank or pair has a mean of its own: the least of those
 * @param busMbS of a collective: its bus bandwidth, as nccl-tests defines it
 */
public record Figures(
        @Nullable Long samples,
        @Nullable Double latencyMeanNs,
        @Nullable Double latencyLowNs,
        @Nullable Double latencyHighNs,
        @Nullable Double latencyMinNs,
        @Nullable Double latencyP50Ns,
        @Nullable Double latencyP99Ns,
        @Nullable Double latencyP999Ns,
        @Nullable Double latencyMaxNs,
        @Nullable Double bandwidthMbS,
        @Nullable Double bandwidthLowMbS,
        @Nullable Double bandwidthHighMbS,
        @Nullable Double forwardMbS,
        @Nullable Double reverseMbS,
        @Nullable Double messagesPerS,
        @Nullable Double busMbS,
        @Nullable Double fastestRankNs,
        @Nullable Double slowestRankNs) {

    public static final int SAMPLES_FOR_P99 = 100;

    public static Figures of(long sizeBytes, Scale scale, List<Samples> forks) {
        SummaryStatistics means = new SummaryStatistics();
        forks.forEach(fork -> means.addValue(scale.latencyNs(fork.meanNs())));
        Percentiles percentiles = Percentiles.of(scale, forks);
        Figures all = of(sizeBytes, scale, percentiles.count(), means, percentiles.spread());
        Function<ToDoubleFunction<Samples.Parts>, Double> mean = end -> scale.latencyNs(forks.stream()
                .map(Samples::parts)
                .filter(Objects::nonNull)
                .mapToDouble(end)
                .average()
                .orElse(Double.NaN));
        return all.withRanks(known(mean.apply(Samples.Parts::fastestNs)), known(mean.apply(Samples.Parts::slowestNs)));
    }

    /** Of another tool's fork. */
    public Figures withPercentiles(@Nullable Double p50Ns, @Nullable Double p99Ns) {
        return imported(latencyMeanNs, p50Ns, p99Ns, bandwidthMbS).withRanks(fastestRankNs, slowestRankNs);
    }

    public Figures withRanks(@Nullable Double fastestNs, @Nullable Double slowestNs) {
        return new Figures(
                samples,
                latencyMeanNs,
                latencyLowNs,
                latencyHighNs,
                latencyMinNs,
                latencyP50Ns,
                latencyP99Ns,
                latencyP999Ns,
                latencyMaxNs,
                bandwidthMbS,
                bandwidthLowMbS,
                bandwidthHighMbS,
                forwardMbS,
                reverseMbS,
                messagesPerS,
                busMbS,
                fastestNs,
                slowestNs);
    }

    /** {@code means} has the mean time of each fork. */
    static Figures of(long sizeBytes, Scale scale, long samples, SummaryStatistics means, Percentiles.Spread spread) {
        double mean = means.getMean();
        double bandwidth = scale.bandwidthMbS(sizeBytes, mean);
        return new Figures(
                samples,
                mean,
                bound(mean, means, -1),
                bound(mean, means, 1),
                known(spread.minNs()),
                known(spread.p50Ns()),
                known(spread.p99Ns()),
                known(spread.p999Ns()),
                known(spread.maxNs()),
                bandwidth,
                bound(bandwidth, means, -1),
                bound(bandwidth, means, 1),
                bandwidth / scale.streams(),
                scale.streams() == 2 ? bandwidth / 2 : null,
                scale.messagesPerSecond(mean),
                scale.busFactor() == null ? null : bandwidth * scale.busFactor(),
                null,
                null);
    }

    /** One fork of another tool. */
    public static Figures imported(
            @Nullable Double meanNs, @Nullable Double p50Ns, @Nullable Double p99Ns, @Nullable Double bandwidthMbS) {
        return new Figures(
                null,
                meanNs,
                null,
                null,
                null,
                p50Ns,
                p99Ns,
                null,
                null,
                bandwidthMbS,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null);
    }

    /** Another tool's forks together. Percentiles cannot be merged without the samples, so only one fork keeps them. */
    static Figures together(List<Figures> forks) {
        if (forks.size() == 1) {
            return forks.get(0);
        }
        SummaryStatistics means = new SummaryStatistics();
        SummaryStatistics timesPerMb = new SummaryStatistics();
        for (Figures fork : forks) {
            Optional.ofNullable(fork.latencyMeanNs()).ifPresent(means::addValue);
            Optional.ofNullable(fork.bandwidthMbS()).ifPresent(rate -> timesPerMb.addValue(1 / rate));
        }
        Double mean = known(means.getMean());
        // Empty messages have a bandwidth of 0, and so an endless time per byte.
        Double bandwidth = known(timesPerMb.getN() / timesPerMb.getSum());
        return new Figures(
                null,
                mean,
                bound(mean, means, -1),
                bound(mean, means, 1),
                null,
                null,
                null,
                null,
                null,
                bandwidth,
                bound(bandwidth, timesPerMb, -1),
                bound(bandwidth, timesPerMb, 1),
                null,
                null,
                null,
                null,
                null,
                null);
    }

    /**
     * The lower (-1) or upper (1) end of Student's 95% interval over the forks' times. It is taken on the logarithm, so
     * it stays above zero, and inverts for a rate.
     */
    static @Nullable Double bound(@Nullable Double value, SummaryStatistics times, int side) {
        if (value == null || times.getN() < 2 || !Double.isFinite(times.getMean())) {
            return null;
        }
        double t = new TDistribution(null, times.getN() - 1.0).inverseCumulativeProbability(0.975);
        return value
                * Math.exp(
                        side * t * times.getStandardDeviation() / Math.sqrt((double) times.getN()) / times.getMean());
    }

    private static @Nullable Double known(double value) {
        return Double.isNaN(value) ? null : value;
    }
}
