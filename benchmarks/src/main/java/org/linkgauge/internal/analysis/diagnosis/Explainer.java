package org.linkgauge.internal.analysis.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;

/** Explains bad pairs by as few parts as it can: switches first, then hosts, then ranks, and what is left as links. */
final class Explainer {
    /** Of a part's pairs, this share must be bad. A bad neighbour or a single bad link stays below it. */
    private static final double MOST = 0.75;

    /** Of its ranks, this share must be mostly bad, so that three bad adapters of four do not blame the fourth. */
    private static final double NEARLY_ALL = 0.9;

    private static final int MOST_LONE_PAIRS = 10_000;

    private final Matrix matrix;
    private final PairSet tested;
    private final PairSet bad;
    private final Map<String, BitSet> hosts = new LinkedHashMap<>();
    private final List<Blame> blames = new ArrayList<>();

    /** A part of the cluster, and the ranks that are reached through it. */
    private record Part(Blame.Scope scope, String subject, BitSet ranks, BitSet beyond) {}

    private Explainer(Matrix matrix, PairSet tested, PairSet bad) {
        this.matrix = matrix;
        this.tested = tested.copy();
        this.bad = bad.copy();
        matrix.ranks()
                .forEach(rank -> hosts.computeIfAbsent(rank.host(), unused -> new BitSet())
                        .set(rank.rank()));
    }

    /** Each bad pair is in one blame. Of very many lone pairs, only the worst by {@code badness} are. */
    static List<Blame> explain(Matrix matrix, PairSet tested, PairSet bad, LongToDoubleFunction badness) {
        long count = bad.size();
        if (count > 2 && count >= NEARLY_ALL * tested.size()) {
            List<Integer> all =
                    IntStream.range(0, matrix.ranks().size()).boxed().toList();
            long[] pairs = bad.stream().toArray();
            return List.of(new Blame(Blame.Scope.CLUSTER, "the whole cluster", all, true, true, pairs));
        }
        return count == 0 ? List.of() : new Explainer(matrix, tested, bad).explain(badness);
    }

    private List<Blame> explain(LongToDoubleFunction badness) {
        blame(matrix.switches().stream().flatMap(this::partOf));
        blame(hosts.entrySet().stream()
                .filter(host -> host.getValue().cardinality() > 1)
                .map(host -> new Part(
                        Blame.Scope.HOST, "host " + host.getKey(), host.getValue(), outside(host.getValue()))));
        blame(matrix.ranks().stream()
                .map(rank -> new Part(Blame.Scope.RANK, rank.name(), only(rank.rank()), outside(hostOf(rank.rank())))));
        blame(matrix.ranks().stream()
                .map(rank -> new Part(Blame.Scope.LOCAL_RANK, rank.name(), only(rank.rank()), hostOf(rank.rank()))));
        blameLinks(badness);
        return blames;
    }

    /** If its hosts are bad towards each other too, it is not the uplink: of two it is they, and of more the switch. */
    private Stream<Part> partOf(Matrix.Switch device) {
        BitSet below = new BitSet();
        device.hosts().forEach(host -> below.or(hosts.getOrDefault(host, new BitSet())));
        long innerBad = 0;
        long innerTested = 0;
        for (int rank : below.stream().toArray()) {
            BitSet neighbours = (BitSet) below.clone();
            neighbours.andNot(hostOf(rank));
            innerBad += bad.partners(rank, true, neighbours).cardinality();
            innerTested += tested.partners(rank, true, neighbours).cardinality();
        }
        boolean itself = innerTested > 0 && innerBad >= MOST * innerTested;
        if (device.hosts().size() < (itself ? 3 : 2)) {
            return Stream.empty();
        }
        String subject = (itself ? "switch " : "the uplink of switch ") + device.name();
        return Stream.of(new Part(Blame.Scope.SWITCH, subject, below, outside(itself ? new BitSet() : below)));
    }

