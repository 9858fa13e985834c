package org.linkgauge.internal.analysis.diagnosis;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

        List<Blame> groups = blames(check.suspects);
        check.suspects.worst(WORST_IN_SAMPLE, check::excess).forEach(this::retest);
        groups.forEach(group -> Arrays.stream(sample(group.pairs())).forEach(this::retest));
        PairSet rest = check.suspects.copy();
        outcomes.keySet().forEach(rest::remove);
        if (check instanceof ClassCheck) {
            groups.stream()
                    .filter(group -> prevailing(group).filter(Outcome::bad).isPresent())
                    .forEach(group -> Arrays.stream(group.pairs()).forEach(rest::remove));
        }
        rest.worst(most, check::excess).forEach(this::retest);

        worstCleared = outcomes.keySet().stream()
                .filter(pair -> outcomes.get(pair) == Outcome.CLEARED)
                .mapToDouble(check::excess)
                .max()
                .orElse(0);

        // A group without any retest goes with the others.
        Outcome overall = prevailing(outcomes.values().stream()).orElse(Outcome.NOT_RETESTED);
        PairSet left = check.suspects.copy();
        for (Blame group : groups) {
            Outcome ofGroup = prevailing(group).orElse(overall == Outcome.CLEARED ? overall : Outcome.NOT_RETESTED);
            Arrays.stream(group.pairs()).forEach(pair -> {
                sort(pair, ofGroup);
                left.remove(pair);
            });
        }
        left.stream().forEach(pair -> sort(pair, overall));
    }

    List<Blame> blames(PairSet pairs) {
        return Explainer.explain(check.survey.matrix, check.survey.measured, pairs, check::excess);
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

    private void sort(long pair, Outcome ofGroup) {
        Outcome own = outcomes.getOrDefault(pair, Outcome.NOT_RETESTED);
        boolean retested = own != Outcome.NOT_RETESTED;
        if ((retested ? own : ofGroup).unsteady()) {
            unsteady.add(pair);
        } else if (retested) {
            (own == Outcome.SLOW ? slow : own == Outcome.CLEARED ? cleared : unverified).add(pair);
        } else if (ofGroup == Outcome.SLOW || (ofGroup == Outcome.NOT_RETESTED && check.blamesWithoutRetest(pair))) {
            slow.add(pair);
        } else {
            (ofGroup == Outcome.CLEARED && check.sampleClears(pair) && check.excess(pair) <= worstCleared
                            ? sampled
                            : unverified)
                    .add(pair);
        }
    }

    private Optional<Outcome> prevailing(Blame group) {
        return prevailing(
                Arrays.stream(group.pairs()).mapToObj(pair -> outcomes.getOrDefault(pair, Outcome.NOT_RETESTED)));
    }

    /** The most frequent outcome of those that were retested; of equally frequent ones, the graver. */
    private static Optional<Outcome> prevailing(Stream<Outcome> all) {
        return all
                .filter(outcome -> outcome != Outcome.NOT_RETESTED)
                .collect(Collectors.groupingBy(outcome -> outcome, Collectors.counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.<Outcome, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey);
    }

    /** The worst of each quarter, so that a truly bad link does not hide among congested ones, and an even spread. */
    private long[] sample(long[] pairs) {
        if (pairs.length <= SAMPLE) {
            return pairs;
        }
        LongStream worst = IntStream.range(0, WORST_IN_SAMPLE)
                .mapToLong(part -> Arrays.stream(pairs, (int) ((long) pairs.length * part / WORST_IN_SAMPLE), (int)
                                ((long) pairs.length * (part + 1) / WORST_IN_SAMPLE))
                        .reduce((a, b) -> check.excess(a) >= check.excess(b) ? a : b)
                        .orElseThrow());
        int spread = SAMPLE - WORST_IN_SAMPLE;
        LongStream even = IntStream.range(0, spread).mapToLong(i -> pairs[(int) ((long) pairs.length * i / spread)]);
        return LongStream.concat(worst, even).distinct().toArray();
    }
}
