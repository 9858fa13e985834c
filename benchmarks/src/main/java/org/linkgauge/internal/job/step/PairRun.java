package org.linkgauge.internal.job.step;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.memory.Damage;
import org.linkgauge.internal.job.control.RankError;
import org.linkgauge.internal.job.rank.Effort;
import org.linkgauge.internal.job.rank.Gates;
import org.linkgauge.internal.job.rank.Lead;
import org.linkgauge.internal.job.rank.LinkCommands;
import org.linkgauge.internal.job.rank.PeerCalls;
import org.linkgauge.internal.job.rank.Rank;
import org.linkgauge.internal.job.rank.TrialCommands;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.platform.host.Interference;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.LinkClasses;

/** Carries out a {@link PairOrder} on its first rank's driver. A link that fails or falls silent ends this pair only. */
final class PairRun {
    private static final int ATTEMPTS = 3;
    private static final long JIT_PATIENCE_NS = TimeUnit.SECONDS.toNanos(2);
    private static final Effort JIT_ROUND = new Effort(20_000_000, 1);
    private static final long QUIET_COMPILING_MS = 4;

    private final Rank rank;
    private final PairOrder order;
    private final Work work;
    private final IntConsumer barriers;
    private final List<Integer> seats;
    private final PeerCalls calls;
    private final List<PairResult.Leg> legs = new ArrayList<>();
    private final List<PairResult.Trouble> troubles = new ArrayList<>();
    private final List<PairResult.Sighting> sightings = new ArrayList<>();
    private int turn = -1;

    private record Attempt(TrialCommands.Measured measured, Interference responder, Lead.Ending ending) {}

    private static final class Refused extends RunFailure {
        private static final long serialVersionUID = 1;

        private final int seat;

        Refused(Workload workload, Lead.Refusal refusal) {
            super("cannot take " + workload + ": " + refusal.reason());
            seat = refusal.seat();
        }
    }

    /** {@code barriers} passes the barriers of the step up to the one with that number. */
    PairRun(Rank rank, PairOrder order, IntConsumer barriers) {
        this.rank = rank;
        this.order = order;
        this.barriers = barriers;
        work = order.work();
        seats = order.members().stream().map(Lead.Member::seat).toList();
        calls = new PeerCalls(rank, seats, order.patienceNs());
    }

    PairResult run() {
        rank.node().meet(seats.get(1), order.follower().get(0));
        try {
            measure();
        } catch (Refused e) {
            trouble(PairResult.Kind.REFUSED, e.seat, e);
        } catch (RankError e) {
            trouble(recover(), e.rank(), e);
        } catch (PeerCalls.Silence e) {
            trouble(recover(), OneFactor.NOBODY, e);
        }
        rank.node().part(seats.get(1));
        return new PairResult(legs, troubles, sightings, rank.clock().nowMs());
    }

    private void measure() {
        boolean betweenHosts = !LinkClasses.withinHost(order.linkClass());
        List<PairCommands.Greeting> greetings =
                calls.askEach(seats, seat -> new PairCommands.Greet(peerOf(seat), betweenHosts));
        calls.askEach(
                seats,
                seat -> new LinkCommands.Connect(Map.of(
                        peerOf(seat), greetings.get(seats.indexOf(peerOf(seat))).address())));
        if (work.settleJit() && (greetings.get(0).cold() || greetings.get(1).cold())) {
            settleJit();
        }
        boolean describe = greetings.get(0).undescribed() || greetings.get(1).undescribed();
        for (turn = 0; turn < work.turns().size(); turn++) {
            if (order.allows(work.turns().get(turn))) {
                takeTurn(work.turns().get(turn), describe);
            }
        }
        turn = -1;
        calls.askEach(seats, seat -> new PairCommands.Part(betweenHosts, work.settleJit()));
    }

    /** Runs short messages of each pattern, in both roles, until the ranks have nearly stopped compiling. */
    private void settleJit() {
        List<Workload> brief =
                work.workloads().stream().map(Workload::brief).distinct().toList();
        long deadlineNs = System.nanoTime() + JIT_PATIENCE_NS;
        long compilingMs = 0;
        long beforeMs;
        do {
            for (Workload workload : brief) {
                for (boolean back : List.of(false, true)) {
                    attempt(workload, back, false, new TrialCommands.Run(Effort.NONE, JIT_ROUND, false), false);
                }
            }
            beforeMs = compilingMs;
            List<Long> each = calls.askEach(seats, seat -> new PairCommands.AskCompilingMs());
            compilingMs = each.get(0) + each.get(1);
        } while (compilingMs - beforeMs > QUIET_COMPILING_MS && System.nanoTime() - deadlineNs < 0);
    }

