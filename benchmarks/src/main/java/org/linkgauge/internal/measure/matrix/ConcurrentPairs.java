package org.linkgauge.internal.measure.matrix;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.memory.Damage;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.Placement;
import org.linkgauge.internal.job.Warmup;
import org.linkgauge.internal.job.rank.BurstCommands;
import org.linkgauge.internal.job.rank.Command;
import org.linkgauge.internal.job.rank.LinkCommands;
import org.linkgauge.internal.job.rank.TrialCommands;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.platform.host.Interference;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Samples;

/**
 * Pairs that work at the same time, from connecting to disconnecting. A pair that fails or hangs drops out, and the
 * others go on. A rank that is lost ends the round with a RankFailure.
 */
final class ConcurrentPairs {
    /** The time that one command is allowed for its way out, when all ranks are to start together. */
    private static final long DISPATCH_NS = 50_000;

    /** No bound but the job's time-out. */
    static final Duration ENDLESS = Duration.ofDays(365);

    private static final Duration JIT_PATIENCE = Duration.ofSeconds(2);
    private static final MatrixPlan.Effort JIT_ROUND = new MatrixPlan.Effort(20_000_000, 1);

    private final RestartableJob jobs;
    private final Job job;
    private final RankTable rankTable;
    private final List<Pair> pairs;
    private final Map<Pair, String> dead = new LinkedHashMap<>();
    private final Map<Integer, Placement.Crowd> crowds;
    private final Duration patience;
    private final int mostGrowth;
    private long compilingMs;

    /** What one directed pair measured: samples, unless wrong data arrived. */
    record Leg(
            Pair pair,
            @Nullable Samples samples,
            @Nullable String damage,
            @Nullable Carrier carrier,
            Cell.Context context) {}

    /** The replies of a pair's two ranks. */
    private record Both<R>(R src, R dst) {}

    /** The command for one rank of a pair. */
    private interface Order<R> {
        Command<R> of(Pair pair, int rank, int peer);
    }

    /** Connects the pairs of a step. */
    ConcurrentPairs(RestartableJob jobs, RankTable rankTable, List<Pair> pairs) {
        this(jobs, rankTable, pairs, ENDLESS, 1000);
    }

    /**
     * Connects one pair that may be sick. Its bursts grow slowly, as each lost packet adds a long wait to one, and
     * {@code patience} bounds each command.
     */
    ConcurrentPairs(RestartableJob jobs, RankTable rankTable, Pair pair, Duration patience) {
        this(jobs, rankTable, List.of(pair), patience, 20);
    }

    private ConcurrentPairs(
            RestartableJob jobs, RankTable rankTable, List<Pair> pairs, Duration patience, int mostGrowth) {
        this.patience = patience;
        this.mostGrowth = mostGrowth;
        this.jobs = jobs;
        this.rankTable = rankTable;
        this.pairs = pairs;
        job = jobs.job();
        crowds = job.placement()
                .crowds(pairs.stream()
                        .flatMap(pair -> pair.ranks().stream())
                        .map(jobs::seat)
                        .toList());
        Map<Pair, Both<LinkCommands.Addresses>> addresses =
                ask(pairs, (pair, rank, peer) -> new LinkCommands.Announce(List.of(jobs.seat(peer))));
        ask(pairs, (pair, rank, peer) -> {
            Both<LinkCommands.Addresses> both = requireNonNull(addresses.get(pair));
            byte[] address =
                    (rank == pair.src() ? both.dst() : both.src()).byPeer().get(jobs.seat(rank));
            return new LinkCommands.Connect(Map.of(jobs.seat(peer), requireNonNull(address)));
        });
    }

    /** The pairs that dropped out, with what is known of why. Their ranks are of no more use in this job. */
    Map<Pair, String> dead() {
        return dead;
    }

