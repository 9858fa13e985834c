package org.linkgauge.internal.analysis.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Sorts the suspects of one check by their retests. The very worst and a sample of each host or switch that they point to go
 * first, and then the others, the worst first, up to a bound.
 */
final class Triage {
    private static final int LEAST_RETESTS = 256;
    private static final int SAMPLE = 16;
    private static final int WORST_IN_SAMPLE = 4;

    final PairCheck check;

    /** Those that are slow or miss the limit: by their own retests, or by those of their group. */
    final PairSet slow;

    final PairSet cleared;

    /** Those that were not retested, where the worst of their like were fine alone. */
    final PairSet sampled;

    /** Those that can be neither blamed nor cleared. */
    final PairSet unverified;

    private final Retests retests;
    private final UnsteadyLinks unsteady;
    private final Map<Long, Outcome> outcomes = new LinkedHashMap<>();
    private final int most;
    private final double worstCleared;

    Triage(PairCheck check, Retests retests, UnsteadyLinks unsteady) {
        this.check = check;
        this.retests = retests;
        this.unsteady = unsteady;
        int ranks = check.survey.matrix.ranks().size();
        most = Math.max(LEAST_RETESTS, ranks);
        slow = new PairSet(ranks);
        cleared = new PairSet(ranks);
        sampled = new PairSet(ranks);
        unverified = new PairSet(ranks);

        Explanation groups = explain(check.suspects);
        check.excesses.worst(check.suspects, WORST_IN_SAMPLE).forEach(this::retest);
        groups.blames().stream()
                .takeWhile(group -> outcomes.size() < most)
                .forEach(group -> Arrays.stream(sample(group.pairs())).forEach(this::retest));
        check.excesses.worst(rest(groups), most).forEach(this::retest);
        worstCleared = outcomes.keySet().stream()
                .filter(pair -> outcomes.get(pair) == Outcome.CLEARED)
                .mapToDouble(check::excess)
                .max()
                .orElse(0);

        // A group without any retest goes with the others.
        Outcome overall = prevailing(outcomes.values().stream());
        Outcome[] ofGroups = prevailing(groups);
        PairSet retested = new PairSet(ranks);
        outcomes.keySet().forEach(retested::add);
        check.suspects.forEach(pair -> {
            int group = groups.indexOf(pair);
            sort(
                    pair,
                    retested.contains(pair) ? requireNonNull(outcomes.get(pair)) : Outcome.NOT_RETESTED,
                    group == Explanation.NONE || (ofGroups[group] == Outcome.NOT_RETESTED && overall == Outcome.CLEARED)
                            ? overall
                            : ofGroups[group]);
        });
    }

    Explanation explain(PairSet pairs) {
        return Explainer.explain(check.survey.matrix, check.survey.measured, pairs, check.excesses::worst);
    }

    /** The suspects that still want a retest. */
    private PairSet rest(Explanation groups) {
        PairSet rest = check.suspects.copy();
        outcomes.keySet().forEach(rest::remove);
        Outcome[] ofGroups = prevailing(groups);
        if (check instanceof ClassCheck && Arrays.stream(ofGroups).anyMatch(Outcome::bad)) {
            rest.forEach(pair -> {
                int group = groups.indexOf(pair);
                if (group != Explanation.NONE && ofGroups[group].bad()) {
                    rest.remove(pair);
                }
            });
        }
        return rest;
    }

    private void retest(long pair) {
        if (outcomes.size() >= most || outcomes.containsKey(pair)) {
            return;
        }
        if (check instanceof ClassCheck ofClass) {
            outcomes.put(
                    pair,
                    unsteady.outcomeOf(pair).orElseGet(() -> unsteady.examine(ofClass, pair, ofClass.hear(pair))));
        } else {
            outcomes.put(pair, retests.settle(check, pair, check.hear(pair)));
        }
    }

    private void sort(long pair, Outcome own, Outcome ofGroup) {
        boolean retested = own != Outcome.NOT_RETESTED;
        if ((retested ? own : ofGroup).unsteady()) {
            unsteady.add(pair);
        } else if (retested) {
            (own == Outcome.SLOW ? slow : own == Outcome.CLEARED ? cleared : unverified).add(pair);
        } else if (ofGroup == Outcome.SLOW || (ofGroup == Outcome.NOT_RETESTED && check.blamesWithoutRetest(pair))) {
            slow.add(pair);
        } else {
            (ofGroup == Outcome.CLEARED && check.sampleClears(pair) && check.excesses.atMost(pair, worstCleared)
                            ? sampled
                            : unverified)
                    .add(pair);
        }
    }

    private Outcome[] prevailing(Explanation groups) {
        Map<Integer, List<Long>> retested = outcomes.keySet().stream().collect(Collectors.groupingBy(groups::indexOf));
        return IntStream.range(0, groups.blames().size())
                .mapToObj(group -> prevailing(
                        retested.getOrDefault(group, List.of()).stream().map(outcomes::get)))
                .toArray(Outcome[]::new);
    }

    /** The most frequent outcome of those that were retested; of equally frequent ones, the graver. */
    private static Outcome prevailing(Stream<Outcome> all) {
        return all
                .filter(outcome -> outcome != Outcome.NOT_RETESTED)
                .collect(Collectors.groupingBy(outcome -> outcome, Collectors.counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.<Outcome, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .orElse(Outcome.NOT_RETESTED);
    }

    /** The worst of each quarter, so that a truly bad link does not hide among congested ones, and an even spread. */
    private long[] sample(Blame.Members pairs) {
        if (pairs.size() <= SAMPLE) {
            return pairs.stream().toArray();
        }
        List<Worst> quarters =
                Stream.generate(() -> new Worst(1)).limit(WORST_IN_SAMPLE).toList();
        long[] passed = {0};
        pairs.stream()
                .forEachOrdered(pair -> quarters.get((int) ((++passed[0] * WORST_IN_SAMPLE - 1) / pairs.size()))
                        .offer(pair, check.excesses.ifHeld(pair)));
        return LongStream.concat(
                        quarters.stream().mapToLong(worst -> worst.pairs().get(0)),
                        Arrays.stream(pairs.spread(SAMPLE - WORST_IN_SAMPLE)))
                .distinct()
                .toArray();
    }
}