    /** It is made again, apart from the other pairs, if a rank was suspended. */
    private void takeTurn(Work.Turn way, boolean describe) {
        Workload workload = work.workloads().get(way.series());
        for (int attempts = 1; ; attempts++) {
            TrialCommands.Run run = new TrialCommands.Run(work.warmup(), work.measured(), work.held() && attempts == 1);
            Attempt attempt = attempt(workload, way.back(), describe, run, true);
            TrialCommands.Inspection src = attempt.ending().inspections().get(0);
            TrialCommands.Inspection dst = attempt.ending().inspections().get(1);
            Damage damage = dst.damage() != null ? dst.damage() : src.damage();
            if (damage == null && (src.suspended() || dst.suspended()) && attempts < ATTEMPTS) {
                continue;
            }
            if (src.carrier() != null && dst.carrier() != null) {
                sightings.add(new PairResult.Sighting(
                        way.series(), order.from(way), order.to(way), src.carrier(), dst.carrier()));
            }
            if (damage == null) {
                TrialCommands.Measured measured = attempt.measured();
                legs.add(new PairResult.Leg(
                        turn, measured.samples(), context(attempt), requireNonNull(measured.span())));
            } else {
                int receiver = dst.damage() != null ? order.to(way) : order.from(way);
                troubles.add(new PairResult.Trouble(
                        PairResult.Kind.CORRUPT, order.src(), order.dst(), turn, receiver, damage.describe()));
            }
            return;
        }
    }

    /** The responder starts only after the barrier, as it may spin on the core that its rank's part of the barrier needs. */
    private Attempt attempt(Workload workload, boolean back, boolean describe, TrialCommands.Run run, boolean inStep) {
        List<Lead.Member> members =
                back ? List.of(order.members().get(1), order.members().get(0)) : order.members();
        int initiator = members.get(0).seat();
        int barrier = turn * work.barriersPerTurn();
        Lead lead = new Lead(calls, new Lead.Order(workload, members, describe));
        lead.prepare().ifPresent(refusal -> {
            throw new Refused(workload, refusal);
        });
        if (inStep && !run.held()) {
            barriers.accept(barrier);
        }
        lead.respond(run.warmup());
        CompletableFuture<TrialCommands.Measured> running = calls.send(initiator, run);
        Interference whileHeld = run.held() ? hold(initiator, barrier) : null;
        TrialCommands.Measured measured = calls.await(running);
        Lead.Ending ending = lead.end(measured.stopCount(), true);
        return new Attempt(
                measured, whileHeld != null ? whileHeld : ending.responders().get(0), ending);
    }

    /** Lets the pair measure once all have traffic, and stop once all have measured. Returns what disturbed the responder between. */
    private Interference hold(int initiator, int barrier) {
        calls.ask(initiator, new TrialCommands.Gate(Gates.WARM));
        barriers.accept(barrier);
        Interference before = calls.ask(peerOf(initiator), new TrialCommands.Observe());
        calls.ask(initiator, new TrialCommands.Gate(Gates.MEASURED));
        Interference after = calls.ask(peerOf(initiator), new TrialCommands.Observe());
        barriers.accept(barrier + 1);
        calls.ask(initiator, new TrialCommands.Gate(Gates.END));
        return after.since(before);
    }

    /** How long a suspension lasted is not known, so it excuses everything. */
    private Cell.Context context(Attempt attempt) {
        Interference src = attempt.measured().interference();
        Interference dst = attempt.responder();
        boolean oneCore = LinkClasses.sharesCore(order.linkClass());
        long excusedNs = src.suspensions() + dst.suspensions() > 0
                ? src.elapsedNs()
                : Math.max(src.heldUpNs(oneCore ? dst.runningNs() : 0), dst.heldUpNs(oneCore ? src.runningNs() : 0));
        List<TrialCommands.Inspection> both = attempt.ending().inspections();
        return new Cell.Context(
                work.pass(),
                rank.clock().nowMs(),
                (double) excusedNs,
                both.get(0).retransmissions() + both.get(1).retransmissions());
    }

    private PairResult.Kind recover() {
        PeerCalls afresh = new PeerCalls(rank, seats, order.patienceNs());
        try {
            if (afresh.askEach(seats, seat -> new LinkCommands.Abandon()).contains(false)) {
                return PairResult.Kind.STUCK;
            }
            afresh.askEachLocally(seats, seat -> new LinkCommands.Recover());
            return PairResult.Kind.DEAD;
        } catch (RankError | PeerCalls.Silence e) {
            return PairResult.Kind.STUCK;
        }
    }

    private void trouble(PairResult.Kind kind, int seat, RunFailure why) {
        int culprit = seat == seats.get(0) ? order.src() : seat == seats.get(1) ? order.dst() : OneFactor.NOBODY;
        troubles.add(new PairResult.Trouble(kind, order.src(), order.dst(), turn, culprit, RunFailure.explain(why)));
    }

    private int peerOf(int seat) {
        return seats.get(seat == seats.get(0) ? 1 : 0);
    }
}
