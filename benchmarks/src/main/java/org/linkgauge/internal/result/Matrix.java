package org.linkgauge.internal.result;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The index of a matrix, as it stands in {@code result.json}. The pairs themselves are in shards beside that file: read
 * them with {@link Shards}.
 *
 * @param ranks in the order of their numbers; each has one shard
 * @param switches those of the topology file, if there was one
 * @param steps what each step of the schedule added up to, in the last pass
 * @param classes the distribution of all samples in each class of link
 * @param retests the pairs that were measured again, alone
 * @param jmhStepSeconds how long each step of the last pass took; the name is that of format 1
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
        @JsonSetter(nulls = Nulls.AS_EMPTY) List<SizeLimit> sizeLimits,
        @Nullable Soak soak,
        List<Double> jmhStepSeconds,
        List<String> notes,
        long records) {
    /** A matrix of which only the ranks and series are known. */
    public static Matrix of(List<Endpoint> ranks, List<Series> series) {
        return new Matrix(
                ranks, series, List.of(), List.of(), List.of(), List.of(), List.of(), null, List.of(), List.of(), 0);
    }

    /** The same with only some of its series. What was summed over pairs is left out. */
    Matrix only(List<Series> kept) {
        List<Retest> theirs = retests.stream()
                .filter(retest -> kept.contains(series.get(retest.series())))
                .map(retest -> retest.inSeries(kept.indexOf(series.get(retest.series()))))
                .toList();
        return new Matrix(
                ranks, kept, switches, List.of(), List.of(), theirs, sizeLimits, soak, List.of(), notes, records);
    }

    public Matrix withSwitches(List<Switch> others) {
        return new Matrix(
                ranks, series, others, steps, classes, retests, sizeLimits, soak, jmhStepSeconds, notes, records);
    }

    public Matrix withRetests(List<Retest> others) {
        return new Matrix(
                ranks, series, switches, steps, classes, others, sizeLimits, soak, jmhStepSeconds, notes, records);
    }

    public Matrix withNotes(List<String> others) {
        return new Matrix(
                ranks, series, switches, steps, classes, retests, sizeLimits, soak, jmhStepSeconds, others, records);
    }

    public Matrix withRecords(long count) {
        return new Matrix(
                ranks, series, switches, steps, classes, retests, sizeLimits, soak, jmhStepSeconds, notes, count);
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
     *     if they ran one after the other, or overlapped too little
     * @param together null if they ran one after the other, and in results that did not record it
     */
    public record Step(
            int step,
            int series,
            int cells,
            double minNs,
            double meanNs,
            double maxNs,
            @Nullable Double summedMbS,
            @Nullable Together together) {
        public Step(
                int step,
                int series,
                int cells,
                double minNs,
                double meanNs,
                double maxNs,
                @Nullable Double summedMbS) {
            this(step, series, cells, minNs, meanNs, maxNs, summedMbS, null);
        }
    }

    /**
     * How far apart the pairs of a step began and ended their measurements, in the worse of its two turns.
     *
     * @param overlap every pair spent at least this share of its measurement beside the traffic of all others
     */
    public record Together(long startSpreadNs, long endSpreadNs, double overlap) {
        /** With less, a sum could be a tenth more than the network carries at once. */
        public static final double LEAST_OVERLAP = 0.9;
    }

    /** The samples of all pairs of one class, such as "same switch". They are of whole exchanges: see {@link Scale}. */
    public record LinkClass(int series, String name, long cells, Samples samples) {}

    /** Between two ranks, messages of one size got through, and those of a larger one did not. */
    public record SizeLimit(int src, int dst, long passingBytes, long failingBytes) {}

    /** How far the repeated passes of {@code --soak} got: those that were finished, and the time of all. */
    public record Soak(int passes, double seconds) {}
}
