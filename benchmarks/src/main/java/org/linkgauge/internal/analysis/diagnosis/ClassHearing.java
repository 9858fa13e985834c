package org.linkgauge.internal.analysis.diagnosis;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.math3.distribution.HypergeometricDistribution;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Retest;

/**
 * Tells a bad link from congestion and chance. A slow link is slow alone too, every time. A lossy or intermittent one is
 * bad significantly more often than ordinary pairs are that are measured in turn with it. A suspect is cleared once it
 * has been fine for long enough to meet again what was seen.
 */
final class ClassHearing implements PairCheck.Hearing {
    private static final int ATTEMPTS_FOR_SLOW = 3;
    private static final int ATTEMPTS_FOR_SLOW_IN_NOISE = 5;
    private static final int ATTEMPTS_FOR_LOSSY = 6;
    private static final int ATTEMPTS_FOR_A_CLEAN_ONE = 5;
    private static final int ATTEMPTS_FOR_NOISE = 10;
    private static final int MOST_ATTEMPTS = 200;
    private static final double MOST_NS = 90e9;
    private static final double ERROR_RATE = 0.005;
    private static final double GOLDEN_SECTION = 0.618;

    /** A suspect must be fine for so many times its stall, and so many times the gap between its events. */
    private static final int STALLS_TO_WAIT = 10;

    private static final int GAPS_TO_WAIT = 5;
    private static final double WAIT_AFTER_LOSS_NS = 2e9;
    private static final double WAIT_AFTER_TAIL_NS = 0.25e9;
    private static final double LONGEST_WAIT_NS = 30e9;
    private static final long LONGEST_ATTEMPT_NS = 300_000_000;

    /** So many of the controls that earlier suspects of the class had count for this one too. */
    private static final int POOLED_CONTROLS = 40;

    private final Baseline usual;
    private final Supplier<List<Long>> candidates;
    private final List<Cell> pool;
    private final long attemptNs;
    private final List<Cell> attempts = new ArrayList<>();
    private final List<Cell> controls = new ArrayList<>();
    private final double firstWaitNs;

    /** Whether it has stalled for long, and so seldom that no retest can wait for that. */
    private final boolean tooRare;

    /** What is usual, given how the controls are doing now, once they are too many for one disturbed control to decide. */
    private Baseline baseline;

    /** The short attempts that are left of a suspect which is known to be bad; -1 until it is. */
    private int lastAttempts = -1;

    /** {@code pool} has the controls of all suspects of the class, and gets this one's too. */
    ClassHearing(Baseline usual, ClassCheck.History seen, Supplier<List<Long>> candidates, List<Cell> pool) {
        this.usual = usual;
        baseline = usual;
        this.candidates = candidates;
        this.pool = pool;
        boolean lost = seen.stallNs() > 0 || seen.retransmissions() > 0;
        firstWaitNs = seen.events() == 0
                ? 0
                : Math.max(waitNs(lost, seen.stallNs()), lost ? GAPS_TO_WAIT * seen.elapsedNs() / seen.events() : 0);
        tooRare = seen.longStalls() > 0 && firstWaitNs > LONGEST_WAIT_NS;
        attemptNs = Math.max(PairCheck.ATTEMPT_NS, Math.min(LONGEST_ATTEMPT_NS, (long) firstWaitNs / STALLS_TO_WAIT));
    }

    /** Attempts differ in length, or they could fall in step with a fault that comes at regular times, and always miss it. */
    @Override
    public long leastNs() {
        return lastAttempts >= 0
                ? PairCheck.ATTEMPT_NS
                : (long) (attemptNs * (1 + attempts.size() * GOLDEN_SECTION % 1));
    }

    /** Controls begin with the first bad attempt, and go on until they have had twice the suspect's chances to be bad. */
    @Override
    public Optional<Long> control(Cell attempt) {
        boolean wanted = baseline.symptomOf(attempt).isPresent()
                || (attempts.stream().anyMatch(this::isEvent)
                        && comparableControls().size() < Math.min(POOLED_CONTROLS, 2 * attempts.size()));
        List<Long> pairs = wanted && lastAttempts < 0 ? candidates.get() : List.of();
        return pairs.isEmpty() ? Optional.empty() : Optional.of(pairs.get(pool.size() % pairs.size()));
    }

    @Override
    public Outcome add(Cell attempt, @Nullable Cell control) {
        attempts.add(attempt);
        if (control != null) {
            controls.add(control);
            pool.add(control);
            baseline = controls.size() < ATTEMPTS_FOR_SLOW ? usual : besideControls();
        }
        List<Symptom> symptoms = attempts.stream()
                .flatMap(one -> baseline.symptomOf(one).stream())
                .toList();
        boolean always = symptoms.size() == attempts.size();
        if (lastAttempts >= 0) {
            return !always ? Outcome.INTERMITTENT : --lastAttempts == 0 ? Outcome.LOSSY : Outcome.OPEN;
        }
        boolean neverFast = attempts.stream().allMatch(one -> usual.series().typicalNs(one) > usual.limitNs());
        if (always && neverFast && 2 * Collections.frequency(symptoms, Symptom.SLOW) > attempts.size()) {
            boolean noisy =
                    controls.stream().anyMatch(one -> usual.symptomOf(one).isPresent());
            return attempts.size() < (noisy ? ATTEMPTS_FOR_SLOW_IN_NOISE : ATTEMPTS_FOR_SLOW)
                    ? Outcome.OPEN
                    : slowBeyondDoubt() ? Outcome.SLOW : Outcome.UNCLEAR;
        }
        if (attempts.size() >= ATTEMPTS_FOR_LOSSY && chance() < ERROR_RATE) {
            // Without a control, time that is lost bit by bit may be the machine's.
            if (comparableControls().isEmpty()
                    && !symptoms.contains(Symptom.STALL)
                    && !symptoms.contains(Symptom.RETRANSMISSIONS)) {
                return Outcome.UNCLEAR;
            }
            // Long attempts may each have met an outage. Short ones in quick succession fit between two.
            lastAttempts = ATTEMPTS_FOR_A_CLEAN_ONE;
            return always ? Outcome.OPEN : Outcome.INTERMITTENT;
        }
        boolean spent = attempts.size() >= MOST_ATTEMPTS || elapsedNs(attempts) > MOST_NS;
        boolean noise = attempts.size() >= ATTEMPTS_FOR_NOISE
                && events(attempts) > 0
                && 2 * rate(comparableControls()) >= rate(attempts);
        return spent || noise || (!always && quietLongEnough()) ? doubt() : Outcome.OPEN;
    }

