package org.linkgauge.internal.measure.matrix;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.job.step.OneFactor;
import org.linkgauge.internal.result.Endpoint;

/**
 * Who meets whom in each step. It pairs groups of ranks, which are hosts or single ranks, by {@link OneFactor},
 * and works out each step when it is asked for.
 */
public final class Pairing implements Steps {
    private final Options options;
    private final List<Endpoint> ranks;
    private final OneFactor rule;
    private final List<Integer> order;

    /**
     * Which pairs, and in what order.
     *
     * @param bisection only pairs between the lower and the upper half
     * @param byHost hosts meet, so ranks of one host never do
     * @param sameRail of those, only ranks with the same place on their hosts
     * @param sample how many steps to take at most, unless more are needed to reach every rank
     * @param stepSeed null to take the steps in order
     * @param rankSeed null to take the ranks in order
     */
    public record Options(
            boolean bisection,
            boolean byHost,
            boolean sameRail,
            int sample,
            @Nullable Long stepSeed,
            @Nullable Long rankSeed) {

        /** The same pairs, with the steps in an order of their own for each pass after the first. */
        Options inPass(int pass) {
            return pass == 1
                    ? this
                    : new Options(
                            bisection,
                            byHost,
                            sameRail,
                            sample,
                            Objects.requireNonNullElse(stepSeed, 0L) + pass,
                            rankSeed);
        }
    }

    public Pairing(List<Endpoint> ranks, Options options) {
        requirePairs(ranks, options);
        this.ranks = ranks;
        this.options = options;
        boolean hosts = options.byHost() || options.sameRail();
        Map<Object, List<Integer>> grouped = new LinkedHashMap<>();
        ranks.forEach(rank -> grouped.computeIfAbsent(hosts ? rank.host() : rank.rank(), unused -> new ArrayList<>())
                .add(rank.rank()));
        rule = OneFactor.of(
                shuffled(new ArrayList<>(grouped.values()), options.rankSeed()),
                options.bisection(),
                options.sameRail());
        order = shuffled(sample(rule.steps()), options.stepSeed());
    }

    /** Refuses options that leave these ranks no pair. */
    public static void requirePairs(List<Endpoint> ranks, Options options) {
        if ((options.byHost() || options.sameRail()) && onOneHost(ranks)) {
            throw new UsageException("all ranks are on " + ranks.get(0).host()
                    + ", so there is no pair between hosts; add hosts, or leave out grouping by host and --pairs");
        }
    }

    @Override
    public int steps() {
        return order.size();
    }

    @Override
    public List<Pair> step(int step) {
        return pairsOf(order.get(step - 1));
    }

    @Override
    public Optional<OneFactor> rule() {
        return Optional.of(rule);
    }

    @Override
    public int index(int step) {
        return order.get(step - 1);
    }

    @Override
    public boolean summed() {
        return options.bisection();
    }

    private List<Pair> pairsOf(int index) {
        List<Pair> pairs = new ArrayList<>();
        rule.forEachPair(index, (src, dst) -> pairs.add(new Pair(src, dst)));
        return pairs;
    }

    /** Steps at even distances, and then any that take a rank through its adapter that those did not. */
    private List<Integer> sample(int all) {
        int count = Math.min(all, options.sample());
        List<Integer> chosen = IntStream.range(0, count)
                .mapToObj(i -> (int) ((long) i * all / count))
                .collect(Collectors.toCollection(ArrayList::new));
        if (count < all) {
            boolean oneHost = onOneHost(ranks);
            BitSet reached = new BitSet();
            chosen.forEach(index -> reach(index, oneHost, reached));
            for (int index = 0; index < all && reached.cardinality() < ranks.size(); index++) {
                if (reach(index, oneHost, reached)) {
                    chosen.add(index);
                }
            }
        }
        return chosen;
    }

    private boolean reach(int index, boolean oneHost, BitSet reached) {
        int before = reached.cardinality();
        pairsOf(index).stream()
                .filter(pair -> oneHost
                        || !ranks.get(pair.src())
                                .host()
                                .equals(ranks.get(pair.dst()).host()))
                .forEach(pair -> pair.ranks().forEach(reached::set));
        return reached.cardinality() > before;
    }

    private static boolean onOneHost(List<Endpoint> ranks) {
        return ranks.stream().map(Endpoint::host).distinct().count() == 1;
    }

    /** The sequence of java.util.Random is the same on every JDK, so a recorded seed repeats a run. */
    private static <T> List<T> shuffled(List<T> items, @Nullable Long seed) {
        if (seed != null) {
            Collections.shuffle(items, new Random(new SplittableRandom(seed).nextLong()));
        }
        return items;
    }
}
