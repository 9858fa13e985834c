package org.linkgauge.internal.compare;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.linkgauge.internal.input.Source;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Series;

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
        return members.stream().allMatch(member -> member.source().kind() == Source.Kind.LINKGAUGE);
    }

    /**
     * The logarithm of the time from one place to each other, as the mean over the matrices; NaN where none measured it.
     * A pair that was faster when retested alone counts with that time, since its neighbours had slowed it.
     */
    double[] row(int src, boolean median) {
        double[] sums = new double[places];
        int[] counts = new int[places];
        for (Member member : members) {
            int rank = member.rankOfPlace()[src];
            for (Cell cell : rank < 0 ? List.<Cell>of() : member.source().row(member.series(), rank)) {
                double ns = median && !Double.isNaN(cell.p50Ns()) ? cell.p50Ns() : cell.meanNs();
                double alone =
                        member.retests().isEmpty() ? ns : member.retests().getOrDefault(List.of(rank, cell.dst()), ns);
                int dst = member.placeOfRank()[cell.dst()];
                sums[dst] += cell.ok() ? Math.log(Math.min(ns, alone)) : BROKEN;
                counts[dst]++;
            }
        }
        Arrays.setAll(sums, dst -> sums[dst] / counts[dst]);
        return sums;
    }
}
