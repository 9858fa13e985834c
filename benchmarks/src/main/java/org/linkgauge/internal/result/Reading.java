package org.linkgauge.internal.result;

import java.util.List;
import java.util.Optional;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;
import org.jspecify.annotations.Nullable;

/**
 * The figures of one fork or of a whole point, as far as its file has them. Names and units are those of {@link
 * Figures}.
 *
 * @param fork counts from 1, and is 0 for a whole point
 * @param preempted whether other work kept a rank of the fork from its CPU
 */
public record Reading(
        int fork,
        @Nullable Double latencyMeanNs,
        @Nullable Double latencyLowNs,
        @Nullable Double latencyHighNs,
        @Nullable Double latencyP50Ns,
        @Nullable Double latencyP99Ns,
        @Nullable Double latencyP999Ns,
        @Nullable Double bandwidthMbS,
        @Nullable Double bandwidthLowMbS,
        @Nullable Double bandwidthHighMbS,
        @Nullable Pace paceBefore,
        @Nullable Pace paceAfter,
        boolean preempted) {

    static Reading of(int fork, Figures figures) {
        return new Reading(
                fork,
                figures.latencyMeanNs(),
                figures.latencyLowNs(),
                figures.latencyHighNs(),
                figures.latencyP50Ns(),
                figures.latencyP99Ns(),
                figures.latencyP999Ns(),
                figures.bandwidthMbS(),
                figures.bandwidthLowMbS(),
                figures.bandwidthHighMbS(),
                null,
                null,
                false);
    }

    /** The same, with how fast the machine was around it, and whether it was busy with other work. */
    public Reading paced(@Nullable Pace before, @Nullable Pace after, boolean busy) {
        return new Reading(
                fork,
                latencyMeanNs,
                latencyLowNs,
                latencyHighNs,
                latencyP50Ns,
                latencyP99Ns,
                latencyP999Ns,
                bandwidthMbS,
                bandwidthLowMbS,
                bandwidthHighMbS,
                before,
                after,
                busy);
    }

    /** One fork of another tool. */
    public static Reading ofFork(
            int fork,
            @Nullable Double meanNs,
            @Nullable Double p50Ns,
            @Nullable Double p99Ns,
            @Nullable Double bandwidthMbS) {
        return new Reading(fork, meanNs, null, null, p50Ns, p99Ns, null, bandwidthMbS, null, null, null, null, false);
    }

    /** Another tool's forks together. Percentiles cannot be merged without the samples, so only one fork keeps them. */
    static Reading together(List<Reading> forks) {
        SummaryStatistics means = new SummaryStatistics();
        SummaryStatistics timesPerMb = new SummaryStatistics();
        for (Reading fork : forks) {
            Optional.ofNullable(fork.latencyMeanNs()).ifPresent(means::addValue);
            Optional.ofNullable(fork.bandwidthMbS()).ifPresent(rate -> timesPerMb.addValue(1 / rate));
        }
        Double mean = means.getN() == 0 ? null : means.getMean();
        // Empty messages have a bandwidth of 0, and so an endless time per byte.
        Double bandwidth = timesPerMb.getN() == 0 ? null : timesPerMb.getN() / timesPerMb.getSum();
        boolean single = forks.size() == 1;
        return new Reading(
                0,
                mean,
                bound(mean, means, -1),
                bound(mean, means, 1),
                single ? forks.get(0).latencyP50Ns() : null,
                single ? forks.get(0).latencyP99Ns() : null,
                null,
                bandwidth,
                bound(bandwidth, timesPerMb, -1),
                bound(bandwidth, timesPerMb, 1),
                null,
                null,
                false);
    }

    private static @Nullable Double bound(@Nullable Double value, SummaryStatistics times, int side) {
        return value == null || times.getN() < 2 || value == 0
                ? null
                : value * Math.pow(Figures.marginFactor(times), side);
    }
}
