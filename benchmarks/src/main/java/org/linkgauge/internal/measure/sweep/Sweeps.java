package org.linkgauge.internal.measure.sweep;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.format.text.ProfilerSections;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.format.text.SweepTable;
import org.linkgauge.internal.job.ConcurrentTrials;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.Pacer;
import org.linkgauge.internal.job.PairTrial;
import org.linkgauge.internal.job.Warmup;
import org.linkgauge.internal.job.rank.Schedule;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.measure.cliff.CliffSearch;
import org.linkgauge.internal.measure.record.JobFrame;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.result.Pace;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.transport.Transport;

/** Measures a plan between ranks 0 and 1, in a group, or on several pairs. Each fork is a new job, which takes all points of one transport. */
public final class Sweeps {
    private static final List<Integer> PAIR = List.of(0, 1);

    private final Plan plan;
    private final Recording recording;
    private final ProgressBar progress;
    private final JobFrame frame;
    private final Set<String> shown = new HashSet<>();

    public Sweeps(Plan plan, JobFrame frame, ProgressBar progress) {
        this.plan = plan;
        recording = frame.recording();
        this.progress = progress;
        this.frame = frame;
    }

    /** The points that a plan has on some transports, none measured yet. */
    public static List<Point> planned(Plan plan, List<Transport> transports) {
        return transports.stream()
                .flatMap(transport -> plan.workloads(transport).stream())
                .map(plan::planned)
                .toList();
    }

    /** Runs all forks of a transport, up to the first that fails. A failure is recorded, not thrown. */
    public void measure(JobSpec spec) {
        measure(spec, false, Optional.empty());
    }

    /** The same, with the sizes at its cliffs, and with further forks for the points that lack a precision. */
    public void measure(JobSpec spec, boolean findCliffs, Optional<Precision> precision) {
        long startNs = System.nanoTime();
        List<Workload> workloads = new ArrayList<>(plan.workloads(spec.transport()));
        long steps = workloads.size();
        long stepsDone = progress.done();
        Schedule schedule = plan.schedule();
        progress.forecast(
                "The sweep of " + spec.transport().name(),
                plan.forks() * steps * (schedule.warmupNs() + schedule.iterations() * schedule.iterationNs()) / 1e9);
        frame.attempt(spec, () -> {
            for (int fork = 1; fork <= plan.forks(); fork++) {
                progress.stage(
                        stepsDone + (fork - 1) * steps,
                        spec.transport().name() + ": fork " + fork + " of " + plan.forks());
                measureFork(spec, fork, workloads, findCliffs && fork == 1);
            }
            precision.ifPresent(asked -> tighten(spec, workloads, asked, startNs));
        });
        progress.skipTo(stepsDone + plan.forks() * steps);
    }

    /** Runs one fork, and returns whether it did not fail. */
    public boolean measureFork(JobSpec spec, int fork) {
        return frame.attempt(spec, () -> measureFork(spec, fork, plan.workloads(spec.transport()), false));
    }

    private void tighten(JobSpec spec, List<Workload> workloads, Precision precision, long startNs) {
        long forkNs = (System.nanoTime() - startNs) / plan.forks();
        for (int fork = plan.forks() + 1; ; fork++) {
            List<Workload> loose = workloads.stream()
                    .filter(workload -> precision.missedBy(
                            recording.point(plan.planned(workload).key())))
                    .toList();
            long nowNs = System.nanoTime();
            if (loose.isEmpty()) {
                return;
            }
            if (nowNs - startNs + forkNs > precision.budget().toNanos()) {
                progress.note("Note: the budget is spent, and " + loose.size() + " of " + workloads.size()
                        + " intervals are still wider than asked; raise --budget.");
                return;
            }
            progress.stage(spec.transport().name() + ": fork " + fork + ", for " + loose.size() + " point(s)");
            measureFork(spec, fork, loose, false);
            forkNs = System.nanoTime() - nowNs;
        }
    }

    /** With {@code findCliffs}, the sizes at the cliffs are added to the workloads. */
    private void measureFork(JobSpec spec, int fork, List<Workload> workloads, boolean findCliffs) {
        frame.run(spec, fork, rank -> Map.of(), job -> {
            if (findCliffs) {
                List<Workload> all = withCliffs(job, workloads);
                workloads.clear();
                workloads.addAll(all);
            }
            Pacer pacer = new Pacer(job);
            int connected = 0;
            Set<Workload> warm = new HashSet<>();
            for (Workload workload : workloads) {
                progress.step(workload + ", fork " + fork);
                if (connected != workload.ranks()) {
                    // A pair would pay for polling connections that it does not use.
                    if (connected > 0) {
                        job.disconnect();
                    }
                    connected = workload.ranks();
                    connect(job, connected);
                }
                if (warm.add(workload.brief()) && plan.schedule().warmupNs() > 0) {
                    IntStream.range(0, plan.pairs())
                            .forEach(pair -> Warmup.untilCompiled(
                                    job,
                                    workload,
                                    pair,
                                    pair + plan.planned(workload).key().dstRank()));
                }
                measurePoint(job, pacer, workload, fork);
            }
        });
    }

    private void connect(Job job, int ranks) {
        if (plan.pairs() == 1) {
            job.connectAll(ranks);
        } else {
            ConcurrentTrials.connect(job, plan.pairs());
        }
    }

    /** Each sweep in rising order, with the sizes on both sides of its cliffs. */
    private List<Workload> withCliffs(Job job, List<Workload> workloads) {
        List<Workload> all = new ArrayList<>();
        for (List<Workload> sweep : workloads.stream()
                .collect(Collectors.groupingBy(Workload::brief, LinkedHashMap::new, Collectors.toList()))
                .values()) {
            Map<Long, Workload> bySize = new TreeMap<>();
            new CliffSearch(job, progress).search(sweep).forEach((after, cliff) -> {
                recording.add(cliff);
                bySize.put(after.sizeBytes() - 1, after.ofSize(after.sizeBytes() - 1));
                bySize.put(after.sizeBytes(), after);
            });
            sweep.forEach(workload -> bySize.put(workload.sizeBytes(), workload));
            all.addAll(bySize.values());
        }
        recording.plan(all.stream().map(plan::planned).toList());
        return all;
    }

    private void measurePoint(Job job, Pacer pacer, Workload workload, int fork) {
        PointKey key = plan.planned(workload).key();
        PairTrial.Outcome outcome;
        Pace before;
        Pace after;
        try {
            before = pacer.recent();
            PairTrial trial = new PairTrial(job, workload, 0, key.dstRank(), PAIR);
            ConcurrentTrials several = new ConcurrentTrials(job, workload, plan.pairs());
            outcome = Warmup.measureSettled(
                    () -> plan.pairs() == 1 ? trial.run(plan.schedule()) : several.run(plan.schedule()));
            after = pacer.now();
        } catch (RunFailure e) {
            if (!Interruption.requested()) {
                recording.update(key, point -> point.failed(RunFailure.explain(e)));
            }
            throw e;
        }
        recording.add(key, fork, outcome, before, after);
        if (outcome instanceof PairTrial.Measured measured && measured.jmh() != null) {
            measured.jmh()
                    .files()
                    .forEach((name, content) ->
                            frame.keep().accept(ProfilerSections.folder(key, fork) + name.replace('/', '-'), content));
        }
        if (outcome instanceof PairTrial.Measured && shown.add(workload.transport())) {
            progress.note(SweepTable.firstLook(recording.point(key)));
        }
    }
}
