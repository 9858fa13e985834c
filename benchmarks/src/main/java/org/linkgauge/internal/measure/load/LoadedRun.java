package org.linkgauge.internal.measure.load;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.PairTrial;
import org.linkgauge.internal.job.Warmup;
import org.linkgauge.internal.job.rank.LoadCommands;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.measure.record.JobFrame;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;

/** Measures a probe under each load. Each fork is a new job, in which every rank is connected only to its own partners. */
public final class LoadedRun {
    /** For the load to reach its rate, and its queues their length. */
    private static final Duration RAMP = Duration.ofMillis(200);

    private static final Duration CALIBRATION = Duration.ofMillis(600);
    /** Rounds of probes in quick succession, which together are more than the JIT waits for before it compiles. */
    private static final int JIT_ROUNDS = 4;

    private static final int JIT_PROBES = 600;
    private static final long JIT_INTERVAL_NS = 100_000;

    private final LoadPlan plan;
    private final Recording recording;
    private final ProgressBar progress;
    private final JobFrame frame;

    public LoadedRun(LoadPlan plan, JobFrame frame, ProgressBar progress) {
        this.plan = plan;
        recording = frame.recording();
        this.progress = progress;
        this.frame = frame;
    }

    public static List<Point> planned(LoadPlan plan, JobSpec spec) {
        List<Point> points = new ArrayList<>();
        for (Workload probe : plan.probes(spec.transport().name())) {
            for (boolean ownClass : plan.passes()) {
                plan.loads()
                        .forEach(load -> points.add(Point.planned(
                                LoadPlan.key(probe, spec.launcher().ranks(), load, ownClass), probe.scale())));
            }
        }
        return points;
    }

    /** Runs all forks of a transport, up to the first that fails. A failure is recorded, not thrown. */
    public void measure(JobSpec spec) {
        frame.attempt(spec, () -> {
            for (int fork = 1; fork <= plan.forks(); fork++) {
                for (boolean ownClass : plan.passes()) {
                    progress.stage(spec.transport().name() + ": fork " + fork + " of " + plan.forks()
                            + (ownClass ? "" : ", probe in the load's class"));
                    measureFork(spec, fork, ownClass);
                }
            }
        });
    }

    /** Runs one fork with the probe in its own class, and returns whether it did not fail. */
    public boolean measureFork(JobSpec spec, int fork) {
        return frame.attempt(spec, () -> measureFork(spec, fork, true));
    }

    private void measureFork(JobSpec spec, int fork, boolean ownClass) {
        List<Integer> ends = List.of(0, spec.launcher().ranks() - 1);
        frame.run(spec, fork, rank -> ownClass && ends.contains(rank) ? plan.probeOptions() : Map.of(), job -> {
            connect(job, plan);
            for (Workload probe : plan.probes(spec.transport().name())) {
                measureProbe(job, spec, probe, new PairTrial(job, probe, ends, job.ranks()), fork, ownClass);
            }
        });
    }

    static void connect(Job job, LoadPlan plan) {
        List<Integer> ends = List.of(0, job.ranks().size() - 1);
        Map<Integer, List<Integer>> peers = new HashMap<>();
        Stream.concat(Stream.of(ends), plan.shape().groups(job.ranks().size()).stream())
                .forEach(group -> group.forEach(rank -> peers.put(
                        rank, group.stream().filter(peer -> !peer.equals(rank)).toList())));
        job.connect(peers);
    }

    private void measureProbe(Job job, JobSpec spec, Workload probe, PairTrial trial, int fork, boolean ownClass) {
        boolean gentle = job.placement().sharesCore(0, job.ranks());
        long timeoutMs = spec.timeout().toMillis();
        if (!plan.warmup().isZero()) {
            PairTrial brief =
                    new PairTrial(job, probe.brief(), List.of(0, job.ranks().size() - 1), job.ranks());
            Warmup.ofForeignCode(job, brief);
            Warmup.untilQuiet(
                    () -> brief.run(new LoadCommands.Pace(1, JIT_PROBES, JIT_INTERVAL_NS, gentle, timeoutMs)),
                    JIT_ROUNDS);
        }
        LoadCommands.Pace pace = new LoadCommands.Pace(
                plan.warmup().toNanos() / plan.intervalNs(),
                Math.max(plan.leastProbes(), plan.runtime().toNanos() / plan.intervalNs()),
                plan.intervalNs(),
                gentle,
                timeoutMs);
        double mostMbS = calibrate(job, plan, probe);
        for (Load load : plan.loads()) {
            PointKey key = LoadPlan.key(probe, job.ranks().size(), load, ownClass);
            progress.step(probe + " at load " + load.name());
            if (load.equals(Load.NONE)) {
                recording.add(key, fork, settled(trial, pace), 0.0);
                continue;
            }
            Bulk bulk = start(job, plan, probe, load, mostMbS);
            PairTrial.Outcome outcome = settled(trial, pace);
            Bulk.Achieved achieved = bulk.stop();
            achieved.findings().forEach(recording::add);
            recording.add(key, fork, outcome, achieved.mbS());
        }
    }

    private PairTrial.Outcome settled(PairTrial trial, LoadCommands.Pace pace) {
        return plan.warmup().isZero() ? trial.run(pace) : Warmup.measureStalls(() -> trial.run(pace));
    }

    /** Returns once the load has reached its rate. */
    static Bulk start(Job job, LoadPlan plan, Workload probe, Load load, double mostMbS) {
        Double mbS = load.paced() ? Objects.requireNonNullElse(load.mbS(), load.share() * mostMbS) : null;
        Bulk bulk = new Bulk(job, plan, probe, mbS);
        wait(job, RAMP);
        return bulk;
    }

    /** The most that the load's ranks can move, or 0 if no load is a share of that. The first try is their warm-up. */
    static double calibrate(Job job, LoadPlan plan, Workload probe) {
        if (plan.loads().stream().noneMatch(load -> load.share() > 0 && load.share() < 1)) {
            return 0;
        }
        double mbS = 0;
        for (Duration time : List.of(RAMP, CALIBRATION)) {
            Bulk bulk = new Bulk(job, plan, probe, null);
            wait(job, time);
            mbS = bulk.stop().mbS();
        }
        return mbS;
    }

    private static void wait(Job job, Duration time) {
        long endNs = System.nanoTime() + time.toNanos();
        job.watchWhile(() -> System.nanoTime() - endNs < 0);
    }
}
