package org.linkgauge.internal.measure.matrix;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.linkgauge.internal.analysis.diagnosis.Retester;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.PairTrial;
import org.linkgauge.internal.job.Placement;
import org.linkgauge.internal.job.RankFailure;
import org.linkgauge.internal.job.Warmup;
import org.linkgauge.internal.job.rank.BurstCommands;
import org.linkgauge.internal.job.rank.Schedule;
import org.linkgauge.internal.job.rank.TrialCommands;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Samples;

/** Takes a matrix through its steps, and through the failures on the way. One thread calls it. */
public final class MatrixRun implements Retester, AutoCloseable {
    private final MatrixPlan plan;
    private final MatrixStore store;
    private final Consumer<String> notice;
    private final RestartableJob jobs;
    private final SizeLimits sizeLimits;
    private final DeadRankDetector deadRanks = new DeadRankDetector();
    private final Map<Integer, BitSet> done = new HashMap<>();
    private boolean described;
    private boolean anyDead;

    /** Hears of each step when it is done. */
    public interface Listener {
        /** {@code summaries} has one for each series in which a pair was measured. */
        void stepDone(int step, List<Matrix.Step> summaries);
    }

    /** {@code notice} is told at once of each rank and link that fails. */
    public MatrixRun(MatrixPlan plan, Launch launch, MatrixStore store, Consumer<String> notice) {
        this.plan = plan;
        this.store = store;
        this.notice = notice;
        jobs = new RestartableJob(launch, store, notice);
        sizeLimits = new SizeLimits(jobs, store, notice);
    }

    /** Starts the ranks, and returns them. The record comes first, so that a folder with shards can always be resumed. */
    public List<Endpoint> start() {
        store.save();
        jobs.job();
        return store.rankTable().all();
    }

    /** Leaves out of the present pass the pairs of it that are stored already. */
    public void skipWhatIsDone() {
        Pairs pairs = store.pairs();
        for (Endpoint rank : store.rankTable().all()) {
            BitSet whole = new BitSet();
            for (int series = 0; series < plan.workloads().size(); series++) {
                BitSet held = new BitSet();
                for (Cell cell : pairs.row(series, rank.rank())) {
                    held.set(
                            cell.dst(),
                            cell.state() != Cell.State.ABSENT && cell.context().pass() == store.pass());
                    anyDead |= cell.state() == Cell.State.DEAD;
                }
                held.and(series == 0 ? held : whole);
                whole = held;
            }
            done.put(rank.rank(), whole);
        }
    }

    /** Measures every pair of a pairing once. */
    public void pass(Steps pairing, Listener listener) {
        int step = plan.workloads().isEmpty() ? pairing.steps() + 1 : 1;
        while (step <= pairing.steps()) {
            jobs.job();
            try {
                step += step(step, pairing, listener) ? 1 : 0;
            } catch (RankFailure e) {
                jobs.abandon(e);
            }
        }
        done.clear();
        sizeLimits.searchOthers();
    }

    /** The same again: each pair's new figures replace the old. */
    public void repeat(Steps pairing, Listener listener) {
        store.forgetPass();
        pass(pairing, listener);
    }

    @Override
    public Optional<Measured> alone(int series, int src, int dst, long leastNs, int leastSamples) {
        Pair pair = new Pair(src, dst);
        jobs.job();
        if (!store.rankTable().has(pair)) {
            return Optional.empty();
        }
        try {
            ConcurrentPairs round = new ConcurrentPairs(jobs, store.rankTable(), pair, ConcurrentPairs.ENDLESS);
            if (plan.settleJit() && !jobs.warm().containsAll(pair.ranks())) {
                round.settleJit(plan.workloads());
            }
            MatrixPlan.Effort effort = new MatrixPlan.Effort(
                    Math.max(leastNs, plan.measured().leastNs()),
                    Math.max(leastSamples, plan.measured().leastSamples()));
            List<ConcurrentPairs.Leg> legs =
                    round.measure(plan.workloads().get(series), List.of(pair), plan.warmup(), effort, false);
            round.disconnect();
            for (String why : round.dead().values()) {
                store.add(series, pair, 0, Cell.State.DEAD);
                jobs.abandon(noteDead(pair, why + " (in a retest)"));
            }
            for (ConcurrentPairs.Leg leg : legs) {
                Samples samples = leg.samples();
                if (samples != null) {
                    return Optional.of(new Measured(
                            Cell.of(series, src, dst, 0, store.series(series).scale(), samples, samples.decode())
                                    .in(leg.context()),
                            samples));
                }
                store.add(series, pair, 0, Cell.State.CORRUPT);
                store.note(requireNonNull(leg.damage()));
            }
            return Optional.empty();
        } catch (RankFailure e) {
            jobs.abandon(e);
            return Optional.empty();
        }
    }

    /** Measures a collective pattern on the ranks that are left, as a point of the result. */
    public void measureTogether(Workload workload, Schedule schedule) {
        // It is planned first, so that it shows as missing whatever keeps it from being measured.
        Workload ofAlive = workload.among(Math.max(2, store.rankTable().alive().size()));
        Point planned = Point.planned(ofAlive.key(), ofAlive.scale());
        store.frame().recording().plan(List.of(planned));
        withAllConnected(workload, (job, all) -> {
            if (plan.settleJit()) {
                Warmup.untilCompiled(job, all, 0, all.ranks() - 1);
            }
            store.frame()
                    .recording()
                    .add(planned.key(), 1, new PairTrial(job, all, 0, all.ranks() - 1, job.ranks()).run(schedule));
        });
    }

