package org.linkgauge.internal.job.control;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.platform.host.Network;

/**
 * The centre of a job's control channel. Its own thread admits ranks, delivers their replies and pings them; any thread
 * may call its methods.
 */
public final class Hub implements AutoCloseable {
    /** With these, a stopped rank is named before the job's time-out could blame the link. */
    private static final int PINGS_PER_TIMEOUT = 10;

    private static final int PINGS_MISSED = 7;

    /** Callers that have proved nothing, beyond one for each rank. More would use up the process's descriptors. */
    private static final int MOST_STRANGERS = 256;

    private final int ranks;
    private final Ticket ticket;
    private final ServerSocketChannel listener;
    private final Selector selector;
    private final Set<Caller> callers = new LinkedHashSet<>();
    private final Map<Integer, Caller> members = new HashMap<>();
    private final List<Loss> losses = new ArrayList<>();
    private long calls;
    private long progressNs = System.nanoTime();
    private long awakeNs = progressNs;
    private boolean overslept;
    private @Nullable IOException exhausted;

    /** A rank that the hub can no longer talk to; {@code cause} is a phrase that follows the rank's name. */
    public record Loss(int rank, String cause) {}

    /** Listens on loopback, or on all addresses, at a port or with 0 at any. */
    public Hub(int ranks, boolean loopbackOnly, int port, Duration timeout) {
        this.ranks = ranks;
        try {
            selector = Selector.open();
            listener = ServerSocketChannel.open().setOption(StandardSocketOptions.SO_REUSEADDR, true);
            listener.bind(
                    new InetSocketAddress(loopbackOnly ? InetAddress.getLoopbackAddress() : null, port), ranks + 64);
            listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT, (Runnable) this::accept);
        } catch (IOException e) {
            throw new RunFailure(
                    "cannot listen on control port " + port + " of " + Host.name() + ": " + e.getMessage()
                            + "; choose another --control-port, or leave it out",
                    e);
        }
        List<String> addresses = loopbackOnly
                ? List.of()
                : Network.interfaces().stream()
                        .flatMap(device -> Network.addresses(device).stream())
                        .filter(address -> !address.isLoopbackAddress())
                        .map(Network::literal)
                        .toList();
        ticket = new Ticket(
                Host.networkId(), addresses, listener.socket().getLocalPort(), Secrets.token(), timeout.toMillis());
        Thread thread = new Thread(this::serve, "linkgauge-hub");
        thread.setDaemon(true);
        thread.start();
    }

    public Ticket ticket() {
        return ticket;
    }

    public synchronized boolean joined(int rank) {
        return members.containsKey(rank);
    }

    /** The address from which a rank that has joined came. */
    public synchronized InetAddress addressOf(int rank) {
        return member(rank).remote;
    }

    /** The address of the hub that a rank that has joined reached. */
    public synchronized InetAddress addressReachedBy(int rank) {
        return member(rank).local;
    }

    /** Sends a request to a rank that has joined. If the rank is lost the reply never comes: see {@link #losses}. */
    public synchronized CompletableFuture<byte[]> call(int rank, byte[] request) {
        Caller member = member(rank);
        CompletableFuture<byte[]> reply = new CompletableFuture<>();
        member.replies.put(++calls, reply);
        member.send(new Frame(Frame.CALL, calls, request));
        progressNs = System.nanoTime();
        return reply;
    }

    /** Fails if a rank could not be let in for lack of descriptors. */
    public synchronized void requireRoom() {
        if (exhausted != null) {
            throw new RunFailure("cannot let a rank join: " + RunFailure.explain(exhausted));
        }
    }

    /** The ranks lost so far, earliest first. */
    public synchronized List<Loss> losses() {
        return List.copyOf(losses);
    }

    /** Whether the time-out is up since a rank last joined, replied or moved data. */
    public synchronized boolean stalled() {
        noteSleep();
        return System.nanoTime() - progressNs > (PINGS_PER_TIMEOUT - 1) * pingIntervalNs();
    }

    /** Whether this process has stood still for a time-out, as after Ctrl-Z. Its ranks give up after two. */
    public synchronized boolean overslept() {
        noteSleep();
        return overslept;
    }

    /** The hub's thread wakes for every ping, so a longer gap is a suspension, and no time without progress. */
    private void noteSleep() {
        long nowNs = System.nanoTime();
        if (nowNs - awakeNs > 2 * pingIntervalNs()) {
            overslept |= nowNs - awakeNs > PINGS_PER_TIMEOUT * pingIntervalNs();
            progressNs = nowNs;
        }
        awakeNs = nowNs;
    }

    /** Hangs up on every rank, which makes it exit. */
    @Override
    public synchronized void close() {
        callers.forEach(caller -> caller.line.close());
        callers.clear();
        try (listener) {
            selector.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Caller member(int rank) {
        return requireNonNull(members.get(rank));
    }

    private long pingIntervalNs() {
        return TimeUnit.MILLISECONDS.toNanos(ticket.timeoutMs()) / PINGS_PER_TIMEOUT;
    }

    private void serve() {
        long nextPingNs = System.nanoTime() + pingIntervalNs();
        try {
            while (selector.isOpen()) {
                selector.select(Math.max(1, TimeUnit.NANOSECONDS.toMillis(nextPingNs - System.nanoTime())));
                synchronized (this) {
                    noteSleep();

                    selector.selectedKeys().stream()
                            .filter(SelectionKey::isValid)
                            .forEach(key -> ((Runnable) key.attachment()).run());
                    selector.selectedKeys().clear();
                    if (System.nanoTime() - nextPingNs >= 0) {
                        List.copyOf(callers).forEach(Caller::ping);
                        nextPingNs = System.nanoTime() + pingIntervalNs();
                    }
                }
            }
        } catch (ClosedSelectorException closed) {
            // The job has ended.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void accept() {
        try {
            SocketChannel channel = listener.accept();
            if (channel != null) {
                Caller caller = new Caller(new Line(channel, selector));
                caller.line.onReady(caller::ready);
                callers.add(caller);
                if (callers.size() > ranks + MOST_STRANGERS) {
                    callers.stream()
                            .filter(any -> any.rank < 0)
                            .findFirst()
                            .ifPresent(oldest -> oldest.drop("is a stranger"));
                }
            }
        } catch (IOException e) {
            // Otherwise the caller hung up, and a rank that could not get in is reported as one that never joined.
            exhausted = RunFailure.namesALimit(RunFailure.explain(e)) ? e : exhausted;
        }
    }

    /** Whoever has connected: a stranger until it has proved the secret, and then a rank. */
    private final class Caller {
        private final Line line;
        private final InetAddress remote;
        private final InetAddress local;
        private final Map<Long, CompletableFuture<byte[]>> replies = new HashMap<>();
        private final byte[] hubNonce = Secrets.nonce();
        private byte @Nullable [] rankNonce;
        private int rank = -1;
        private int missedPings;
        private long activity;

        Caller(Line line) {
            this.line = line;
            remote = line.socket().getInetAddress();
            local = line.socket().getLocalAddress();
        }

        void ready() {
            try {
                line.flush();
                Frame frame = line.read(rank < 0 ? Frame.MAX_HANDSHAKE_BYTES : Frame.MAX_BYTES);
                if (frame != null && rank < 0) {
                    shakeHands(frame);
                } else if (frame != null) {
                    receive(frame);
                }
            } catch (IOException e) {
                drop("ended unexpectedly");
            }
        }

        void ping() {
            if (missedPings++ >= PINGS_MISSED) {
                drop("stopped answering: it is suspended, or its host is down or unreachable");
            } else if (rank >= 0) {
                send(new Frame(Frame.PING, 0));
            }
        }

        void send(Frame frame) {
            try {
                line.write(frame);
            } catch (IOException e) {
                drop("ended unexpectedly");
            }
        }

        private void shakeHands(Frame frame) {
            byte[] body = frame.body();
            if (rankNonce == null && frame.kind() == Frame.HELLO && body.length == Secrets.NONCE_BYTES) {
                rankNonce = body;
                send(new Frame(
                        Frame.HELLO, 0, Secrets.join(Secrets.proof(ticket.secret(), "hub", body, hubNonce), hubNonce)));
            } else if (rankNonce != null && isProvenJoin(frame, rankNonce)) {
                rank = (int) frame.number();
                members.put(rank, this);
                missedPings = 0;
                progressNs = System.nanoTime();
                String version = new String(
                        body, Secrets.PROOF_BYTES, body.length - Secrets.PROOF_BYTES, StandardCharsets.UTF_8);
                if (!version.equals(Installation.build())) {
                    drop("runs Linkgauge " + version + ", but this is " + Installation.build()
                            + "; install one version on all hosts");
                }
            } else {
                drop("is a stranger");
            }
        }

        private boolean isProvenJoin(Frame frame, byte[] nonce) {
            long claimed = frame.number();
            return frame.kind() == Frame.JOIN
                    && frame.body().length > Secrets.PROOF_BYTES
                    && MessageDigest.isEqual(
                            Secrets.proof(ticket.secret(), Long.toString(claimed), nonce, hubNonce),
                            Arrays.copyOf(frame.body(), Secrets.PROOF_BYTES))
                    && claimed >= 0
                    && claimed < ranks
                    && !members.containsKey((int) claimed);
        }

        private void receive(Frame frame) {
            missedPings = 0;
            if (frame.kind() == Frame.PING) {
                progressNs = frame.number() == activity ? progressNs : System.nanoTime();
                activity = frame.number();
                return;
            }
            progressNs = System.nanoTime();
            CompletableFuture<byte[]> reply = requireNonNull(replies.remove(frame.number()));
            if (frame.kind() == Frame.REPLY) {
                reply.complete(frame.body());
            } else {
                reply.completeExceptionally(new RunFailure(new String(frame.body(), StandardCharsets.UTF_8)));
            }
        }

        private void drop(String cause) {
            if (callers.remove(this) && rank >= 0) {
                losses.add(new Loss(rank, cause));
            }
            line.close();
        }
    }
}
