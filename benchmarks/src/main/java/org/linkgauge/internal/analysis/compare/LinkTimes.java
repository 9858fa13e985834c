package org.linkgauge.internal.analysis.compare;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.Source;

/**
 * One series of the matrices on one side, a row at a time. Ranks are matched by host and place on the host, so that the
 * order of the hosts does not matter.
 */
final class LinkTimes {
    /** Stands for a link that carried nothing or wrong data, or of which a rank was lost. */
    static final double BROKEN = Double.POSITIVE_INFINITY;

    private final List<Member> members = new ArrayList<>();
    private final int places;

    /** {@code retests} are by source and destination. */
    @SuppressWarnings("ArrayRecordComponent") // It is private, and never compared.
    private record Member(
            Source source, int series, int[] placeOfRank, int[] rankOfPlace, Map<List<Integer>, Double> retests) {}

    /** {@code places} numbers the ranks of both sides, by {@link #name}. */
    LinkTimes(List<Source> sources, Predicate<Series> wanted, Map<String, Integer> places) {
        this.places = places.size();
        for (Source source : sources) {
            source.matrix()
                    .ifPresent(matrix -> IntStream.range(0, matrix.series().size())
                            .filter(index -> wanted.test(matrix.series().get(index)))
                            .findFirst()
                            .ifPresent(index -> members.add(member(source, matrix, index, places))));
        }
    }

    static String name(Endpoint rank) {
        return rank.host() + "/" + rank.localRank();
    }

    private static Member member(Source source, Matrix matrix, int series, Map<String, Integer> places) {
        int[] placeOfRank = matrix.ranks().stream()
                .mapToInt(rank -> requireNonNull(places.get(name(rank))))
                .toArray();
        int[] rankOfPlace = new int[places.size()];
        Arrays.fill(rankOfPlace, -1);
        IntStream.range(0, placeOfRank.length).forEach(rank -> rankOfPlace[placeOfRank[rank]] = rank);
        Map<List<Integer>, Double> retests = new HashMap<>();
        matrix.retests().stream()
                .filter(retest -> retest.series() == series)
                .forEach(retest -> retests.put(List.of(retest.src(), retest.dst()), retest.aloneNs()));
        return new Member(source, series, placeOfRank, rankOfPlace, retests);
    }

    boolean hasMedians() {
        return members.stream().allMatch(member -> member.source().ours());
    }

    /**
     * The logarithm of a link's time, as the mean over the matrices; NaN if none measured it.
     *
     * @param best the same, with its retest alone wherever that was faster
     */
    record Time(double inStep, double best, boolean retested) {
        /**
         * What stands against the other side's time. A pair is faster alone than among others, so a retest that only this
         * side has can explain a difference away, but makes none.
         */
        double against(Time other) {
            if (!retested || other.retested() || !Double.isFinite(other.inStep())) {
                return best;
            }
            return Math.max(best, Math.min(inStep, other.inStep()));
        }
    }

    /** The times from one place to each other. */
    List<Time> row(int src, boolean median) {
        double[] sums = new double[places];
        double[] bestSums = new double[places];
        int[] counts = new int[places];
        BitSet retested = new BitSet();
        for (Member member : members) {
            int rank = member.rankOfPlace()[src];
            for (Cell cell :
                    rank < 0 ? List.<Cell>of() : member.source().pairs().row(member.series(), rank)) {
                double ns = median && !Double.isNaN(cell.p50Ns()) ? cell.p50Ns() : cell.meanNs();
                Double alone =
                        member.retests().isEmpty() ? null : member.retests().get(List.of(rank, cell.dst()));
                int dst = member.placeOfRank()[cell.dst()];
                double log = cell.ok() ? Math.log(ns) : BROKEN;
                sums[dst] += log;
                bestSums[dst] += alone != null && cell.ok() ? Math.min(log, Math.log(alone)) : log;
                counts[dst]++;
                if (alone != null) {
                    retested.set(dst);
                }
            }
        }
        return IntStream.range(0, places)
                .mapToObj(dst -> new Time(sums[dst] / counts[dst], bestSums[dst] / counts[dst], retested.get(dst)))
                .toList();
    }
}
