package org.linkgauge.internal.measure.matrix;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Samples;

/** One step: every series on each of its pairs, in both directions. It reaches the journal whole, or not at all. */
final class StepRun {
    private final MatrixPlan plan;
    private final RestartableJob jobs;
    private final MatrixStore store;
    private final int step;
    private final List<List<ConcurrentPairs.Leg>> legs;
    private final Map<Pair, String> dead = new LinkedHashMap<>();

    /** Measures the pairs. One at a time, it stops at the first that is dead, as the job is then of no more use. */
    StepRun(MatrixPlan plan, RestartableJob jobs, MatrixStore store, int step, List<Pair> pairs, boolean describe) {
        this.plan = plan;
        this.jobs = jobs;
        this.store = store;
        this.step = step;
        legs = Stream.<List<ConcurrentPairs.Leg>>generate(ArrayList::new)
                .limit(plan.workloads().size())
                .toList();
        for (List<Pair> together : plan.serial() ? pairs.stream().map(List::of).toList() : List.of(pairs)) {
            if (dead.isEmpty()) {
                measure(together, describe);
            }
        }
    }

    Map<Pair, String> dead() {
        return dead;
    }

    /** Whether the step got as far as this pair. */
    Predicate<Pair> reached() {
        Set<Pair> measured = legs.get(0).stream().map(ConcurrentPairs.Leg::pair).collect(Collectors.toSet());
        return pair -> measured.contains(pair) || dead.containsKey(pair) || dead.containsKey(pair.reversed());
    }

    /** Hands the cells to the journal, and returns the summary of each series that has any. */
    List<Matrix.Step> commit() {
        List<Matrix.Step> summaries = new ArrayList<>();
        for (int index = 0; index < legs.size(); index++) {
            DoubleSummaryStatistics times = new DoubleSummaryStatistics();
            double summedMbS = 0;
            Set<Pair> unmeasured = new HashSet<>();
            dead.keySet().forEach(pair -> unmeasured.addAll(List.of(pair, pair.reversed())));
            for (ConcurrentPairs.Leg leg : legs.get(index)) {
                unmeasured.remove(leg.pair());
                Samples samples = leg.samples();
                if (samples == null) {
                    store.add(without(index, leg.pair(), Cell.State.CORRUPT));
                    store.note(requireNonNull(leg.damage()));
                } else {
                    double meanNs = store.add(index, leg.pair(), step, samples).meanNs();
                    times.accept(meanNs);
                    summedMbS += store.series(index).bandwidthMbS(meanNs) / 2;
                }
            }
            for (Pair pair : unmeasured) {
                store.add(without(index, pair, Cell.State.DEAD));
            }
            if (times.getCount() > 0) {
                summaries.add(new Matrix.Step(
                        step,
                        index,
                        (int) times.getCount(),
                        times.getMin(),
                        times.getAverage(),
                        times.getMax(),
                        plan.serial() ? null : summedMbS));
            }
        }
        return summaries;
    }

    private Cell without(int index, Pair pair, Cell.State state) {
        return Cell.without(index, pair.src(), pair.dst(), step, state);
    }

    private void measure(List<Pair> pairs, boolean describe) {
        ConcurrentPairs round = new ConcurrentPairs(jobs, store.rankTable(), pairs);
        if (plan.settleJit() && !pairs.stream().allMatch(pair -> jobs.warm().containsAll(pair.ranks()))) {
            round.settleJit(plan.workloads());
        }
        for (int index = 0; index < legs.size(); index++) {
            for (boolean reversed : new boolean[] {false, true}) {
                legs.get(index)
                        .addAll(round.measure(
                                plan.workloads().get(index), reversed, plan.warmup(), plan.measured(), describe));
            }
            if (describe) {
                describe(index);
            }
        }
        round.disconnect();
        dead.putAll(round.dead());
    }

    private void describe(int index) {
        legs.get(index).stream()
                .max(Comparator.comparing(leg -> store.rankTable().betweenHosts(leg.pair())))
                .map(ConcurrentPairs.Leg::carrier)
                .ifPresent(carrier -> store.carried(index, carrier));
    }
}
