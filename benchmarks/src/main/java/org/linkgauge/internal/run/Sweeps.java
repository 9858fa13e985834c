package org.linkgauge.internal.run;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.PairTrial;
import org.linkgauge.internal.job.Warmup;
import org.linkgauge.internal.rank.Workload;
import org.linkgauge.internal.report.ProgressBar;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.transport.Transport;

/** Measures a plan between ranks 0 and 1. Each fork is a new job, which takes all points of one transport. */
public final class Sweeps {
    private static final List<Integer> PAIR = List.of(0, 1);

    private final Plan plan;
    private final Recording recording;
    private final ProgressBar progress;
    private final Consumer<List<String>> log;
    private long stepsDone;

    /** {@code log} is given what each job's processes printed. */
    public Sweeps(Plan plan, Recording recording, ProgressBar progress, Consumer<List<String>> log) {
        this.plan = plan;
        this.recording = recording;
        this.progress = progress;
        this.log = log;
    }

    /** The points that a plan has on some transports, none measured yet. */
    public static List<Point> planned(Plan plan, List<Transport> transports) {
        return transports.stream()
                .flatMap(transport -> plan.workloads(transport).stream())
                .map(workload -> Point.planned(workload.key(), workload.scale()))
                .toList();
    }

    /** Runs all forks of a transport, up to the first that fails. A failure is recorded, not thrown. */
    public void measure(JobSpec spec) {
        long steps = plan.workloads(spec.transport()).size();
        try {
            for (int fork = 1; fork <= plan.forks(); fork++) {
                progress.stage(
                        stepsDone + (fork - 1) * steps,
                        spec.transport().name() + ": fork " + fork + " of " + plan.forks());
                measureFork(spec, fork);
            }
        } catch (RunFailure e) {
            recording.fail(spec.transport().name(), RunFailure.explain(e));
        }
        stepsDone += plan.forks() * steps;
    }

    /** Runs one fork: one job. */
    public void measureFork(JobSpec spec, int fork) {
        Interruption.check();
        try (Job job = new Job(spec)) {
            try {
                recording.add(new JobRecord(spec.transport().name(), fork, job.start()));
                int connected = 0;
                Set<List<Object>> warm = new HashSet<>();
                for (Workload workload : plan.workloads(spec.transport())) {
                    progress.step(workload + ", fork " + fork + " of " + plan.forks());
                    if (connected != workload.ranks()) {
                        // A pair would pay for polling connections that it does not use.
                        if (connected > 0) {
                            job.disconnect();
                        }
                        connected = workload.ranks();
                        job.connectAll(connected);
                    }
                    if (warm.add(List.of(workload.pattern(), workload.operation(), workload.memory()))
                            && plan.schedule().warmupNs() > 0) {
                        Warmup.untilCompiled(job, workload, 0, workload.ranks() - 1);
                    }
                    measurePoint(job, workload, fork);
                }
                job.finish();
            } finally {
                log.accept(job.output());
            }
        }
    }

    private void measurePoint(Job job, Workload workload, int fork) {
        PointKey key = workload.key();
        PairTrial.Outcome outcome;
        try {
            outcome = Warmup.measureSettled(new PairTrial(job, workload, 0, key.dstRank(), PAIR), plan.schedule());
        } catch (RunFailure e) {
            if (!Interruption.requested()) {
                recording.update(key, point -> point.failed(RunFailure.explain(e)));
            }
            throw e;
        }
        recording.add(key, fork, outcome);
    }
}
