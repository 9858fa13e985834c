package org.linkgauge.internal.measure.matrix;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.linkgauge.internal.analysis.diagnosis.Retester;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.PairTrial;
import org.linkgauge.internal.job.RankFailure;
import org.linkgauge.internal.job.Warmup;
import org.linkgauge.internal.job.rank.Effort;
import org.linkgauge.internal.job.rank.Lead;
import org.linkgauge.internal.job.rank.Schedule;
import org.linkgauge.internal.job.rank.TrialCommands;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.job.step.PairResult;
import org.linkgauge.internal.job.step.Work;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Point;

/** Takes a matrix through its steps, and through the failures on the way. One thread calls it. */
public final class MatrixRun implements Retester, AutoCloseable {
    private final MatrixPlan plan;
    private final MatrixStore store;
    private final RestartableJob jobs;
    private final Orders orders;
    private final LinkFaults faults;
    private final StepRecorder recorder;
    private final Map<Integer, BitSet> done = new HashMap<>();

    /** Hears of each step when it is done. */
    public interface Listener {
        /** {@code summaries} has one for each series in which a pair was measured. */
        void stepDone(int step, List<Matrix.Step> summaries);
    }

    /** {@code notice} is told at once of each rank and link that fails. */
    public MatrixRun(MatrixPlan plan, Launch launch, MatrixStore store, Consumer<String> notice) {
        this.plan = plan;
        this.store = store;
        jobs = new RestartableJob(launch, store, notice);
        orders = new Orders(jobs, store);
        faults = new LinkFaults(jobs, orders, store, notice);
        recorder = new StepRecorder(store);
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
                            cell.state().status() != Point.Status.SKIPPED
                                    && cell.context().pass() == store.pass());
                    faults.recall(cell);
                }
                held.and(series == 0 ? held : whole);
                whole = held;
            }
            if (!whole.isEmpty()) {
                done.put(rank.rank(), whole);
            }
        }
    }

    /** Measures every pair of a pairing once. */
    public void pass(Steps pairing, Listener listener) {
        if (!plan.workloads().isEmpty()) {
            Work work = work(Work.allTurns(plan.workloads()), plan.measured(), pairing.summed() && !plan.serial());
            new Pass(work, pairing, plan.serial(), done, jobs, orders, faults, recorder, store).run(listener);
        }
        done.clear();
        faults.searchSizeLimits();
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
            Effort effort = new Effort(
                    Math.max(leastNs, plan.measured().leastNs()),
                    Math.max(leastSamples, plan.measured().leastSamples()));
            Work work = work(List.of(new Work.Turn(series, false)), effort, false);
            PairResult result =
                    orders.carryOut(orders.alone(work, pair, Long.MAX_VALUE).withAllSizes());
            for (PairResult.Trouble trouble : result.troubles()) {
                store.add(
                        series,
                        pair,
                        0,
                        trouble.kind() == PairResult.Kind.CORRUPT ? Cell.State.CORRUPT : Cell.State.DEAD);
                faults.inRetest(trouble, work);
            }
            return result.legs().stream()
                    .findFirst()
                    .map(leg -> new Measured(
                            Cell.of(
                                            series,
                                            src,
                                            dst,
                                            0,
                                            store.series(series).scale(),
                                            leg.samples(),
                                            leg.samples().decode())
                                    .in(leg.context()),
                            leg.samples()));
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
            List<Lead.Member> members = job.placement().members(job.ranks(), job.ranks());
            job.askEach(
                            job.ranks(),
                            rank -> new TrialCommands.Prepare(
                                    all,
                                    rank == 0 ? 1 : 0,
                                    rank == 0,
                                    members.get(rank).giveWay(),
                                    members.get(rank).neighbours(),
                                    List.of(),
                                    false))
                    .forEach(opened -> Optional.ofNullable(opened.refusal()).ifPresent(refusal -> {
                        throw new RunFailure("a rank cannot take " + all + ": " + refusal);
                    }));
            job.askEach(job.ranks(), rank -> new TrialCommands.TimeEach(warmups));
            job.askEach(job.ranks(), rank -> new TrialCommands.TimeEach(exchanges))
                    .forEach(times -> seconds.add(times.seconds().stream()
                            .mapToDouble(Double::doubleValue)
                            .toArray()));
            job.askEach(job.ranks(), rank -> new TrialCommands.Close(false))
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
        if (faults.anyDead()) {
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

    private Work work(List<Work.Turn> turns, Effort measured, boolean held) {
        return new Work(plan.workloads(), turns, plan.warmup(), measured, plan.settleJit(), held, store.pass());
    }
}
