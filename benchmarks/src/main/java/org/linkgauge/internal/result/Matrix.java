package org.linkgauge.internal.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The index of a matrix, as it stands in {@code result.json}. The pairs themselves are in shards beside that file: read
 * them with {@link Shards}.
 *
 * @param ranks in the order of their numbers; each has one shard
 * @param switches those of the topology file, if there was one
 * @param steps what each step of the schedule added up to
 * @param classes the distribution of all samples in each class of link
 * @param retests the pairs that were measured again, alone
 * @param jmhStepSeconds how long each step took, as JMH timed it on rank 0
 * @param notes what is worth knowing and is no finding, such as congestion
 * @param records how many the shards held when this was stored, so that a loss shows
 */
public record Matrix(
        List<Endpoint> ranks,
        List<Series> series,
        List<Switch> switches,
        List<Step> steps,
        List<LinkClass> classes,
        List<Retest> retests,
        List<Double> jmhStepSeconds,
        List<String> notes,
        long records) {
    /** A matrix of which only the ranks and series are known. */
    public static Matrix of(List<Endpoint> ranks, List<Series> series) {
        return new Matrix(ranks, series, List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), 0);
    }

    public Matrix withSwitches(List<Switch> others) {
        return new Matrix(ranks, series, others, steps, classes, retests, jmhStepSeconds, notes, records);
    }

    public Matrix withRetests(List<Retest> others) {
        return new Matrix(ranks, series, switches, steps, classes, others, jmhStepSeconds, notes, records);
    }

    public Matrix withNotes(List<String> others) {
        return new Matrix(ranks, series, switches, steps, classes, retests, jmhStepSeconds, others, records);
    }

    public Matrix withRecords(long count) {
        return new Matrix(ranks, series, switches, steps, classes, retests, jmhStepSeconds, notes, count);
    }

    /**
     * A switch.
     *
     * @param level 0 if hosts are plugged into it, 1 if such switches are, and so on
     * @param hosts those of this matrix that are below it
     */
    public record Switch(String name, int level, List<String> hosts) {}

    /**
     * One step in one series.
     *
     * @param step from 1
     * @param cells how many directed pairs it measured
     * @param summedMbS the sum of the bandwidths of the pairs that ran at once, as the mean of the two turns; null
     *     if they ran one after the other
     */
    public record Step(
            int step,
            int series,
            int cells,
            double minNs,
            double meanNs,
            double maxNs,
            @Nullable Double summedMbS) {}

    /** The samples of all pairs of one class, such as "same switch". They are of whole exchanges: see {@link Scale}. */
    public record LinkClass(int series, String name, long cells, Samples samples) {}

    /**
     * A pair that was measured again with nothing else running. Times are those of {@link Series#typicalNs}.
     *
     * @param aloneNs its best attempt
     * @param controlNs an ordinary pair of its class, measured alone in turn with it
     */
    public record Retest(
            int series,
            int src,
            int dst,
            double firstNs,
            double aloneNs,
            @Nullable Double controlNs,
            @Nullable Samples samples) {}
}
