package org.linkgauge.internal.measure.matrix;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.RankFailure;
import org.linkgauge.internal.job.rank.Command;
import org.linkgauge.internal.job.step.OneFactor;
import org.linkgauge.internal.job.step.PairOrder;
import org.linkgauge.internal.job.step.PairResult;
import org.linkgauge.internal.job.step.StepBarrier;
import org.linkgauge.internal.job.step.StepReport;
import org.linkgauge.internal.job.step.Walk;
import org.linkgauge.internal.job.step.Work;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Matrix;

/**
 * One pass through the steps. The ranks walk through many steps on one order, and stop early when a pair dies. Walks begin
 * short and double, so that the ranks soon learn what each class of link usually takes.
 */
final class Pass {
    /** Every rank gets the partners of all, so a walk whose steps must be listed is kept to so many in all. */
    private static final int MOST_LISTED_PARTNERS = 1 << 17;

    private final Work work;
    private final Steps steps;
    private final boolean serial;
    private final Map<Integer, BitSet> done;
    private final RestartableJob jobs;
    private final Orders orders;
    private final LinkFaults faults;
    private final StepRecorder recorder;
    private final MatrixStore store;

    /** By step, the pairs that were behind a cut when it was planned. */
    private final Map<Integer, List<Pair>> untried = new HashMap<>();

    private int next = 1;
    private int walkLength = 1;

    /** {@code done} has, by rank, the partners toward which all series are stored already. */
    Pass(
            Work work,
            Steps steps,
            boolean serial,
            Map<Integer, BitSet> done,
            RestartableJob jobs,
            Orders orders,
            LinkFaults faults,
            StepRecorder recorder,
            MatrixStore store) {
        this.work = work;
        this.steps = steps;
        this.serial = serial;
        this.done = done;
        this.jobs = jobs;
        this.orders = orders;
        this.faults = faults;
        this.recorder = recorder;
        this.store = store;
    }

    void run(MatrixRun.Listener listener) {
        faults.inPass(work.pass());
        while (next <= steps.steps()) {
            jobs.job();
            untried.clear();
            try {
                if (serial) {
                    oneAtATime(listener);
                } else {
                    walk(listener);
                }
                faults.cuts().takeProbes().forEach(this::probe);
                faults.dropDeadRanks();
            } catch (RankFailure e) {
                jobs.abandon(e);
            }
        }
    }

    private void walk(MatrixRun.Listener listener) {
        List<Walk.Stage> stages = stages();
        if (stages.isEmpty()) {
            endStep(List.of(), listener);
            return;
        }
        Job job = jobs.job();
        Job.Call<Command.Done> walking = orders.walk(work, steps.rule().orElse(null), stages);
        int last = next + stages.size() - 1;
        while (next <= last) {
            StepBarrier.Taken taken = orders.nextStep();
            StepReport report = taken.report();
            endStep(record(report, taken.durationNs()), listener);
            faults.afterStep(report.troubles(), work);
            if (report.endsWalk()) {
                walkLength = 0;
                break;
            }
        }
        walkLength = Math.max(1, Math.min(steps.steps(), 2 * walkLength));
        if (jobs.running()) {
            job.await(walking);
        }
    }

    /** These pairs are no part of the schedule, so all that is kept of them is whether data got through. */
    private void probe(List<Pair> pairs) {
        List<Pair> open = pairs.stream()
                .filter(pair -> store.rankTable().has(pair) && !faults.cuts().cut(pair))
                .toList();
        if (open.isEmpty() || next > steps.steps()) {
            return;
        }
        Job job = jobs.job();
        Job.Call<Command.Done> walking = orders.walk(work, null, List.of(new Walk.Stage(next, 0, partners(open))));
        List<PairResult.Trouble> troubles = orders.nextStep().report().troubles();
        open.stream().filter(store.rankTable()::has).forEach(faults.tallyPaths(troubles));
        faults.afterStep(troubles, work);
        if (jobs.running()) {
            job.await(walking);
        }
    }

    private List<Pair> toTry(int step, List<Pair> pairs) {
        Map<Boolean, List<Pair>> byCut =
                pairs.stream().filter(this::wanted).collect(Collectors.partitioningBy(faults.cuts()::cut));
        untried.put(step, byCut.get(true));
        return requireNonNull(byCut.get(false));
    }

