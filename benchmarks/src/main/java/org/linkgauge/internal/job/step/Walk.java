package org.linkgauge.internal.job.step;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.job.rank.Command;
import org.linkgauge.internal.job.rank.PeerCalls;
import org.linkgauge.internal.job.rank.Rank;

/**
 * Has all ranks take some steps by themselves. The launcher gives it to rank 0, and each rank to its children. A step in
 * which a pair dies is the last.
 *
 * @param rule null if every stage lists its partners
 */
public record Walk(Work work, Seating seating, @Nullable OneFactor rule, List<Stage> stages) implements Command.Plain {
    /**
     * One step.
     *
     * @param partners by rank; null to follow the rule, at {@code index}
     */
    @SuppressWarnings("ArrayRecordComponent") // Stages are never compared.
    public record Stage(int step, int index, int @Nullable [] partners) {}

    @Override
    public boolean driving() {
        return true;
    }

    @Override
    public void perform(Rank rank) {
        StepBarrier barrier = StepBarrier.of(rank);
        barrier.beginWalk();
        if (rank.number() > 0) {
            int parent = rank.tree().parent(rank.number());
            rank.node().meet(parent, seating.directory().get(parent));
        }
        PeerCalls calls = new PeerCalls(rank);
        List<CompletableFuture<Done>> below = new ArrayList<>();
        for (int child : rank.tree().children(rank.number(), seating.directory().size())) {
            CompletableFuture<Done> walking = calls.send(child, this);
            below.add(walking);
            var unused = walking.whenComplete((done, error) -> {
                if (error != null) {
                    barrier.childFailed(rank.blame(error));
                }
            });
        }
        int own = seating.rankAt(rank.number());
        IntUnaryOperator byRule =
                rule == null || own == OneFactor.NOBODY ? index -> OneFactor.NOBODY : rule.partnersOf(own);
        for (Stage stage : stages) {
            int[] listed = stage.partners();
            int partner = listed == null || own == OneFactor.NOBODY ? byRule.applyAsInt(stage.index()) : listed[own];
            if (barrier.pass(rank, below.size(), step(rank, below.size(), stage.step(), own, partner))) {
                break;
            }
        }
        below.forEach(calls::await);
    }

    /** The lower rank of a pair leads it. Every rank passes every barrier, whatever becomes of its pair. */
    private StepReport step(Rank rank, int children, int step, int own, int partner) {
        AtomicInteger passed = new AtomicInteger();
        IntConsumer barriers = last -> {
            for (; passed.get() <= last; passed.incrementAndGet()) {
                StepBarrier.of(rank).pass(rank, children, null);
            }
        };
        StepReport report = StepReport.NOTHING;
        if (partner > own && seating.seats()[partner] != OneFactor.NOBODY) {
            PairOrder order = seating.order(work, own, partner);
            report = StepReport.of(step, order, new PairRun(rank, order, barriers).run());
        }
        barriers.accept(work.turns().size() * work.barriersPerTurn() - 1);
        return report;
    }
}
