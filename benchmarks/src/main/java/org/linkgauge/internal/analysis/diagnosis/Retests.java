package org.linkgauge.internal.analysis.diagnosis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.linkgauge.internal.result.Matrix;

/** Tells a bad link from congestion and chance: a bad link is slow alone too, every time, and beside an ordinary pair. */
final class Retests {
    private static final int ATTEMPTS = 3;

    /** A blame with more pairs is judged by that many of them. */
    private static final int WITNESSES = 16;

    private static final int WORST_WITNESSES = 4;

    private final Retester retester;
    private final Map<List<Long>, Matrix.Retest> done = new LinkedHashMap<>();
    private final int mostPerSurvey;

    Retests(Matrix matrix, Retester retester) {
        this.retester = retester;
        mostPerSurvey = Math.max(256, matrix.ranks().size());
        matrix.retests()
                .forEach(retest -> done.put(key(retest.series(), PairSet.pair(retest.src(), retest.dst())), retest));
    }

    List<Matrix.Retest> all() {
        return List.copyOf(done.values());
    }

    Optional<Matrix.Retest> find(Survey survey, long pair) {
        return Optional.ofNullable(done.get(key(survey.index, pair)));
    }

    /** Takes from the survey's slow pairs those that are fine alone, and those that their witnesses speak for. */
    void clear(Survey survey, List<Blame> suspects) {
        int mostDone = done.size() + mostPerSurvey;
        List<Blame> unheardLinks = new ArrayList<>();
        int linksCleared = 0;
        int linksConfirmed = 0;
        for (Blame suspect : suspects) {
            Set<Long> confirmed = new HashSet<>();
            Set<Long> cleared = new HashSet<>();
            for (long pair : witnesses(survey, suspect)) {
                find(survey, pair)
                        .or(() -> done.size() < mostDone ? measure(survey, pair) : Optional.empty())
                        .ifPresent(retest -> (stillSlow(survey, pair, retest) ? confirmed : cleared).add(pair));
            }
            boolean acquitted = cleared.size() > confirmed.size();
            Arrays.stream(suspect.pairs())
                    .filter(pair -> acquitted ? !confirmed.contains(pair) : cleared.contains(pair))
                    .forEach(survey.slow::remove);
            if (suspect.scope() == Blame.Scope.LINK) {
                linksCleared += cleared.size();
                linksConfirmed += confirmed.size();
                if (cleared.isEmpty() && confirmed.isEmpty()) {
                    unheardLinks.add(suspect);
                }
            }
        }
        // The worst were retested first, so where most of them were fine, the milder ones are taken to be.
        if (linksCleared > linksConfirmed) {
            unheardLinks.forEach(link -> Arrays.stream(link.pairs()).forEach(survey.slow::remove));
        }
    }

    private static long[] witnesses(Survey survey, Blame suspect) {
        long[] pairs = suspect.pairs();
        if (pairs.length <= WITNESSES) {
            return pairs;
        }
        // The worst of each quarter, so that a truly bad link does not hide among congested ones.
        LongStream worst = IntStream.range(0, WORST_WITNESSES)
                .mapToLong(part -> Arrays.stream(pairs, (int) ((long) pairs.length * part / WORST_WITNESSES), (int)
                                ((long) pairs.length * (part + 1) / WORST_WITNESSES))
                        .reduce((a, b) -> survey.excess(a) >= survey.excess(b) ? a : b)
                        .orElseThrow());
        int spread = WITNESSES - WORST_WITNESSES;
        LongStream even = IntStream.range(0, spread).mapToLong(i -> pairs[(int) ((long) pairs.length * i / spread)]);
        return LongStream.concat(worst, even).distinct().toArray();
    }

    private static boolean stillSlow(Survey survey, long pair, Matrix.Retest retest) {
        Double controlNs = retest.controlNs();
        return retest.aloneNs() > survey.limitNs(pair)
                && (survey.absolute()
                        || controlNs == null
                        || retest.aloneNs() > controlNs * survey.baseline(pair).tolerance());
    }

    private Optional<Matrix.Retest> measure(Survey survey, long pair) {
        int src = PairSet.src(pair);
        int dst = PairSet.dst(pair);
        Retester.Attempt best = null;
        List<Double> controlsNs = new ArrayList<>();
        for (int round = 0; round < ATTEMPTS; round++) {
            Retester.Attempt attempt = retester.alone(survey.index, src, dst).orElse(null);
            if (attempt == null) {
                break;
            }
            best = best == null || attempt.typicalNs() < best.typicalNs() ? attempt : best;
            if (best.typicalNs() <= survey.limitNs(pair)) {
                break;
            }
            survey.control(pair)
                    .flatMap(control -> retester.alone(survey.index, control.src(), control.dst()))
                    .ifPresent(control -> controlsNs.add(control.typicalNs()));
        }
        if (best == null) {
            return Optional.empty();
        }
        Collections.sort(controlsNs);
        Double controlNs = controlsNs.isEmpty() ? null : controlsNs.get(controlsNs.size() / 2);
        Matrix.Retest retest = new Matrix.Retest(
                survey.index, src, dst, survey.firstNs(pair), best.typicalNs(), controlNs, best.samples());
        done.put(key(survey.index, pair), retest);
        return Optional.of(retest);
    }

    private static List<Long> key(int series, long pair) {
        return List.of((long) series, pair);
    }
}
