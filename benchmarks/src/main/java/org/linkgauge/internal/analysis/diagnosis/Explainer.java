package org.linkgauge.internal.analysis.diagnosis;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;

/** Explains bad pairs by as few parts as it can: switches first, then hosts, then ranks, and what is left as links. */
final class Explainer {
    /** Of a part's pairs, this share must be bad. A bad neighbour or a single bad link stays below it. */
    private static final double MOST = 0.75;

    /** Of its ranks, this share must be mostly bad, so that three bad adapters of four do not blame the fourth. */
    private static final double NEARLY_ALL = 0.9;

    private static final int MOST_LONE_PAIRS = 10_000;
    private static final int MOST_NAMED = 4;

    private final Matrix matrix;
    private final int ranks;

    /** What no part has taken yet. */
    private final BothWays tested;

    private final BothWays bad;
    private final Map<String, RankSet> hosts = new LinkedHashMap<>();
    private final List<RankSet> hostOf = new ArrayList<>();
    private final Explanation explanation;

    /** Picks at most some number of pairs, the worst first. */
    interface Ranking {
        Ranking ANY = (pairs, count) -> pairs.stream().limit(count).boxed().toList();

        List<Long> worst(PairSet pairs, int count);
    }

    private record BothWays(PairSet sent, PairSet received) {
        RankSet partners(int rank, boolean sending) {
            return (sending ? sent : received).row(rank);
        }

        /** Removes the pairs that pass through a part in one direction, and returns their number. */
        long take(Part part, boolean sending) {
            long count = 0;
            for (int rank : part.ranks().toArray()) {
                for (int other : partners(rank, sending).toArray()) {
                    if (part.reaches(rank, other)) {
                        partners(rank, sending).remove(other);
                        partners(other, !sending).remove(rank);
                        count++;
                    }
                }
            }
            return count;
        }
    }

    private Explainer(Matrix matrix, PairSet tested, PairSet bad) {
        this.matrix = matrix;
        ranks = matrix.ranks().size();
        PairSet mirrored = bad.mirrored();
        explanation = new Explanation(ranks, bad, mirrored);
        this.tested = new BothWays(tested.copy(), tested.mirrored());
        this.bad = new BothWays(bad.copy(), mirrored.copy());
        for (Endpoint rank : matrix.ranks()) {
            hostOf.add(hosts.computeIfAbsent(rank.host(), unused -> new RankSet(ranks)));
            hostOf.get(rank.rank()).add(rank.rank());
        }
    }

    /** Each bad pair is in one blame. Of very many lone pairs, only the worst are. The bad pairs may not change afterwards. */
    static Explanation explain(Matrix matrix, PairSet tested, PairSet bad, Ranking ranking) {
        return explain(matrix, tested, bad, ranking, false);
    }

    /** The same of pairs that carry no data, which may split the cluster where the topology has no switch. */
    static Explanation explainDead(Matrix matrix, PairSet tested, PairSet dead) {
        return explain(matrix, tested, dead, Ranking.ANY, true);
    }

    private static Explanation explain(Matrix matrix, PairSet tested, PairSet bad, Ranking ranking, boolean dead) {
        long count = bad.size();
        if (count > 2 && count >= NEARLY_ALL * tested.size()) {
            return Explanation.ofWholeCluster(matrix.ranks().size(), bad);
        }
        return count == 0 ? new Explanation(0, bad, bad) : new Explainer(matrix, tested, bad).explain(ranking, dead);
    }

    private Explanation explain(Ranking ranking, boolean dead) {
        List<RankSet> islands = dead ? Islands.of(hostOf, tested.sent, bad.sent) : List.of();
        blame(matrix.switches().stream().flatMap(this::partOf));
        blame(islands.stream()
                .map(island -> new Part(
                        Blame.Scope.CLUSTER,
                        "the path between "
                                + Names.some(
                                        island.stream()
                                                .mapToObj(rank ->
                                                        matrix.ranks().get(rank).host())
                                                .distinct()
                                                .toList(),
                                        MOST_NAMED)
                                + " and the other hosts",
                        island,
                        Part.Reach.OUTSIDE_IT,
                        hostOf)));
        blame(hosts.entrySet().stream()
                .filter(host -> host.getValue().size() > 1)
                .map(host -> new Part(
                        Blame.Scope.HOST, "host " + host.getKey(), host.getValue(), Part.Reach.OTHER_HOSTS, hostOf)));
        blame(matrix.ranks().stream()
                .map(rank ->
                        new Part(Blame.Scope.RANK, rank.name(), only(rank.rank()), Part.Reach.OTHER_HOSTS, hostOf)));
        blame(matrix.ranks().stream()
                .map(rank ->
                        new Part(Blame.Scope.LOCAL_RANK, rank.name(), only(rank.rank()), Part.Reach.OWN_HOST, hostOf)));
        blameLinks(ranking);
        return explanation;
    }

