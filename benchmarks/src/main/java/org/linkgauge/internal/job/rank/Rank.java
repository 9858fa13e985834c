package org.linkgauge.internal.job.rank;

import static java.util.Objects.requireNonNull;

import java.net.Socket;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.link.Staging;
import org.linkgauge.internal.job.control.RankError;
import org.linkgauge.internal.job.control.RankNode;
import org.linkgauge.internal.job.control.Reactor;
import org.linkgauge.internal.job.control.Ticket;
import org.linkgauge.internal.job.control.Tree;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.host.Retransmissions;
import org.linkgauge.internal.platform.host.TcpTraffic;

/**
 * One member of a job. The thread that calls {@link #serve} owns the link and runs commands in order. The control
 * thread listens, so that the rank answers, and can exit, even while the owner is stuck in a library. The driver's
 * thread leads other ranks through a point or a step.
 */
public final class Rank {
    private static final long IDLE_POLL_MS = 2;
    private static final long SLEEPING_POLL_MS = 100;

    private final int number;
    private final Listener listener;
    private final RankNode node;
    private final BlockingQueue<Runnable> inbox = new LinkedBlockingQueue<>();
    private final ThreadPoolExecutor driver =
            new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> {
                Thread thread = new Thread(task, "linkgauge-driver");
                thread.setDaemon(true);
                return thread;
            });
    private final Map<Class<?>, Object> kept = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private final JmhDriver jmh = new JmhDriver();
    private final JobClock clock = new JobClock();
    private TcpTraffic.Sockets linkSockets;
    private volatile @Nullable Retransmissions retransmissions;
    private volatile @Nullable Link link;
    private volatile @Nullable Trial trial;
    private @Nullable Gpu gpu;
    private Staging staging = Staging.NONE;
    private volatile boolean dismissed;
    private volatile boolean broken;

    /** Takes the node's calls. */
    private final class Listener implements RankNode.Owner {
        private final Runnable onLoss;
        private long requests;

        Listener(Runnable onLoss) {
            this.onLoss = onLoss;
        }

        @Override
        public void serve(RankNode.Request request) {
            requests++;
            var unused = run(Wire.decode(request.body())).whenComplete((reply, error) -> {
                if (error == null) {
                    node.reply(request, Wire.encodeReply(reply));
                } else {
                    node.fail(request, blame(error));
                }
            });
        }

        @Override
        public long activity() {
            return requests + linkActivity();
        }

        @Override
        public void givingUp(Socket shortcut) {
            Retransmissions counting = retransmissions;
            if (counting != null) {
                counting.keep(shortcut);
            }
        }

        @Override
        public void hubGone() {
            driver.shutdownNow();
            if (released.complete(null) && !dismissed) {
                onLoss.run();
            }
        }
    }

    private Rank(Ticket ticket, int number, Runnable onLoss, Reactor reactor) {
        this.number = number;
        listener = new Listener(onLoss);
        node = new RankNode(ticket, number, listener, reactor);
        linkSockets = TcpTraffic.Sockets.allBut(node::owns);
    }

    /** Joins a job. {@code onLoss} runs, on another thread, if the hub goes before it has dismissed this rank. */
    public static Rank join(Ticket ticket, int number, Runnable onLoss) {
        return join(ticket, number, onLoss, new Reactor());
    }

    static Rank join(Ticket ticket, int number, Runnable onLoss, Reactor reactor) {
        Rank rank = new Rank(ticket, number, onLoss, reactor);
        rank.node.join();
        // A thread that started later would inherit the owner's core.
        rank.driver.prestartCoreThread();
        return rank;
    }

    /** Runs commands until the rank is dismissed, and then passes on its children's mail until the hub hangs up. */
    public void serve() {
        serveUntil(() -> dismissed, Long.MAX_VALUE);
        released.join();
        hangUp();
    }

    /** An exiting JVM waits 300 ms for a thread that is in a system call, as the control thread is until this. */
    void hangUp() {
        node.close();
        listener.hubGone();
    }

    /** Commands a rank, or this one. The reply may be a {@link RankError}. */
    public <R> CompletableFuture<R> send(int to, Command<R> command) {
        return to == number
                ? run(command)
                : node.call(to, Wire.encode(command)).thenApply(reply -> Wire.decodeReply(command, reply));
    }

    /** Whose fault the failure of a command is: this rank's, unless another has reported it. */
    public RankError blame(Throwable error) {
        Throwable cause = error instanceof CompletionException ? requireNonNull(error.getCause()) : error;
        return cause instanceof RankError known ? known : new RankError(number, RunFailure.explain(cause));
    }

    /** The one object of a class that commands keep between them. */
    public <T> T keep(Class<T> type, Supplier<T> first) {
        return type.cast(kept.computeIfAbsent(type, unused -> first.get()));
    }

    public RankNode node() {
        return node;
    }

    public Tree tree() {
        return node.ticket().tree();
    }

    public JobClock clock() {
        return clock;
    }

    /** Runs commands until something holds. */
    public void serveUntil(BooleanSupplier condition) {
        serveUntil(condition, SLEEPING_POLL_MS);
    }

    private void serveUntil(BooleanSupplier condition, long sleepMs) {
        if (gpu != null) {
            // Under plain JMH, another thread may end what the worker began.
            gpu.enter();
        }
        try {
            while (!condition.getAsBoolean()) {
                Link open = link;
                boolean serving = open != null && open.needsProgress();
                Runnable task = inbox.poll(serving ? IDLE_POLL_MS : sleepMs, TimeUnit.MILLISECONDS);
                if (task != null) {
                    task.run();
                } else if (open != null && !broken) {
                    open.progress();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RunFailure("interrupted", e);
        }
    }

    public int number() {
        return number;
    }

    boolean hasLink() {
        return link != null;
    }

    public Link link() {
        return requireNonNull(link, "no link is open");
    }

    /** The point in hand. */
    public Trial trial() {
        return requireNonNull(trial, "no point is prepared");
    }

    /** The packets that the link has sent again since this was last asked. */
    public int takeRetransmissions() {
        if (retransmissions == null) {
            retransmissions = new Retransmissions("/sys", linkSockets);
        }
        return retransmissions.take();
    }

    TcpTraffic.Sockets linkSockets() {
        return linkSockets;
    }

    /** For a rank that shares its process with others, whose sockets are not its link's. */
    void adopt(TcpTraffic.Sockets own) {
        linkSockets = own;
    }

    JmhDriver jmh() {
        return jmh;
    }

    void adopt(Gpu opened) {
        gpu = opened;
    }

    @Nullable
    Gpu gpu() {
        return gpu;
    }

    Staging staging() {
        return staging;
    }

    void agree(Staging agreed) {
        staging = agreed;
    }

    void adopt(Link opened) {
        link = opened;
    }

    /** Frees the point in hand, if any, and takes on the next. */
    void replaceTrial(@Nullable Trial next) {
        Trial previous = trial;
        trial = next;
        if (previous != null) {
            previous.close();
        }
    }

    void dismiss() {
        Link open = link();
        link = null;
        open.close();
        if (gpu != null) {
            // Libraries still use the context as they close.
            gpu.close();
            gpu = null;
        }
        jmh.close();
        dismissed = true;
    }

    /** Lets a link that was abandoned be used again, and drops the point in hand. */
    void recover() {
        link().recover();
        replaceTrial(null);
        broken = false;
    }

    long linkActivity() {
        Link open = link;
        return open == null ? 0 : open.activity();
    }

    private <R> CompletableFuture<R> run(Command<R> command) {
        if (command instanceof Command.Deferred<R> deferred) {
            return deferred.start(this);
        }
        CompletableFuture<R> reply = new CompletableFuture<>();
        Executor lane = command.outOfBand() ? Runnable::run : command.driving() ? driver : inbox::add;
        lane.execute(() -> {
            try {
                reply.complete(command.execute(this));
            } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
                broken |= !command.driving();
                if (!RunFailure.expected(e) && !(e.getCause() instanceof RankError)) {
                    e.printStackTrace(System.err);
                }
                reply.completeExceptionally(e);
            }
        });
        return reply;
    }
}
