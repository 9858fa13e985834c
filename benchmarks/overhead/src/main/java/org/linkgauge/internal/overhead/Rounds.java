package org.linkgauge.internal.overhead;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.distribution.BinomialDistribution;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.PairTrial;
import org.linkgauge.internal.job.Warmup;
import org.linkgauge.internal.job.rank.Schedule;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.Samples;

/** The rounds of one figure. Each has Linkgauge, a C loop, and a second C loop as a control, in random order. */
public final class Rounds {
    private static final Duration WARMUP = Duration.ofMillis(5);
    private static final Duration RUNTIME = Duration.ofMillis(30);
    private static final int LEAST_EXCHANGES = 4;

    private final Workload workload;
    private final List<Round> rounds = new ArrayList<>();
    private final Random order = new Random(1);

    /** One-way times per message. */
    public record Round(double linkgaugeNs, double cNs, double controlNs) {}

    /** A median, with its 95% confidence interval from the order statistics. */
    public record Median(double value, double low, double high) {
        @Override
        public String toString() {
            return String.format(Locale.ROOT, "%.3f [%.3f, %.3f]", value, low, high);
        }
    }

    public Rounds(Workload workload) {
        this.workload = workload;
    }

    /** Adds rounds to each figure, all in one fresh job. */
    public static void inOneJob(JobSpec spec, List<Rounds> figures, int count) {
        try (Job job = new Job(spec)) {
            job.start();
            job.connect(Map.of(0, List.of(1), 1, List.of(0)));
            CLoop c = new CLoop(job, spec, "c");
            CLoop control = new CLoop(job, spec, "control");
            figures.forEach(figure -> figure.add(job, c, control, count));
            job.finish();
        }
    }

    public Workload workload() {
        return workload;
    }

    public Median median(ToDoubleFunction<Round> figure) {
        double[] sorted = rounds.stream().mapToDouble(figure).sorted().toArray();
        int count = sorted.length;
        int outer = Math.max(0, new BinomialDistribution(null, count, 0.5).inverseCumulativeProbability(0.025) - 1);
        return new Median((sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[outer], sorted[count - 1 - outer]);
    }

    private void add(Job job, CLoop c, CLoop control, int count) {
        Warmup.untilCompiled(job, workload, 0, 1);
        PairTrial trial = new PairTrial(job, workload, 0, 1, List.of(0, 1));
        long timed = Math.max(LEAST_EXCHANGES, measure(trial).count());
        long warmup = 1 + timed * WARMUP.toNanos() / RUNTIME.toNanos();
        List<Supplier<Double>> sides = List.of(
                () -> workload.scale().latencyNs(measure(trial).meanNs()),
                () -> c.latencyNs(workload, warmup, timed),
                () -> control.latencyNs(workload, warmup, timed));
        List<Integer> turns = Arrays.asList(0, 1, 2);
        for (int round = 0; round < count; round++) {
            double[] times = new double[sides.size()];
            Collections.shuffle(turns, order);
            turns.forEach(side -> times[side] = sides.get(side).get());
            rounds.add(new Round(times[0], times[1], times[2]));
        }
    }

    /** The product's own path, with no second attempts: JMH, and every exchange recorded. */
    private static Samples measure(PairTrial trial) {
        PairTrial.Outcome outcome = trial.run(Schedule.of(WARMUP, RUNTIME, LEAST_EXCHANGES));
        if (outcome instanceof PairTrial.Measured measured) {
            return measured.samples();
        }
        throw new RunFailure(outcome.toString());
    }
}
