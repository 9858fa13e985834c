package org.linkgauge.internal.job.rank;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.link.Staging;
import org.linkgauge.internal.job.control.Ticket;
import org.linkgauge.internal.job.control.Uplink;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.host.Retransmissions;

/**
 * One member of a job. The thread that calls {@link #serve} owns the link and runs the commands in order. A second
 * thread listens to the hub, so that the rank answers, and can exit, even while the owner is stuck in a library.
 */
public final class Rank {
    private static final long IDLE_POLL_MS = 2;
    private static final long SLEEPING_POLL_MS = 100;

    private final int number;
    private final Uplink uplink;
    private final BlockingQueue<Runnable> inbox = new LinkedBlockingQueue<>();
    private final JmhDriver jmh = new JmhDriver();
    private @Nullable Retransmissions retransmissions;
    private volatile @Nullable Link link;
    private volatile @Nullable Trial trial;
    private @Nullable Gpu gpu;
    private Staging staging = Staging.NONE;
    private volatile boolean dismissed;
    private volatile boolean broken;

    private Rank(int number, Uplink uplink) {
        this.number = number;
        this.uplink = uplink;
    }

    /** Joins a job. {@code onLoss} runs, on another thread, if the hub goes before it has dismissed this rank. */
    public static Rank join(Ticket ticket, int number, Runnable onLoss) {
        Rank rank = new Rank(number, Uplink.join(ticket, number));
        Thread listener = new Thread(() -> rank.listen(onLoss), "linkgauge-control");
        listener.setDaemon(true);
        listener.start();
        return rank;
    }

    /** Runs commands until the rank is dismissed. */
    public void serve() {
        serveUntil(() -> dismissed);
        hangUp();
    }

    void hangUp() {
        try {
            // An exiting JVM waits 300 ms for a thread that is in a system call, as the listener is.
            uplink.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs commands until something holds. */
    public void serveUntil(BooleanSupplier condition) {
        if (gpu != null) {
            // Under plain JMH, another thread may end what the worker began.
            gpu.enter();
        }
        try {
            while (!condition.getAsBoolean()) {
                Link open = link;
                boolean serving = open != null && open.needsProgress();
                Runnable task = inbox.poll(serving ? IDLE_POLL_MS : SLEEPING_POLL_MS, TimeUnit.MILLISECONDS);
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
    int takeRetransmissions() {
        if (retransmissions == null) {
            retransmissions = new Retransmissions("/sys", uplink.port());
        }
        return retransmissions.take();
    }

    int controlPort() {
        return uplink.port();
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

    private void listen(Runnable onLoss) {
        try (uplink) {
            while (true) {
                Uplink.Request request = uplink.next(this::activity);
                Command<?> command = Wire.decode(request.body());
                if (command.outOfBand()) {
                    answer(request, command);
                } else {
                    inbox.add(() -> answer(request, command));
                }
            }
        } catch (IOException hubGone) {
            if (!dismissed) {
                onLoss.run();
            }
        }
    }

    private long activity() {
        Link open = link;
        return open == null ? 0 : open.activity();
    }

    private void answer(Uplink.Request request, Command<?> command) {
        try {
            try {
                uplink.reply(request, Wire.encodeReply(command.execute(this)));
            } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
                broken = true;
                if (!RunFailure.expected(e)) {
                    e.printStackTrace(System.err);
                }
                uplink.fail(request, RunFailure.explain(e));
            }
        } catch (IOException hubGone) {
            // The listening thread sees that too.
            broken = true;
        }
    }
}