    /** For each rank, its own times of some exchanges of a collective pattern; or nothing, if not all can take part. */
    public List<double[]> timeEach(Workload workload, int warmups, int exchanges) {
        List<double[]> seconds = new ArrayList<>();
        withAllConnected(workload, (job, all) -> {
            Map<Integer, Placement.Crowd> crowds = job.placement().crowds(job.ranks());
            job.askEach(job.ranks(), rank -> {
                        Placement.Crowd crowd = requireNonNull(crowds.get(rank));
                        return new BurstCommands.Open(new TrialCommands.Prepare(
                                all, rank == 0 ? 1 : 0, rank == 0, crowd.sharesCore(), crowd.neighbours()));
                    })
                    .forEach(opened -> Optional.ofNullable(opened.refusal()).ifPresent(refusal -> {
                        throw new RunFailure("a rank cannot take " + all + ": " + refusal);
                    }));
            job.askEach(job.ranks(), rank -> new BurstCommands.TimeEach(warmups));
            job.askEach(job.ranks(), rank -> new BurstCommands.TimeEach(exchanges))
                    .forEach(times -> seconds.add(times.seconds().stream()
                            .mapToDouble(Double::doubleValue)
                            .toArray()));
            job.askEach(job.ranks(), rank -> new BurstCommands.Close(false))
                    .forEach(closed -> Optional.ofNullable(closed.damage()).ifPresent(damage -> {
                        throw new RunFailure("wrong data arrived in " + all + ": " + damage.describe());
                    }));
        });
        return seconds.size() == store.rankTable().all().size() ? seconds : List.of();
    }

    /** Has the ranks of the present job do something of another command's. */
    public Job job() {
        return jobs.job();
    }

    /** Reads the ports' counters for the last time, and ends the job in good order. */
    public void finish() {
        try {
            if (jobs.running() || jobs.canRestart()) {
                jobs.job();
                jobs.readPorts();
                jobs.job().finish();
            }
        } catch (RankFailure e) {
            jobs.abandon(e);
        }
    }

    @Override
    public void close() {
        jobs.close();
    }

    private void withAllConnected(Workload workload, BiConsumer<Job, Workload> work) {
        if (anyDead) {
            store.note(workload + " was left out, because it would wait for the dead link");
            return;
        }
        Job job = jobs.job();
        try {
            job.connectAll(job.ranks().size());
            work.accept(job, workload.among(job.ranks().size()));
            job.disconnect();
        } catch (RankFailure e) {
            jobs.abandon(e);
        }
    }

    private boolean wanted(Pair pair) {
        return store.rankTable().has(pair) && !(isDone(pair) && isDone(pair.reversed()));
    }

    private boolean isDone(Pair pair) {
        BitSet row = done.get(pair.src());
        return row != null && row.get(pair.dst());
    }

    /** Returns whether the step is done. If it is not, the job has ended, and the next one takes the rest. */
    private boolean step(int step, Steps pairing, Listener listener) {
        List<Pair> pairs = pairing.step(step);
        List<Pair> wanted = pairs.stream().filter(this::wanted).toList();
        List<Matrix.Step> summaries = List.of();
        Map<Pair, String> dead = Map.of();
        if (!wanted.isEmpty()) {
            long startNs = System.nanoTime();
            StepRun run = new StepRun(plan, jobs, store, sizeLimits, step, wanted, !described);
            dead = run.dead();
            store.timed((System.nanoTime() - startNs) / 1e9);
            summaries = run.commit();
            described |= wanted.stream().anyMatch(store.rankTable()::betweenHosts) || step > 1;
            run.reached().forEach(pair -> markDone(pair, run.dead()));
        }
        pairs.stream()
                .filter(pair -> !store.rankTable().has(pair))
                .flatMap(pair -> Stream.of(pair, pair.reversed()))
                .filter(pair -> !isDone(pair))
                .forEach(pair -> IntStream.range(0, plan.workloads().size())
                        .forEach(series -> store.add(series, pair, step, Cell.State.ABSENT)));
        store.endStep(summaries);
        List<String> faults = new ArrayList<>();
        dead.forEach((pair, why) -> faults.add(noteDead(pair, why)));
        Map<Integer, String> convicted = deadRanks.takeConvicted();

        faults.addAll(convicted.values());
        if (!faults.isEmpty()) {
            jobs.abandon(faults.get(0));
        }
        convicted.forEach((rank, why) -> {
            if (!sizeLimits.restrict(rank)) {
                jobs.close();
                jobs.lose(rank, why);
            }
        });
        boolean whole = pairs.stream().noneMatch(this::wanted);
        if (whole) {
            listener.stepDone(step, summaries);
        }
        return whole;
    }

    private void markDone(Pair pair, Map<Pair, String> dead) {
        for (Pair way : List.of(pair, pair.reversed())) {
            done.computeIfAbsent(way.src(), unused -> new BitSet()).set(way.dst());
        }
        if (dead.containsKey(pair) || dead.containsKey(pair.reversed())) {
            deadRanks.failed(pair);
        } else if (store.rankTable().betweenHosts(pair)) {
            deadRanks.succeeded(pair);
        }
    }

    private String noteDead(Pair pair, String why) {
        String words = "no data got through between "
                + store.rankTable().get(pair.src()).name() + " and "
                + store.rankTable().get(pair.dst()).name() + ": " + why;
        anyDead = true;
        store.note(words);
        notice.accept("Dead link: " + words);
        return words;
    }
}
