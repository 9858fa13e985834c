package org.linkgauge.internal.job.step;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.control.RankError;
import org.linkgauge.internal.job.rank.Command;
import org.linkgauge.internal.job.rank.PeerCalls;
import org.linkgauge.internal.job.rank.Rank;

/**
 * One rank's part in the barrier of all ranks. It runs on the control channel, because the link under test cannot be
 * trusted with it. Reports are added up on the way to the root, which hands each step to the launcher.
 */
public final class StepBarrier {
    private final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
    private final BlockingQueue<CompletableFuture<Taken>> takers = new LinkedBlockingQueue<>();
    private long stepFromNs;

    /** A child that waits; or with an error, one that never will. */
    private record Arrival(
            @Nullable StepReport report,
            long atNs,
            CompletableFuture<Release> release,
            @Nullable RankError error) {}

    /** @param heldNs how long the parent kept the child waiting, and {@code clockNs} the job's time when it let it go */
    record Release(boolean endsWalk, long clockNs, long heldNs) {}

    /** A child's whole subtree has arrived. At the end of a step, it has a report. */
    record Arrive(@Nullable StepReport report) implements Command.Deferred<Release> {
        @Override
        public Class<Release> replyType() {
            return Release.class;
        }

        @Override
        public CompletableFuture<Release> start(Rank rank) {
            CompletableFuture<Release> release = new CompletableFuture<>();
            of(rank).arrivals.add(new Arrival(report, System.nanoTime(), release, null));
            return release;
        }
    }

    /** The report of all ranks, and how long the step took. */
    public record Taken(StepReport report, long durationNs) {}

    /** Asks the root for the next step that ends. The ranks get ahead of the launcher by no more steps than it has asked for. */
    public record Take() implements Command.Deferred<Taken> {
        @Override
        public Class<Taken> replyType() {
            return Taken.class;
        }

        @Override
        public CompletableFuture<Taken> start(Rank rank) {
            CompletableFuture<Taken> taken = new CompletableFuture<>();
            of(rank).takers.add(taken);
            return taken;
        }
    }

    private StepBarrier() {}

    static StepBarrier of(Rank rank) {
        return rank.keep(StepBarrier.class, StepBarrier::new);
    }

    void beginWalk() {
        stepFromNs = System.nanoTime();
    }

    void childFailed(RankError error) {
        arrivals.add(new Arrival(null, 0, new CompletableFuture<>(), error));
    }

    /** Waits for all ranks. With a report it ends a step, and returns whether that ends the walk. */
    boolean pass(Rank rank, int children, @Nullable StepReport own) {
        List<Arrival> waiting = new ArrayList<>();
        List<StepReport> parts = new ArrayList<>();
        while (waiting.size() < children) {
            Arrival arrival = take(arrivals);
            if (arrival.error() != null) {
                // It is no fault of the pair that this rank may be leading.
                throw new CompletionException(arrival.error());
            }
            waiting.add(arrival);
            if (arrival.report() != null) {
                parts.add(arrival.report());
            }
        }
        if (own != null) {
            parts.add(own);
        }
        StepReport sum = own == null ? null : StepReport.sum(parts);
        boolean endsWalk = rank.number() == 0 ? handOver(sum) : askParent(rank, sum);
        for (Arrival arrival : waiting) {
            arrival.release().complete(new Release(endsWalk, rank.clock().nowNs(), System.nanoTime() - arrival.atNs()));
        }
        return endsWalk;
    }

    private boolean handOver(@Nullable StepReport report) {
        if (report == null) {
            return false;
        }
        CompletableFuture<Taken> taker = take(takers);
        long fromNs = stepFromNs;
        stepFromNs = System.nanoTime();
        taker.complete(new Taken(report, stepFromNs - fromNs));
        return report.endsWalk();
    }

    private static boolean askParent(Rank rank, @Nullable StepReport report) {
        long sentNs = System.nanoTime();
        Release release = new PeerCalls(rank).ask(rank.tree().parent(rank.number()), new Arrive(report));
        long nowNs = System.nanoTime();
        rank.clock().adjust(release.clockNs(), nowNs, Math.max(0, nowNs - sentNs - release.heldNs()));
        return release.endsWalk();
    }

    private static <T> T take(BlockingQueue<T> queue) {
        try {
            return queue.take();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RunFailure("interrupted", e);
        }
    }
}