    /** The next steps, up to one that has nothing to measure. */
    private List<Walk.Stage> stages() {
        List<Walk.Stage> stages = new ArrayList<>();
        boolean ruled = steps.rule().isPresent();
        int listed = 0;
        for (int step = next;
                step <= steps.steps() && stages.size() < walkLength && listed < MOST_LISTED_PARTNERS;
                step++) {
            int[] partners = null;
            if (!ruled || !allAreWanted()) {
                List<Pair> alive =
                        steps.step(step).stream().filter(store.rankTable()::has).toList();
                List<Pair> wanted = toTry(step, alive);
                if (wanted.isEmpty()) {
                    break;
                }
                partners = ruled && wanted.size() == alive.size() ? null : partners(wanted);
            }
            listed += partners == null ? 0 : partners.length;
            stages.add(new Walk.Stage(step, steps.index(step), partners));
        }
        return stages;
    }

    private int[] partners(List<Pair> pairs) {
        int[] partners = new int[store.rankTable().size()];
        Arrays.fill(partners, OneFactor.NOBODY);
        for (Pair pair : pairs) {
            partners[pair.src()] = pair.dst();
            partners[pair.dst()] = pair.src();
        }
        return partners;
    }

    /** It stops at a pair that leaves its ranks stuck, and the next job takes the rest of the step. */
    private void oneAtATime(MatrixRun.Listener listener) {
        long startNs = System.nanoTime();
        List<StepReport> reports = new ArrayList<>();
        List<Pair> wanted = toTry(next, steps.step(next));
        for (Pair pair : wanted) {
            PairOrder order = orders.alone(work, pair);
            PairResult result = orders.carryOut(order);
            reports.add(StepReport.of(next, order, result));
            if (result.troubles().stream().anyMatch(trouble -> trouble.kind() == PairResult.Kind.STUCK)) {
                break;
            }
        }
        StepReport report = StepReport.sum(reports);
        List<Matrix.Step> summaries = wanted.isEmpty() ? List.of() : record(report, System.nanoTime() - startNs);
        if (reports.size() == wanted.size()) {
            endStep(summaries, listener);
        } else {
            store.endStep(summaries);
            wanted.subList(0, reports.size()).forEach(this::markDone);
        }
        faults.afterStep(report.troubles(), work);
    }

    private List<Matrix.Step> record(StepReport report, long durationNs) {
        orders.learn(report);
        store.timed(durationNs / 1e9);
        return recorder.record(next, work, report, serial, faults.tally(report.troubles()));
    }

    private void endStep(List<Matrix.Step> summaries, MatrixRun.Listener listener) {
        if (store.rankTable().lost() > 0) {
            leaveOut(steps.step(next).stream().filter(pair -> !store.rankTable().has(pair)), Cell.State.ABSENT);
        }
        leaveOut(untried.getOrDefault(next, List.of()).stream().filter(store.rankTable()::has), Cell.State.UNTRIED);
        store.endStep(summaries);
        listener.stepDone(next++, summaries);
    }

    private void leaveOut(Stream<Pair> pairs, Cell.State why) {
        pairs.flatMap(pair -> Stream.of(pair, pair.reversed()))
                .filter(pair -> !isDone(pair))
                .forEach(pair -> IntStream.range(0, work.workloads().size())
                        .forEach(series -> store.add(series, pair, next, why)));
    }

    /** Whether {@link #wanted} holds for every pair of living ranks and none is cut, so that no step need be looked at. */
    private boolean allAreWanted() {
        return done.isEmpty() && !faults.cuts().anyCut();
    }

    private boolean wanted(Pair pair) {
        return store.rankTable().has(pair) && !(isDone(pair) && isDone(pair.reversed()));
    }

    private boolean isDone(Pair pair) {
        BitSet row = done.get(pair.src());
        return row != null && row.get(pair.dst());
    }

    private void markDone(Pair pair) {
        done.computeIfAbsent(pair.src(), unused -> new BitSet()).set(pair.dst());
        done.computeIfAbsent(pair.dst(), unused -> new BitSet()).set(pair.src());
    }
}