    /** If its hosts are bad towards each other too, it is not the uplink: of two it is they, and of more the switch. */
    private Stream<Part> partOf(Matrix.Switch device) {
        RankSet below = new RankSet(ranks);
        device.hosts().stream()
                .map(hosts::get)
                .filter(Objects::nonNull)
                .flatMapToInt(RankSet::stream)
                .forEach(below::add);
        ToLongFunction<BothWays> inner = pairs -> below.stream()
                .mapToLong(rank -> pairs.sent.row(rank).shared(below)
                        - pairs.sent.row(rank).shared(hostOf.get(rank)))
                .sum();
        long innerTested = inner.applyAsLong(tested);
        boolean itself = innerTested > 0 && inner.applyAsLong(bad) >= MOST * innerTested;
        if (device.hosts().size() < (itself ? 3 : 2)) {
            return Stream.empty();
        }
        String subject = (itself ? "switch " : "the uplink of switch ") + device.name();
        return Stream.of(new Part(
                Blame.Scope.SWITCH, subject, below, itself ? Part.Reach.OTHER_HOSTS : Part.Reach.OUTSIDE_IT, hostOf));
    }

    /** The surest go first, and take their pairs with them: those then count neither for nor against another part. */
    private void blame(Stream<Part> parts) {
        List<Map.Entry<Part, Double>> likely = parts.map(
                        part -> Map.entry(part, Math.max(badShare(part, true), badShare(part, false))))
                .filter(scored -> scored.getValue() > 0)
                .sorted(Map.Entry.<Part, Double>comparingByValue()
                        .thenComparing(scored -> scored.getKey().ranks().size())
                        .reversed())
                .toList();
        for (Map.Entry<Part, Double> scored : likely) {
            Part part = scored.getKey();
            boolean sending = badShare(part, true) > 0;
            boolean receiving = badShare(part, false) > 0;
            if (sending || receiving) {
                explanation.add(
                        part,
                        sending,
                        receiving,
                        (sending ? take(part, true) : 0) + (receiving ? take(part, false) : 0));
            }
        }
    }

    /** The share of a part's pairs that are bad in one direction, or 0 if they do not point to it. */
    private double badShare(Part part, boolean sending) {
        long badPairs = 0;
        long testedPairs = 0;
        int testedRanks = 0;
        RankSet badRanks = new RankSet(ranks);
        for (int rank : part.ranks().toArray()) {
            int some = part.reached(rank, bad.partners(rank, sending));
            int all = part.reached(rank, tested.partners(rank, sending));
            badPairs += some;
            testedPairs += all;
            testedRanks += all > 0 ? 1 : 0;
            if (2 * some > all) {
                badRanks.add(rank);
            }
        }
        if (badPairs < 2 || badPairs < MOST * testedPairs || badRanks.size() < NEARLY_ALL * testedRanks) {
            return 0;
        }
        IntStream partners = part.ranks().stream()
                .flatMap(rank -> bad.partners(rank, sending).stream().filter(other -> part.reaches(rank, other)));
        boolean wide = switch (part.scope()) {
            case CLUSTER, SWITCH -> spansHosts(badRanks.stream()) && spansHosts(partners);
            case HOST -> badRanks.size() > 1 && spansHosts(partners);
            default -> true;
        };
        return wide ? (double) badPairs / testedPairs : 0;
    }

    private long take(Part part, boolean sending) {
        tested.take(part, sending);
        return bad.take(part, sending);
    }

    /** All that is left between two hosts is one link. Within a host, each two ranks are. */
    private void blameLinks(Ranking ranking) {
        ranking.worst(bad.sent, MOST_LONE_PAIRS).stream()
                .collect(Collectors.groupingBy(this::ends, LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(pairs -> explanation.addLink(link(pairs)));
    }

    private Set<Object> ends(long pair) {
        Endpoint src = matrix.ranks().get(PairSet.src(pair));
        Endpoint dst = matrix.ranks().get(PairSet.dst(pair));
        return src.host().equals(dst.host()) ? Set.of(src.rank(), dst.rank()) : Set.of(src.host(), dst.host());
    }

    private Blame link(List<Long> pairs) {
        List<Integer> ranks = pairs.stream()
                .flatMap(pair -> Stream.of(PairSet.src(pair), PairSet.dst(pair)))
                .distinct()
                .sorted()
                .toList();
        List<String> names = ranks.stream()
                .map(rank -> matrix.ranks().get(rank).host())
                .distinct()
                .toList();
        String subject = names.size() == 2
                ? "only " + names.get(0) + "–" + names.get(1)
                : "only ranks " + ranks.get(0) + "–" + ranks.get(1) + " within " + names.get(0);
        RankSet firstSide = names.size() == 2 ? hostOf.get(ranks.get(0)) : only(ranks.get(0));
        return new Blame(
                Blame.Scope.LINK,
                subject,
                ranks,
                pairs.stream().anyMatch(pair -> firstSide.contains(PairSet.src(pair))),
                pairs.stream().anyMatch(pair -> firstSide.contains(PairSet.dst(pair))),
                Blame.Members.of(pairs));
    }

    private boolean spansHosts(IntStream some) {
        return some.mapToObj(hostOf::get).distinct().limit(2).count() > 1;
    }

    private RankSet only(int rank) {
        RankSet one = new RankSet(ranks);
        one.add(rank);
        return one;
    }
}
