package org.linkgauge.internal.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.engine.pattern.Patterns;

class FiguresTest {
    private static final Scale ONE_WAY = new Scale(1, 1);

    private static Samples samples(long... timesNs) {
        Histogram histogram = new Histogram(3);
        Arrays.stream(timesNs).forEach(histogram::recordValue);
        var all = Arrays.stream(timesNs).summaryStatistics();
        return Samples.of(
                List.of(new Samples.Iteration(all.getCount(), all.getSum())), all.getMin(), all.getMax(), histogram);
    }

    /** 8 ranks reduce 1 GiB in 10 ms, which nccl-tests would print as 107.37 and 187.90 GB/s. */
    @Test
    void aCollectiveHasAnAlgorithmAndABusBandwidth() {
        Figures figures = Figures.of(1 << 30, Patterns.named("allreduce").scale(1, 8), List.of(samples(10_000_000)));

        assertThat(figures.bandwidthMbS()).isCloseTo(107_374, within(1.0));
        assertThat(figures.busMbS()).isCloseTo(187_905, within(1.0));
    }

    @Test
    void percentilesAreByNearestRankAndOnlyThoseThatTheSamplesSupport() {
        Figures figures = Figures.of(
                8, ONE_WAY, List.of(samples(LongStream.rangeClosed(1, 100).toArray())));

        assertThat(List.of(figures.latencyP50Ns(), figures.latencyP99Ns(), figures.latencyMaxNs()))
                .containsExactly(50.0, 99.0, 100.0);
        assertThat(figures.latencyP999Ns()).isNull();
        assertThat(figures.latencyLowNs()).isNull();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 10})
    void fewSamplesGiveOrderedFiguresAboveZero(int count) {
        Figures figures = Figures.of(
                8,
                ONE_WAY,
                List.of(samples(
                        LongStream.rangeClosed(1, count).map(i -> 1_000_003 * i).toArray())));

        assertThat(List.of(1_000_003.0, figures.latencyMinNs(), figures.latencyP50Ns(), figures.latencyMaxNs()))
                .isSorted();
        assertThat(figures.latencyMaxNs()).isEqualTo(1_000_003.0 * count);
        assertThat(figures.latencyP99Ns()).isNull();
    }

    @Test
    void aMegabyteIsAMillionBytesAndLatencyIsHalfARoundTrip() {
        Figures figures = Figures.of(1 << 20, new Scale(2, 1), List.of(samples(200_000)));

        assertThat(figures.latencyMeanNs()).isEqualTo(100_000);
        assertThat(figures.bandwidthMbS()).isCloseTo(10_485.76, within(1e-6));
    }

    @Test
    void twoWayWindowsOfFourGibibytesKeepEachDirectionAndTheSum() {
        Figures figures = Figures.of(64 << 20, new Scale(64, 2), List.of(samples(1_000_000_000)));

        assertThat(figures.forwardMbS()).isCloseTo(4294.967296, within(1e-6)).isEqualTo(figures.reverseMbS());
        assertThat(figures.bandwidthMbS()).isCloseTo(8589.934592, within(1e-6));
        assertThat(figures.messagesPerS()).isEqualTo(128);
    }

    @Test
    void theIntervalComesFromTheForksHoweverManySamplesEachHas() {
        Figures figures = Figures.of(8, ONE_WAY, List.of(samples(990), samples(1000, 1000, 1000, 1000), samples(1010)));

        // Student's t for 2 degrees of freedom is 4.303, and the standard error is 10 / sqrt(3).
        assertThat(figures.latencyMeanNs()).isEqualTo(1000);
        assertThat(figures.latencyHighNs()).isCloseTo(1000 * Math.exp(0.024841), within(0.01));
        assertThat(figures.latencyLowNs()).isCloseTo(1000 / Math.exp(0.024841), within(0.01));
        assertThat(figures.bandwidthLowMbS()).isCloseTo(8000 / figures.latencyHighNs(), within(1e-9));
    }
}