    @Override
    public Outcome conclude(@Nullable Retest stored) {
        if (lastAttempts >= 0) {
            return Outcome.LOSSY;
        }
        if (!attempts.isEmpty()) {
            Baseline beside = besideControls();
            return attempts.stream().allMatch(one -> beside.symptomOf(one).equals(Optional.of(Symptom.SLOW)))
                            && slowBeyondDoubt()
                    ? Outcome.SLOW
                    : Outcome.UNCLEAR;
        }
        if (stored == null) {
            return Outcome.NOT_RETESTED;
        }
        if (stored.aloneNs()
                > usual.beside(Objects.requireNonNullElse(stored.controlNs(), 0.0))
                        .limitNs()) {
            return Outcome.SLOW;
        }
        // Its best time says nothing of its stalls.
        return firstWaitNs > 0 ? Outcome.NOT_RETESTED : Outcome.CLEARED;
    }

    /** Without a control, nothing says whether the CPUs have become slower since the steps. */
    private boolean slowBeyondDoubt() {
        return !controls.isEmpty()
                || !Tolerances.boundByCpu(usual.series())
                || attempts.stream().anyMatch(usual::farTooSlow);
    }

    private Baseline besideControls() {
        return controls.isEmpty() ? usual : usual.beside(Retests.medianNs(usual.series(), controls));
    }

    /** What is not significant is cleared, unless it was too grave for that. */
    private Outcome doubt() {
        long longStalls = attempts.stream().filter(usual::stalledLong).count();
        return tooRare || longStalls >= 2 || (events(attempts) >= ATTEMPTS_FOR_LOSSY && chance() < 10 * ERROR_RATE)
                ? Outcome.UNCLEAR
                : Outcome.CLEARED;
    }

    /** Each event in a retest makes another more likely, and controls now take part of the time, so the wait grows. */
    private boolean quietLongEnough() {
        double waitNs = firstWaitNs;
        int after = 0;
        for (int at = 0; at < attempts.size(); at++) {
            Cell attempt = attempts.get(at);
            if (isEvent(attempt)) {
                after = at + 1;
                waitNs = Math.max(
                        waitNs,
                        waitNs(!baseline.symptomOf(attempt).equals(Optional.of(Symptom.TAIL)), usual.stallNs(attempt)));
            }
        }
        return baseline.symptomOf(attempts.get(attempts.size() - 1)).isEmpty()
                && elapsedNs(attempts.subList(after, attempts.size()))
                        >= Math.min(LONGEST_WAIT_NS, waitNs * (1 + 3 * events(attempts)));
    }

    private static double waitNs(boolean lost, double stallNs) {
        return Math.max(lost ? WAIT_AFTER_LOSS_NS : WAIT_AFTER_TAIL_NS, STALLS_TO_WAIT * stallNs);
    }

    /** Fisher's exact test: how likely so many of all events fall on the suspect, if it is like its controls. */
    private double chance() {
        List<Cell> others = comparableControls();
        int own = events(attempts);
        if (others.isEmpty()) {
            return own >= ATTEMPTS_FOR_LOSSY ? 0 : 1;
        }
        return new HypergeometricDistribution(
                        null, attempts.size() + others.size(), own + events(others), attempts.size())
                .upperCumulativeProbability(own);
    }

    /** A shorter attempt has less chance to be bad, so it is no control for this one. */
    private List<Cell> comparableControls() {
        List<Cell> alike = new ArrayList<>();
        for (int at = pool.size() - 1; at >= 0 && alike.size() < Math.max(POOLED_CONTROLS, controls.size()); at--) {
            if (pool.get(at).elapsedNs(usual.series().scale()) >= 0.75 * attemptNs) {
                alike.add(pool.get(at));
            }
        }
        return alike;
    }

    private boolean isEvent(Cell cell) {
        return baseline.farTooSlow(cell)
                || baseline.symptomOf(cell)
                        .filter(symptom -> symptom != Symptom.SLOW)
                        .isPresent();
    }

    private int events(List<Cell> cells) {
        return (int) cells.stream().filter(this::isEvent).count();
    }

    private double rate(List<Cell> cells) {
        return (double) events(cells) / Math.max(1, cells.size());
    }

    private double elapsedNs(List<Cell> cells) {
        return cells.stream()
                .mapToDouble(cell -> cell.elapsedNs(usual.series().scale()))
                .sum();
    }
}
