package org.linkgauge.internal.analysis.diagnosis;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Retest;
import org.linkgauge.internal.result.Series;

/** The retests of a matrix. A hearing is given the attempts that are stored first, and then new ones while it wants more. */
final class Retests {
    private final Retester retester;
    private final Map<List<Long>, Retest> done = new LinkedHashMap<>();

    /** The ranks whose rows may have grown, as a retest that fails is stored like any pair. */
    final BitSet touched = new BitSet();

    Retests(Matrix matrix, Retester retester) {
        this.retester = retester;
        matrix.retests()
                .forEach(retest -> done.put(key(retest.series(), PairSet.pair(retest.src(), retest.dst())), retest));
    }

    List<Retest> all() {
        return List.copyOf(done.values());
    }

    Optional<Retest> find(Survey survey, long pair) {
        return Optional.ofNullable(done.get(key(survey.index, pair)));
    }

    /** Those of some pairs that have a retest. */
    long[] among(Survey survey, Blame.Members pairs) {
        return done.values().stream()
                .filter(retest -> retest.series() == survey.index)
                .mapToLong(retest -> PairSet.pair(retest.src(), retest.dst()))
                .filter(pairs::contains)
                .sorted()
                .toArray();
    }

    Outcome settle(PairCheck check, long pair, PairCheck.Hearing hearing) {
        Optional<Retest> stored = find(check.survey, pair);
        List<Retest.Attempt> attempts = stored.map(Retest::attempts).orElse(List.of());
        for (int next = 0; ; next++) {
            if (next == attempts.size() && !measure(check, pair, hearing)) {
                return hearing.conclude(
                        stored.filter(retest -> retest.attempts().isEmpty()).orElse(null));
            }
            attempts = find(check.survey, pair).orElseThrow().attempts();
            Retest.Timing control = attempts.get(next).control();
            Outcome outcome = hearing.add(attempts.get(next).pair().cell(), control == null ? null : control.cell());
            if (outcome != Outcome.OPEN) {
                return outcome;
            }
        }
    }

    static double medianNs(Series series, List<Cell> cells) {
        return cells.stream().mapToDouble(series::typicalNs).sorted().toArray()[cells.size() / 2];
    }

    /** Adds an attempt to a pair's retest, and returns whether it could. */
    private boolean measure(PairCheck check, long pair, PairCheck.Hearing hearing) {
        Survey survey = check.survey;
        Retester.Measured own = alone(survey, pair, hearing).orElse(null);
        if (own == null) {
            return false;
        }
        Retest earlier = find(survey, pair).orElse(null);
        List<Retest.Attempt> attempts = new ArrayList<>(earlier == null ? List.of() : earlier.attempts());
        attempts.add(new Retest.Attempt(
                Retest.Timing.of(own.cell()),
                hearing.control(own.cell())
                        .flatMap(control -> alone(survey, control, hearing))
                        .map(control -> Retest.Timing.of(control.cell()))
                        .orElse(null)));
        List<Cell> controls = attempts.stream()
                .flatMap(attempt -> Stream.ofNullable(attempt.control()))
                .map(Retest.Timing::cell)
                .toList();
        double aloneNs = survey.series.typicalNs(own.cell());
        Retest better = earlier != null && earlier.aloneNs() <= aloneNs ? earlier : null;
        done.put(
                key(survey.index, pair),
                new Retest(
                        survey.index,
                        PairSet.src(pair),
                        PairSet.dst(pair),
                        earlier != null ? earlier.firstNs() : survey.series.typicalNs(check.worstCell(pair)),
                        better != null ? better.aloneNs() : aloneNs,
                        controls.isEmpty() ? null : medianNs(survey.series, controls),
                        better != null ? better.samples() : own.samples(),
                        List.copyOf(attempts)));
        return true;
    }

    private Optional<Retester.Measured> alone(Survey survey, long pair, PairCheck.Hearing hearing) {
        if (!retester.equals(Retester.NONE)) {
            touched.set(PairSet.src(pair));
            touched.set(PairSet.dst(pair));
        }
        return retester.alone(
                survey.index, PairSet.src(pair), PairSet.dst(pair), hearing.leastNs(), hearing.leastSamples());
    }

    private static List<Long> key(int series, long pair) {
        return List.of((long) series, pair);
    }
}