    /** Runs short messages of each pattern, in both roles, until the ranks have nearly stopped compiling. */
    void settleJit(List<Workload> workloads) {
        List<Workload> brief =
                workloads.stream().map(Workload::brief).distinct().toList();
        long deadlineNs = System.nanoTime() + JIT_PATIENCE.toNanos();
        long beforeMs;
        do {
            beforeMs = compilingMs;
            for (Workload workload : brief) {
                measure(workload, pairs, MatrixPlan.Effort.NONE, JIT_ROUND, false);
                measure(
                        workload,
                        pairs.stream().map(Pair::reversed).toList(),
                        MatrixPlan.Effort.NONE,
                        JIT_ROUND,
                        false);
            }
        } while (compilingMs - beforeMs > 2L * crowds.size() && System.nanoTime() - deadlineNs < 0);
        jobs.warm().addAll(pairs.stream().flatMap(pair -> pair.ranks().stream()).toList());
    }

    /** One turn: the first rank of each pair starts. It is made again if a rank was suspended. */
    List<Leg> measure(
            Workload workload, List<Pair> turn, MatrixPlan.Effort warmup, MatrixPlan.Effort effort, boolean describe) {

        for (int attempt = 1; ; attempt++) {
            Map<Pair, Integer> untimed = open(workload, turn);
            Map<Pair, BurstCommands.Tally> latest = new HashMap<>();
            runBursts(untimed, latest, warmup, true);
            runBursts(untimed, latest, effort, false);
            Map<Pair, Both<BurstCommands.Closed>> closed =
                    ask(turn, (pair, rank, peer) -> new BurstCommands.Close(describe || rankTable.wantsDevice(pair)));
            List<Leg> legs = closed.entrySet().stream()
                    .map(both -> leg(both.getKey(), both.getValue()))
                    .toList();
            boolean suspended = closed.values().stream()
                    .anyMatch(both -> both.src().suspended() || both.dst().suspended());
            if (!suspended || attempt == Warmup.ATTEMPTS || legs.stream().anyMatch(leg -> leg.damage() != null)) {
                return legs;
            }
        }
    }

    void disconnect() {
        ask(pairs, (pair, rank, peer) -> new LinkCommands.Disconnect());
    }

    private Map<Pair, Integer> open(Workload workload, List<Pair> turn) {
        Map<Pair, Integer> untimed = new LinkedHashMap<>();
        ask(turn, (pair, rank, peer) -> {
                    Placement.Crowd crowd = requireNonNull(crowds.get(jobs.seat(rank)));
                    return new BurstCommands.Open(new TrialCommands.Prepare(
                            workload, jobs.seat(peer), rank == pair.src(), crowd.sharesCore(), crowd.neighbours()));
                })
                .forEach((pair, opened) -> {
                    requireReady(workload, pair.src(), opened.src());
                    requireReady(workload, pair.dst(), opened.dst());
                    untimed.put(pair, opened.src().untimed());
                });
        return untimed;
    }

    private void requireReady(Workload workload, int rank, BurstCommands.Opened opened) {
        if (opened.refusal() != null) {
            throw new RunFailure(rankTable.get(rank).name() + " cannot take " + workload + ": " + opened.refusal());
        }
    }

    /**
     * Each pair's count comes from its own last burst, so that slow and fast pairs are busy for the same time. While one
     * pair is short of its time all go on, or that pair would have the network to itself.
     */
    private void runBursts(
            Map<Pair, Integer> untimed,
            Map<Pair, BurstCommands.Tally> latest,
            MatrixPlan.Effort effort,
            boolean warmup) {
        Map<Pair, Long> spentNs = new HashMap<>();
        long samples = effort.leastSamples();
        long missingNs = effort.leastNs();
        while (samples > 0 || missingNs > 0) {
            long least = Math.max(1, samples);
            long aimNs = missingNs;
            List<Pair> turn = List.copyOf(untimed.keySet());
            long startNs = System.nanoTime() + (turn.size() > 1 ? 2L * turn.size() * DISPATCH_NS : 0);
            Map<Pair, Both<BurstCommands.Tally>> tallies = ask(
                    turn,
                    (pair, rank, peer) -> new BurstCommands.Run(
                            requireNonNull(untimed.get(pair)) + Math.max(least, countFor(aimNs, latest.get(pair))),
                            warmup,
                            startNs - System.nanoTime()));
            samples = 0;
            missingNs = 0;
            compilingMs = 0;
            for (Map.Entry<Pair, Both<BurstCommands.Tally>> entry : tallies.entrySet()) {
                BurstCommands.Tally tally = entry.getValue().src();
                latest.put(entry.getKey(), tally);
                missingNs = Math.max(
                        missingNs, effort.leastNs() - spentNs.merge(entry.getKey(), tally.totalNs(), Long::sum));
                compilingMs += tally.compilingMs() + entry.getValue().dst().compilingMs();
            }
        }
    }

