package org.linkgauge.internal.measure.sweep;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BiPredicate;
import org.linkgauge.internal.analysis.compare.EarlyStopping;
import org.linkgauge.internal.analysis.compare.Rules;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.result.Source;

/** Measures two sides in rounds of one fork each, in random order, so that drift falls on both alike. */
public final class Alternation {
    /** The fewest that give an interval. */
    private static final int LEAST_ROUNDS = 2;

    /** The first forecast is early, and the second is better. */
    private static final Set<Integer> FORECAST_ROUNDS = Set.of(4, 20);

    private final List<Side> sides;
    private final Rules rules;
    private final Duration budget;
    private final Random random;

    /** {@code jobs} has one job for each transport. {@code forks} measures one by its number, and says whether it did not fail. */
    public record Side(
            List<JobSpec> jobs, BiPredicate<JobSpec, Integer> forks, Recording recording, ResultFolder folder) {
        public Source source() {
            return Source.of(folder.path(), recording.result());
        }
    }

    public Alternation(Side a, Side b, Rules rules, Duration budget, long seed) {
        sides = List.of(a, b);
        this.rules = rules;
        this.budget = budget;
        random = new Random(seed);
    }

    /**
     * Goes on until the verdict is clear, a fork fails, or another round would overrun the budget. Both results are
     * saved after each round. {@code progress} counts the budget's milliseconds.
     */
    public void run(ProgressBar progress) {
        long startNs = System.nanoTime();
        for (int round = 1; ; round++) {
            Duration spent = Duration.ofNanos(System.nanoTime() - startNs);
            if (round > LEAST_ROUNDS && spent.plus(spent.dividedBy(round - 1L)).compareTo(budget) > 0) {
                progress.note("The budget is spent after " + (round - 1) + " rounds.");
                break;
            }
            progress.stage(Math.min(spent.toMillis(), budget.toMillis()), "round " + round);
            if (!measureRound(round)) {
                break;
            }
            sides.forEach(side -> side.folder().save(side.recording().result()));
            if (sides.stream().anyMatch(side -> side.source().sweeps().isEmpty())) {
                break;
            }
            if (EarlyStopping.mayStop(round, sides.get(0).source(), sides.get(1).source(), rules)) {
                progress.note("The verdict is clear after " + round + " rounds.");
                break;
            }
            if (FORECAST_ROUNDS.contains(round)) {
                progress.note(forecast(
                        round, Duration.ofNanos(System.nanoTime() - startNs).dividedBy(round)));
            }
        }
        progress.clear();
        sides.forEach(side -> side.folder().save(side.recording().finish()));
    }

    private String forecast(int round, Duration perRound) {
        int affordable = (int) Math.max(round, Math.min(Integer.MAX_VALUE, budget.dividedBy(perRound)));
        EarlyStopping.Forecast forecast = EarlyStopping.forecast(
                round, affordable, sides.get(0).source(), sides.get(1).source(), rules);
        Integer rounds = forecast.rounds();
        String need = "By the first " + round + " rounds, a verdict needs "
                + (rounds == null
                        ? "hundreds of rounds"
                        : "about " + rounds + " rounds, or --budget "
                                + (perRound.multipliedBy(rounds).toSeconds() + 1) + "s");
        return rounds != null && rounds <= affordable
                ? need + "."
                : need + ". This budget holds " + affordable + ", which can decide --threshold "
                        + (int) Math.ceil(100 * forecast.threshold()) + "%.";
    }

    private boolean measureRound(int round) {
        for (int transport = 0; transport < sides.get(0).jobs().size(); transport++) {
            List<Side> order = new ArrayList<>(sides);
            Collections.shuffle(order, random);
            for (Side side : order) {
                if (!side.forks().test(side.jobs().get(transport), round)) {
                    return false;
                }
            }
        }
        return true;
    }
}
