package org.linkgauge.internal.analysis.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The blames for some bad pairs. No blame lists many pairs: a pair belongs to the first part that claims it. */
final class Explanation {
    static final int NONE = -1;

    private final PairSet bad;
    private final PairSet mirrored;
    private final List<Blame> blames = new ArrayList<>();

    /** By rank, the claims of the parts that it is in, earliest first. */
    private final Claim[][] claims;

    private final PairSet lone;
    private final Map<Long, Integer> links = new TreeMap<>();
    private boolean whole;

    private record Claim(int index, Part part, boolean sending, boolean receiving) {}

    /** Neither set may change afterwards. */
    Explanation(int ranks, PairSet bad, PairSet mirrored) {
        this.bad = bad;
        this.mirrored = mirrored;
        claims = new Claim[ranks][0];
        lone = new PairSet(ranks);
    }

    static Explanation ofWholeCluster(int ranks, PairSet bad) {
        Explanation all = new Explanation(ranks, bad, new PairSet(0));
        all.whole = true;
        all.blames.add(new Blame(
                Blame.Scope.CLUSTER,
                "the whole cluster",
                IntStream.range(0, ranks).boxed().toList(),
                true,
                true,
                new Blame.Members(bad.size(), bad::contains, bad::stream)));
        return all;
    }

    List<Blame> blames() {
        return blames;
    }

    /** The place among the blames of the one that has a bad pair, or {@link #NONE}. */
    int indexOf(long pair) {
        if (whole) {
            return 0;
        }
        int first = Math.min(
                claimed(PairSet.src(pair), PairSet.dst(pair), true),
                claimed(PairSet.dst(pair), PairSet.src(pair), false));
        return first < Integer.MAX_VALUE ? first : lone.contains(pair) ? requireNonNull(links.get(pair)) : NONE;
    }

    /** Adds a part, which has that many of the pairs that were left. */
    void add(Part part, boolean sending, boolean receiving, long count) {
        int index = blames.size();
        Claim claim = new Claim(index, part, sending, receiving);
        part.ranks().stream().forEach(rank -> {
            claims[rank] = Arrays.copyOf(claims[rank], claims[rank].length + 1);
            claims[rank][claims[rank].length - 1] = claim;
        });
        List<Integer> ranks = part.ranks().stream().boxed().toList();
        Supplier<LongStream> pairs = () -> LongStream.concat(
                ranks.stream()
                        .flatMapToLong(rank -> bad.partners(rank)
                                .filter(dst -> claimed(rank, dst, true) == index && claimed(dst, rank, false) >= index)
                                .mapToLong(dst -> PairSet.pair(rank, dst))),
                ranks.stream()
                        .flatMapToLong(rank -> mirrored.partners(rank)
                                .filter(src -> claimed(rank, src, false) == index && claimed(src, rank, true) > index)
                                .mapToLong(src -> PairSet.pair(src, rank))));
        blames.add(new Blame(
                part.scope(),
                part.subject(),
                ranks,
                sending,
                receiving,
                new Blame.Members(count, pair -> bad.contains(pair) && indexOf(pair) == index, pairs)));
    }

    void addLink(Blame link) {
        link.pairs().stream().forEach(pair -> {
            lone.add(pair);
            links.put(pair, blames.size());
        });
        blames.add(link);
    }

    private int claimed(int rank, int other, boolean sending) {
        for (Claim claim : claims[rank]) {
            if ((sending ? claim.sending : claim.receiving) && claim.part.reaches(rank, other)) {
                return claim.index;
            }
        }
        return Integer.MAX_VALUE;
    }
}