    /** The surest go first, and take their pairs with them: those then count neither for nor against another part. */
    private void blame(Stream<Part> parts) {
        List<Map.Entry<Part, Double>> likely = parts.map(
                        part -> Map.entry(part, Math.max(badShare(part, true), badShare(part, false))))
                .filter(scored -> scored.getValue() > 0)
                .sorted(Map.Entry.<Part, Double>comparingByValue()
                        .thenComparing(scored -> scored.getKey().ranks().cardinality())
                        .reversed())
                .toList();
        for (Map.Entry<Part, Double> scored : likely) {
            Part part = scored.getKey();
            boolean sending = badShare(part, true) > 0;
            boolean receiving = badShare(part, false) > 0;
            if (sending || receiving) {
                long[] pairs = LongStream.concat(
                                Arrays.stream(sending ? take(part, true) : new long[0]),
                                Arrays.stream(receiving ? take(part, false) : new long[0]))
                        .toArray();
                List<Integer> ranks = part.ranks().stream().boxed().toList();
                blames.add(new Blame(part.scope(), part.subject(), ranks, sending, receiving, pairs));
            }
        }
    }

    /** The share of a part's pairs that are bad in one direction, or 0 if they do not point to it. */
    private double badShare(Part part, boolean sending) {
        long badPairs = 0;
        long testedPairs = 0;
        int testedRanks = 0;
        BitSet badRanks = new BitSet();
        BitSet partnersSeen = new BitSet();
        for (int rank : part.ranks().stream().toArray()) {
            BitSet beyond = beyond(part, rank);
            BitSet partners = bad.partners(rank, sending, beyond);
            int all = tested.partners(rank, sending, beyond).cardinality();
            badPairs += partners.cardinality();
            testedPairs += all;
            testedRanks += all > 0 ? 1 : 0;
            badRanks.set(rank, 2 * partners.cardinality() > all);
            partnersSeen.or(partners);
        }
        boolean wide = switch (part.scope()) {
            case SWITCH -> spansHosts(badRanks) && spansHosts(partnersSeen);
            case HOST -> badRanks.cardinality() > 1 && spansHosts(partnersSeen);
            default -> partnersSeen.cardinality() > 1;
        };
        return wide && badPairs >= MOST * testedPairs && badRanks.cardinality() >= NEARLY_ALL * testedRanks
                ? (double) badPairs / testedPairs
                : 0;
    }

    private long[] take(Part part, boolean sending) {
        long[] taken = pairsOf(bad, part, sending);
        Arrays.stream(taken).forEach(bad::remove);
        Arrays.stream(pairsOf(tested, part, sending)).forEach(tested::remove);
        return taken;
    }

    private long[] pairsOf(PairSet set, Part part, boolean sending) {
        return part.ranks().stream()
                .boxed()
                .flatMapToLong(rank -> set.partners(rank, sending, beyond(part, rank)).stream()
                        .mapToLong(other -> sending ? PairSet.pair(rank, other) : PairSet.pair(other, rank)))
                .toArray();
    }

    /** Pairs within a host pass no switch. */
    private BitSet beyond(Part part, int rank) {
        if (part.scope() != Blame.Scope.SWITCH) {
            return part.beyond();
        }
        BitSet beyond = (BitSet) part.beyond().clone();
        beyond.andNot(hostOf(rank));
        return beyond;
    }

    /** All that is left between two hosts is one link. Within a host, each two ranks are. */
    private void blameLinks(LongToDoubleFunction badness) {
        bad.worst(MOST_LONE_PAIRS, badness).stream()
                .collect(Collectors.groupingBy(this::ends, LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(pairs -> blames.add(link(pairs)));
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
        BitSet firstSide = names.size() == 2 ? hostOf(ranks.get(0)) : only(ranks.get(0));
        return new Blame(
                Blame.Scope.LINK,
                subject,
                ranks,
                pairs.stream().anyMatch(pair -> firstSide.get(PairSet.src(pair))),
                pairs.stream().anyMatch(pair -> firstSide.get(PairSet.dst(pair))),
                pairs.stream().mapToLong(Long::longValue).toArray());
    }

    private boolean spansHosts(BitSet ranks) {
        return !ranks.isEmpty() && ranks.intersects(outside(hostOf(ranks.nextSetBit(0))));
    }

    private BitSet hostOf(int rank) {
        return requireNonNull(hosts.get(matrix.ranks().get(rank).host()));
    }

    private BitSet outside(BitSet ranks) {
        BitSet others = (BitSet) ranks.clone();
        others.flip(0, matrix.ranks().size());
        return others;
    }

    private static BitSet only(int rank) {
        BitSet ranks = new BitSet();
        ranks.set(rank);
        return ranks;
    }
}
