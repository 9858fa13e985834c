package org.linkgauge.internal.result;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * The times of whole exchanges (round trips or windows) in one fork.
 *
 * @param iterations the exact count and sum in each JMH iteration
 * @param parts null unless they are of several ranks or pairs
 * @param histogram every sample in nanoseconds: an HdrHistogram, compressed, in Base64
 */
public record Samples(
        List<Iteration> iterations,
        long minNs,
        long maxNs,
        String histogram,
        @Nullable Parts parts) {
    /** The samples of one JMH iteration. */
    public record Iteration(long samples, long totalNs) {}

    public static Samples of(List<Iteration> iterations, long minNs, long maxNs, Histogram histogram) {
        ByteBuffer bytes = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
        int length = histogram.encodeIntoCompressedByteBuffer(bytes);
        String text = Base64.getEncoder().encodeToString(Arrays.copyOf(bytes.array(), length));
        return new Samples(List.copyOf(iterations), minNs, maxNs, text, null);
    }

    /** The least and the greatest mean among the ranks or pairs whose samples are pooled, and each mean unless they are many. */
    public record Parts(double fastestNs, double slowestNs, List<Double> meansNs) {
        private static final int MOST_LISTED = 256;
    }

    /** The samples of ranks or pairs that ran together. The caller says how their means make one. */
    public static Samples pooled(List<Samples> all, double meanNs) {
        long count = all.stream().mapToLong(Samples::count).sum();
        DoubleSummaryStatistics means =
                all.stream().mapToDouble(Samples::meanNs).summaryStatistics();
        Samples sum = of(
                List.of(new Iteration(count, Math.round(count * meanNs))),
                all.stream().mapToLong(Samples::minNs).min().orElseThrow(),
                all.stream().mapToLong(Samples::maxNs).max().orElseThrow(),
                merge(all));
        return new Samples(
                sum.iterations,
                sum.minNs,
                sum.maxNs,
                sum.histogram,
                new Parts(
                        means.getMin(),
                        means.getMax(),
                        all.size() > Parts.MOST_LISTED
                                ? List.of()
                                : all.stream().map(Samples::meanNs).toList()));
    }

    public long count() {
        return iterations.stream().mapToLong(Iteration::samples).sum();
    }

    public long totalNs() {
        return iterations.stream().mapToLong(Iteration::totalNs).sum();
    }

    public double meanNs() {
        return (double) totalNs() / count();
    }

    /** Adds up the histograms of several forks. Percentiles are taken after this, and never averaged. */
    public static Histogram merge(List<Samples> forks) {
        Histogram sum = forks.get(0).decode();
        sum.setAutoResize(true);
        forks.stream().skip(1).forEach(fork -> sum.add(fork.decode()));
        return sum;
    }

    public Histogram decode() {
        try {
            return Histogram.decodeFromCompressedByteBuffer(
                    ByteBuffer.wrap(Base64.getDecoder().decode(histogram)), 0);
        } catch (DataFormatException e) {
            throw new IllegalArgumentException("a damaged histogram", e);
        }
    }
}
