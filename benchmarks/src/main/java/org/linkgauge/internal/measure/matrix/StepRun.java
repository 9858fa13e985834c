package org.linkgauge.internal.measure.matrix;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Samples;

/** One step: every series on each of its pairs, in both directions. It is stored whole, or not at all. */
final class StepRun {
    private final MatrixPlan plan;
    private final RestartableJob jobs;
    private final MatrixStore store;
    private final int step;
    private final List<List<ConcurrentPairs.Leg>> legs;
    private final SizeLimits sizeLimits;
    private final List<Pair> reached = new ArrayList<>();
    private final Map<Pair, String> dead = new LinkedHashMap<>();

    /** Measures the pairs. One at a time, it stops at the first that is dead, as the job is then of no more use. */
    StepRun(
            MatrixPlan plan,
            RestartableJob jobs,
            MatrixStore store,
            SizeLimits sizeLimits,
            int step,
            List<Pair> pairs,
            boolean describe) {
        this.sizeLimits = sizeLimits;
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

    /** The pairs that the step got to. */
    List<Pair> reached() {
        return reached;
    }

    /** Stores the cells, and returns the summary of each series that has any. */
    List<Matrix.Step> commit() {
        List<Matrix.Step> summaries = new ArrayList<>();
        for (int index = 0; index < legs.size(); index++) {
            DoubleSummaryStatistics times = new DoubleSummaryStatistics();
            double summedMbS = 0;
            Set<Pair> unmeasured = new LinkedHashSet<>();
            reached.forEach(pair -> unmeasured.addAll(List.of(pair, pair.reversed())));
            for (ConcurrentPairs.Leg leg : legs.get(index)) {
                unmeasured.remove(leg.pair());
                Samples samples = leg.samples();
                if (samples == null) {
                    store.add(index, leg.pair(), step, Cell.State.CORRUPT);
                    store.note(requireNonNull(leg.damage()));
                } else {
                    double meanNs = store.add(index, leg.pair(), step, samples, leg.context())
                            .meanNs();
                    times.accept(meanNs);
                    summedMbS += store.series(index).bandwidthMbS(meanNs) / 2;
                }
            }
            for (Pair pair : unmeasured) {
                store.add(
                        index,
                        pair,
                        step,
                        sizeLimits.allows(pair, plan.workloads().get(index)) ? Cell.State.DEAD : Cell.State.TOO_LARGE);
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

    private void measure(List<Pair> pairs, boolean describe) {
        ConcurrentPairs round = new ConcurrentPairs(jobs, store.rankTable(), pairs);
        if (plan.settleJit() && !pairs.stream().allMatch(pair -> jobs.warm().containsAll(pair.ranks()))) {
            round.settleJit(plan.workloads());
        }
        long passedBytes = -1;
        // The smallest messages go first, so that a link which loses only large ones shows as such.
        for (int index : IntStream.range(0, legs.size())
                .boxed()
                .sorted(Comparator.comparing(at -> plan.workloads().get(at).sizeBytes()))
                .toList()) {
            Workload workload = plan.workloads().get(index);
            List<Pair> able = pairs.stream()
                    .filter(pair -> sizeLimits.allows(pair, workload))
                    .toList();
            Set<Pair> deadBefore = Set.copyOf(round.dead().keySet());
            for (List<Pair> turn :
                    List.of(able, able.stream().map(Pair::reversed).toList())) {
                legs.get(index).addAll(round.measure(workload, turn, plan.warmup(), plan.measured(), describe));
            }
            for (Pair pair : round.dead().keySet()) {
                if (!deadBefore.contains(pair)) {
                    sizeLimits.died(pair, workload, passedBytes);
                }
            }
            passedBytes = workload.sizeBytes();
            if (describe) {
                describe(index);
            }
        }
        round.disconnect();
        dead.putAll(round.dead());
        reached.addAll(pairs);
    }

    private void describe(int index) {
        legs.get(index).stream()
                .max(Comparator.comparing(leg -> store.rankTable().betweenHosts(leg.pair())))
                .map(ConcurrentPairs.Leg::carrier)
                .ifPresent(carrier -> store.carried(index, carrier));
    }
}
