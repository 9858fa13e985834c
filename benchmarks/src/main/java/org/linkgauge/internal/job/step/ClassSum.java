package org.linkgauge.internal.job.step;

import java.util.Arrays;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramIterationValue;
import org.linkgauge.internal.result.Samples;

/**
 * The samples of some pairs of one class and series, in a form that is cheap to add up on the way to the launcher.
 *
 * @param buckets a value and its count for each bucket of the histogram that is not empty, by rising value
 */
@SuppressWarnings("ArrayRecordComponent") // Sums are never compared.
public record ClassSum(int series, int linkClass, long cells, long totalNs, long minNs, long maxNs, long[] buckets) {
    static ClassSum of(int series, int linkClass, Samples samples, Histogram decoded) {
        LongStream.Builder buckets = LongStream.builder();
        for (HistogramIterationValue bucket : decoded.recordedValues()) {
            buckets.add(bucket.getValueIteratedTo()).add(bucket.getCountAtValueIteratedTo());
        }
        return new ClassSum(
                series,
                linkClass,
                1,
                samples.totalNs(),
                samples.minNs(),
                samples.maxNs(),
                buckets.build().toArray());
    }

    ClassSum plus(ClassSum other) {
        long[] theirs = other.buckets;
        long[] sum = new long[buckets.length + theirs.length];
        int length = 0;
        for (int a = 0, b = 0; a < buckets.length || b < theirs.length; length += 2) {
            sum[length] = Math.min(
                    a < buckets.length ? buckets[a] : Long.MAX_VALUE, b < theirs.length ? theirs[b] : Long.MAX_VALUE);
            if (a < buckets.length && buckets[a] == sum[length]) {
                sum[length + 1] += buckets[a + 1];
                a += 2;
            }
            if (b < theirs.length && theirs[b] == sum[length]) {
                sum[length + 1] += theirs[b + 1];
                b += 2;
            }
        }
        return new ClassSum(
                series,
                linkClass,
                cells + other.cells,
                totalNs + other.totalNs,
                Math.min(minNs, other.minNs),
                Math.max(maxNs, other.maxNs),
                Arrays.copyOf(sum, length));
    }

    public long samples() {
        long count = 0;
        for (int at = 1; at < buckets.length; at += 2) {
            count += buckets[at];
        }
        return count;
    }

    public void addTo(Histogram histogram) {
        for (int at = 0; at < buckets.length; at += 2) {
            histogram.recordValueWithCount(buckets[at], buckets[at + 1]);
        }
    }
}
