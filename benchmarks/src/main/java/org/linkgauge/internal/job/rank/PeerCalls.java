package org.linkgauge.internal.job.rank;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.control.RankError;

/**
 * The commands that a driver has sent to the ranks of one point or pair. If one of them fails, so does the wait for any
 * other. Only the driver's thread uses it.
 */
public final class PeerCalls {
    private static final int POLLS = 10;

    private final Rank rank;
    private final List<Integer> watched;
    private final long patienceNs;
    private final Thread driver = Thread.currentThread();
    private final AtomicReference<@Nullable RankError> failure = new AtomicReference<>();

    /** Both ranks have answered throughout the time, and their link has moved nothing. */
    public static final class Silence extends RunFailure {
        private static final long serialVersionUID = 1;

        Silence(long patienceNs) {
            super("no progress for " + Durations.format(Duration.ofNanos(patienceNs)));
        }
    }

    /** Waits without end. The launcher watches for a stall. */
    public PeerCalls(Rank rank) {
        this(rank, List.of(), 0);
    }

    /** Gives up when the links of the watched ranks move nothing for so long. */
    public PeerCalls(Rank rank, List<Integer> watched, long patienceNs) {
        this.rank = rank;
        this.watched = watched;
        this.patienceNs = patienceNs;
    }

    public <R> CompletableFuture<R> send(int to, Command<R> command) {
        CompletableFuture<R> reply = rank.send(to, command);
        var unused = reply.whenComplete((value, error) -> {
            if (error != null) {
                failure.compareAndSet(null, rank.blame(error));
            }
            LockSupport.unpark(driver);
        });
        return reply;
    }

    public <R> R ask(int to, Command<R> command) {
        return await(send(to, command));
    }

    /** Commands several ranks at once. The replies are in the order of the ranks given. */
    public <R> List<R> askEach(List<Integer> ranks, IntFunction<Command<R>> command) {
        return askEach(ranks, command, patienceNs);
    }

    /** The same for work within each rank, such as filling buffers, of which the link's usual pace says nothing. */
    public <R> List<R> askEachLocally(List<Integer> ranks, IntFunction<Command<R>> command) {
        return askEach(
                ranks,
                command,
                TimeUnit.MILLISECONDS.toNanos(rank.node().ticket().timeoutMs()));
    }

    public <R> R await(CompletableFuture<R> reply) {
        return await(reply, patienceNs);
    }

    private <R> List<R> askEach(List<Integer> ranks, IntFunction<Command<R>> command, long limitNs) {
        List<CompletableFuture<R>> sent = new ArrayList<>();
        for (int to : ranks) {
            sent.add(send(to, command.apply(to)));
        }
        List<R> replies = new ArrayList<>();
        for (CompletableFuture<R> reply : sent) {
            replies.add(await(reply, limitNs));
        }
        return replies;
    }

    /** It counts polls that were answered and not time, so a rank that is suspended or cut off is never a dead link. */
    private <R> R await(CompletableFuture<R> reply, long limitNs) {
        long seen = -1;
        int quietPolls = 0;
        while (!arrives(reply, watched.isEmpty() ? Long.MAX_VALUE : limitNs / POLLS)) {
            long activity = 0;
            for (int each : watched) {
                CompletableFuture<Long> poll = send(each, new LinkCommands.AskActivity());
                arrives(poll, Long.MAX_VALUE);
                activity += poll.join();
            }
            quietPolls = activity == seen ? quietPolls + 1 : 1;
            seen = activity;
            if (quietPolls == POLLS && !reply.isDone()) {
                throw new Silence(limitNs);
            }
        }
        return reply.join();
    }

    private boolean arrives(CompletableFuture<?> reply, long withinNs) {
        long startNs = System.nanoTime();
        while (!reply.isDone() || reply.isCompletedExceptionally()) {
            RankError error = failure.get();
            if (error != null) {
                throw error;
            }
            if (driver.isInterrupted()) {
                throw new RunFailure("interrupted");
            }
            long leftNs = withinNs - (System.nanoTime() - startNs);
            if (leftNs <= 0) {
                return false;
            }
            LockSupport.parkNanos(leftNs);
        }
        return true;
    }
}
