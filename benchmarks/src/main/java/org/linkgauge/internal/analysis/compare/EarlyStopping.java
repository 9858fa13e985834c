package org.linkgauge.internal.analysis.compare;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Source;

/**
 * When {@code ab} may make an interim test and stop. Each is a further chance of a false alarm, so they share
 * half of the error rate, and the other half is kept for the end of the budget.
 */
public final class EarlyStopping {
    private static final Set<Integer> ROUNDS = Set.of(4, 6, 9, 13, 20, 30, 45, 70, 100, 150);

    static final double EARLY_RATE = Rules.ERROR_RATE / 2 / ROUNDS.size();
    static final double FINAL_RATE = Rules.ERROR_RATE / 2;

    /**
     * What the last test would probably need, if the ratios and the spread stayed as they are.
     *
     * @param rounds in all; null if a point would need hundreds more
     * @param threshold the least that the rounds within the budget would decide
     */
    public record Forecast(@Nullable Integer rounds, double threshold) {}

    private EarlyStopping() {}

    static boolean at(int round) {
        return ROUNDS.contains(round);
    }

    /** Whether the verdict is clear after a round of one fork on each side. */
    public static boolean mayStop(int round, Source a, Source b, Rules rules) {
        return at(round)
                && new Judge(new Side(List.of(a)), new Side(List.of(b)), rules, true)
                        .at(EARLY_RATE)
                        .settled();
    }

    public static Forecast forecast(int round, int roundsInBudget, Source a, Source b, Rules rules) {
        Judge judge = new Judge(new Side(List.of(a)), new Side(List.of(b)), rules, true);
        Integer rounds = round;
        double threshold = rules.threshold();
        for (Comparison.Row row : judge.at(FINAL_RATE).points()) {
            if (row.verdict() == Verdict.INCONCLUSIVE) {
                Comparison.Needed needed = row.needed();
                rounds = rounds == null || needed == null || needed.moreRuns() > 0
                        ? null
                        : Math.max(rounds, round + needed.moreForks());
                if (needed == null || needed.moreRuns() > 0 || round + needed.moreForks() > roundsInBudget) {
                    threshold = Math.max(
                            threshold,
                            judge.thresholdOfSameness(row.key(), (double) roundsInBudget / round, FINAL_RATE));
                }
            }
        }
        return new Forecast(rounds, threshold);
    }
}
