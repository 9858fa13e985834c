package org.linkgauge.internal.measure.matrix;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.rank.Command;
import org.linkgauge.internal.job.step.ClassSum;
import org.linkgauge.internal.job.step.OneFactor;
import org.linkgauge.internal.job.step.PairOrder;
import org.linkgauge.internal.job.step.PairResult;
import org.linkgauge.internal.job.step.Seating;
import org.linkgauge.internal.job.step.StepBarrier;
import org.linkgauge.internal.job.step.StepReport;
import org.linkgauge.internal.job.step.Walk;
import org.linkgauge.internal.job.step.Work;

/** Puts what the launcher knows into orders for the ranks of the present job, and fetches their reports. */
final class Orders {
    /** A pair may move nothing for so many of its class's usual exchanges. */
    private static final int PATIENCE_EXCHANGES = 50;

    /** TCP is silent for over three seconds when it loses a packet four times. */
    private static final long LEAST_PATIENCE_NS = TimeUnit.SECONDS.toNanos(5);

    /** A user who raises the time-out means these too. */
    private static final int PATIENCES_PER_TIMEOUT = 6;

    /** The ranks go on for so many steps while the launcher writes to disk. */
    private static final int STEPS_AHEAD = 32;

    private final RestartableJob jobs;
    private final MatrixStore store;
    private final Map<Integer, Long> failingBytes = new HashMap<>();
    private final Map<Integer, Long> usualExchangeNs = new HashMap<>();
    private final Queue<Job.Call<StepBarrier.Taken>> asked = new ArrayDeque<>();
    private @Nullable Job askedOf;
    private int seatedLost;
    private int[] seats = new int[0];
    private int[] neighbours = new int[0];

    Orders(RestartableJob jobs, MatrixStore store) {
        this.jobs = jobs;
        this.store = store;
    }

    /** From now on, a rank sends and gets only smaller messages between hosts. */
    void limit(int rank, long bytes) {
        failingBytes.put(rank, bytes);
    }

    /** Notes how long a class's exchanges took in a step. The slowest series and step stand for it. */
    void learn(StepReport report) {
        for (ClassSum sum : report.classes()) {
            usualExchangeNs.merge(sum.linkClass(), sum.totalNs() / sum.samples(), Math::max);
        }
    }

    /** Sets all ranks going. Each step must be fetched by {@link #nextStep}. */
    Job.Call<Command.Done> walk(Work work, @Nullable OneFactor rule, List<Walk.Stage> stages) {
        return job().send(0, new Walk(work, seating(), rule, stages));
    }

    StepBarrier.Taken nextStep() {
        Job job = job();
        while (asked.size() < STEPS_AHEAD) {
            asked.add(job.offer(0, new StepBarrier.Take()));
        }
        StepBarrier.Taken taken = job.await(asked.remove());
        check(taken.report().troubles());
        return taken;
    }

    /** The order for a pair that works alone, with the patience of its class. */
    PairOrder alone(Work work, Pair pair) {
        return alone(work, pair, seating().patienceNs(pair.src(), pair.dst()));
    }

    /** The same with another patience, up to the job's time-out. */
    PairOrder alone(Work work, Pair pair, long patienceNs) {
        List<Integer> both = pair.ranks().stream().map(jobs::seat).toList();
        return seating().order(work, pair.src(), pair.dst(), job().placement().members(both, both), patienceNs);
    }

    PairResult carryOut(PairOrder order) {
        PairResult result = job().ask(jobs.seat(order.src()), order);
        check(result.troubles());
        return result;
    }

    /** Fails on the troubles that say nothing of a link. */
    private void check(List<PairResult.Trouble> troubles) {
        for (PairResult.Trouble trouble : troubles) {
            if (trouble.kind() == PairResult.Kind.REFUSED) {
                throw new RunFailure(store.rankTable().get(trouble.culprit()).name() + " " + trouble.words());
            } else if (trouble.culprit() != OneFactor.NOBODY) {
                RestartableJob.unlessOurLimit(
                        store.rankTable().get(trouble.culprit()).name() + ": " + trouble.words());
            }
        }
    }

    private Seating seating() {
        Job job = job();
        RankTable ranks = store.rankTable();
        if (seatedLost != ranks.lost()) {
            seatedLost = ranks.lost();
            seats = new int[ranks.size()];
            Arrays.setAll(seats, rank -> ranks.get(rank).lost() == null ? jobs.seat(rank) : OneFactor.NOBODY);
        }
        long timeoutNs = job.timeout().toNanos();
        long leastNs = Math.max(LEAST_PATIENCE_NS, timeoutNs / PATIENCES_PER_TIMEOUT);
        Map<Integer, Long> patienceNs = new HashMap<>(usualExchangeNs);
        patienceNs.replaceAll((linkClass, usualNs) -> Math.max(leastNs, PATIENCE_EXCHANGES * usualNs));
        return new Seating(
                seats, job.directory(), neighbours, store.linkClasses(), failingBytes, patienceNs, timeoutNs);
    }

    private Job job() {
        Job job = jobs.job();
        if (!job.equals(askedOf)) {
            askedOf = job;
            asked.clear();
            seatedLost = -1;
            neighbours = job.placement().members(job.ranks(), job.ranks()).stream()
                    .mapToInt(member -> member.giveWay() ? -member.neighbours() : member.neighbours())
                    .toArray();
        }
        return job;
    }
}