    /** A fifth more than the last burst suggests, so that one burst mostly does; but few samples prove little. */
    private long countFor(long aimNs, BurstCommands.@Nullable Tally last) {
        return last == null
                ? 1
                : (long) Math.min(
                        (double) mostGrowth * last.samples(),
                        Math.ceil(1.2 * aimNs * last.samples() / Math.max(1, last.totalNs())));
    }

    private Leg leg(Pair pair, Both<BurstCommands.Closed> closed) {
        Carrier src = closed.src().carrier();
        Carrier dst = closed.dst().carrier();
        if (src != null && dst != null) {
            rankTable.described(pair.src(), pair, src.device());
            rankTable.described(pair.dst(), pair, dst.device());
        }
        Pair way = closed.dst().damage() != null ? pair : pair.reversed();
        Damage damage = (way.equals(pair) ? closed.dst() : closed.src()).damage();
        if (damage == null) {
            return new Leg(pair, closed.src().samples(), null, dst, context(pair, closed));
        }
        String words = rankTable.get(way.dst()).name() + " received wrong data from "
                + rankTable.get(way.src()).name() + ": " + damage.describe();
        return new Leg(pair, null, words, dst, context(pair, closed));
    }

    /** How long a suspension lasted is not known, so it excuses everything. */
    private Cell.Context context(Pair pair, Both<BurstCommands.Closed> closed) {
        Interference src = closed.src().interference();
        Interference dst = closed.dst().interference();
        boolean oneCore = job.placement()
                .core(jobs.seat(pair.src()))
                .equals(job.placement().core(jobs.seat(pair.dst())));
        long excusedNs = src.suspensions() + dst.suspensions() > 0
                ? src.elapsedNs()
                : Math.max(src.heldUpNs(oneCore ? dst.runningNs() : 0), dst.heldUpNs(oneCore ? src.runningNs() : 0));
        return new Cell.Context(
                jobs.pass(),
                System.currentTimeMillis(),
                (double) excusedNs,
                closed.src().retransmissions() + closed.dst().retransmissions());
    }

    /** Commands both ranks of each pair that is still in, and returns the replies of those that stay in. */
    private <R> Map<Pair, Both<R>> ask(List<Pair> asked, Order<R> order) {
        Map<Pair, Both<Job.Call<R>>> calls = new LinkedHashMap<>();
        for (Pair pair : asked) {
            if (!dead.containsKey(pair) && !dead.containsKey(pair.reversed())) {
                Job.Call<R> dst = job.send(jobs.seat(pair.dst()), order.of(pair, pair.dst(), pair.src()));
                Job.Call<R> src = job.send(jobs.seat(pair.src()), order.of(pair, pair.src(), pair.dst()));
                calls.put(pair, new Both<>(src, dst));
            }
        }
        job.awaitSettled(
                calls.values().stream()
                        .flatMap(both -> Stream.of(both.src(), both.dst()))
                        .toList(),
                patience);
        Map<Pair, Both<R>> replies = new LinkedHashMap<>();
        calls.forEach((pair, both) -> job.fault(List.of(both.src(), both.dst()))
                .ifPresentOrElse(
                        fault -> dead.put(pair, RestartableJob.unlessOurLimit(fault)),
                        () -> replies.put(pair, new Both<>(job.await(both.src()), job.await(both.dst())))));
        return replies;
    }
}
