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
    private final List<Arrival> arrivals = new ArrayList<>();
    private final BlockingQueue<CompletableFuture<Taken>> takers = new LinkedBlockingQueue<>();
    private @Nullable RankError childFailure;
    private int awaited;
    private long stepFromNs;

    /** A child that waits. */
    private record Arrival(@Nullable StepReport report, long atNs, CompletableFuture<Release> release) {}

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
            of(rank).arrive(new Arrival(report, System.nanoTime(), release));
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

    synchronized void childFailed(RankError error) {
        childFailure = childFailure == null ? error : childFailure;
        notifyAll();
    }

    /** Waits for all ranks. With a report it ends a step, and returns whether that ends the walk. */
    boolean pass(Rank rank, int children, @Nullable StepReport own) {
        try {
            return pass(rank, await(children), own);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RunFailure("interrupted", e);
        }
    }

    /** Waking the driver is costly, so only the last child does it. */
    private synchronized void arrive(Arrival arrival) {
        arrivals.add(arrival);
        if (arrivals.size() == awaited) {
            notifyAll();
        }
    }

    private synchronized List<Arrival> await(int children) throws InterruptedException {
        awaited = children;
        while (arrivals.size() < children) {
            if (childFailure != null) {
                // It is no fault of the pair that this rank may be leading.
                throw new CompletionException(childFailure);
            }
            wait();
        }
        List<Arrival> all = List.copyOf(arrivals);
        arrivals.clear();
        return all;
    }

    private boolean pass(Rank rank, List<Arrival> waiting, @Nullable StepReport own) throws InterruptedException {
        List<StepReport> parts = new ArrayList<>();
        for (Arrival arrival : waiting) {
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

    private boolean handOver(@Nullable StepReport report) throws InterruptedException {
        if (report == null) {
            return false;
        }
        CompletableFuture<Taken> taker = takers.take();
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
}
