package org.linkgauge.internal.job.control;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.platform.host.Network;

/**
 * The launcher's node. Every rank joins it, and all but a few then move to their parents. It passes on what ranks cannot
 * send each other directly, and it alone decides that a rank is lost.
 */
public final class Hub extends Node {
    /** With these, a stopped rank is named before the job's time-out could blame the link. */
    private static final int PINGS_PER_TIMEOUT = 10;

    private static final int PINGS_MISSED = 7;

    /** A rank that has lost its parent comes back to the hub within so many beats, if it lives. */
    private static final int BEATS_TO_RETURN = RankNode.SILENT_BEATS + 1;

    private static final String ENDED = "ended unexpectedly";
    private static final String SILENT = "stopped answering: it is suspended, or its host is down or unreachable";

    private final int ranks;
    private final Ticket ticket;
    private final Map<Integer, Member> members = new HashMap<>();
    private final Map<Integer, Doubt> doubts = new LinkedHashMap<>();
    private final Map<Integer, Loss> losses = new LinkedHashMap<>();
    private long ranNs;
    private long activity;
    private long progressNs = System.nanoTime();
    private long awakeNs = progressNs;
    private boolean overslept;
    private @Nullable IOException exhausted;

    /** A rank that the hub can no longer talk to; {@code cause} is a phrase that follows the rank's name. */
    public record Loss(int rank, String cause) {}

    private record Member(InetAddress remote, InetAddress local) {}

    /** A rank that its parent misses. Only their connection may have failed, so it has until then to come back. */
    private record Doubt(Loss loss, long untilNs) {}

    /** Listens on loopback, or on all addresses, at a port or with 0 at any. */
    public Hub(int ranks, boolean loopbackOnly, int port, Duration timeout) {
        this(ranks, loopbackOnly, port, timeout, Tree.USUAL);
    }

    Hub(int ranks, boolean loopbackOnly, int port, Duration timeout, Tree tree) {
        super(HUB, new Reactor());
        this.ranks = ranks;
        List<String> addresses = loopbackOnly
                ? List.of()
                : Network.interfaces().stream()
                        .flatMap(device -> Network.addresses(device).stream())
                        .filter(address -> !address.isLoopbackAddress())
                        .map(Network::literal)
                        .toList();
        try {
            ticket = new Ticket(
                    Host.networkId(),
                    addresses,
                    listen(loopbackOnly, port, ranks),
                    Secrets.token(),
                    timeout.toMillis(),
                    tree);
        } catch (IOException e) {
            throw new RunFailure(
                    "cannot listen on control port " + port + " of " + Host.name() + ": " + e.getMessage()
                            + "; choose another --control-port, or leave it out",
                    e);
        }
        reactor().add(this, ticket.beatNs());
    }

    @Override
    public Ticket ticket() {
        return ticket;
    }

    public synchronized boolean joined(int rank) {
        return members.containsKey(rank);
    }

    /** The address from which a rank that has joined came. */
    public synchronized InetAddress addressOf(int rank) {
        return requireNonNull(members.get(rank)).remote();
    }

    /** The address of the hub that a rank that has joined reached. */
    public synchronized InetAddress addressReachedBy(int rank) {
        return requireNonNull(members.get(rank)).local();
    }

    @Override
    public synchronized CompletableFuture<byte[]> call(int rank, byte[] request) {
        progressNs = System.nanoTime();
        return super.call(rank, request);
    }

    /** Fails if a rank could not be let in for lack of descriptors. */
    public synchronized void requireRoom() {
        if (exhausted != null) {
            throw new RunFailure("cannot let a rank join: " + RunFailure.explain(exhausted));
        }
    }

    /** The ranks lost so far, earliest first. */
    public synchronized List<Loss> losses() {
        return List.copyOf(losses.values());
    }

    /** Whether some rank is missed, and not yet known to be lost or alive. */
    public synchronized boolean inDoubt() {
        return !doubts.isEmpty();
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

    @Override
    long pingIntervalNs() {
        return ticket.timeoutNs() / PINGS_PER_TIMEOUT;
    }

    @Override
    void route(Frame mail, @Nullable Connection from) {
        Connection child = childToward((int) mail.number());
        if (child != null) {
            child.send(mail);
        }
    }

    @Override
    void overdue(int rank) {
        Connection child = childToward(rank);
        if (child != null && !child.busy()) {
            mail().resend(rank);
        }
    }

    @Override
    void deliver(Letter letter) {
        progressNs = System.nanoTime();
        super.deliver(letter);
    }

    @Override
    void take(Letter letter) {
        int rank = letter.about();
        long returnNs = BEATS_TO_RETURN * ticket.beatNs();
        long silentNs = PINGS_MISSED * pingIntervalNs() - RankNode.SILENT_BEATS * ticket.beatNs();
        if (!children().containsKey(rank)) {
            doubts.putIfAbsent(
                    rank,
                    letter.kind() == Letter.HUNG_UP
                            ? new Doubt(new Loss(rank, ENDED), ranNs + returnNs)
                            : new Doubt(new Loss(rank, SILENT), ranNs + Math.max(returnNs, silentNs)));
        }
    }

    @Override
    void take(Frame leave, Connection from) {
        children().remove(from.peer(), from);
        from.close(new EOFException());
    }

    @Override
    void welcome(Connection caller, String build) {
        int rank = caller.peer();
        if (rank < 0 || rank >= ranks || children().containsKey(rank) || losses.containsKey(rank)) {
            caller.close(new IOException("it is a stranger"));
            return;
        }
        children().put(rank, caller);
        doubts.remove(rank);
        members.putIfAbsent(
                rank,
                new Member(caller.socket().getInetAddress(), caller.socket().getLocalAddress()));
        progressNs = System.nanoTime();
        if (!build.equals(Installation.build())) {
            lose(new Loss(
                    rank,
                    "runs Linkgauge " + build + ", but this is " + Installation.build()
                            + "; install one version on all hosts"));
            caller.close(new EOFException());
        }
    }

    @Override
    void ended(Connection connection, IOException cause) {
        if (children().remove(connection.peer(), connection)) {
            // When one rank dies, mpirun and srun kill the others, so one that was missed before went first.
            List.copyOf(doubts.values()).stream()
                    .map(Doubt::loss)
                    .filter(loss -> loss.cause().equals(ENDED))
                    .forEach(this::lose);
            lose(new Loss(connection.peer(), cause instanceof SocketTimeoutException ? SILENT : ENDED));
        }
    }

    /** Otherwise the caller hung up, and a rank that could not get in is reported as one that never joined. */
    @Override
    void refused(IOException cause) {
        exhausted = RunFailure.namesALimit(RunFailure.explain(cause)) ? cause : exhausted;
    }

    @Override
    void elapse(long ns) {
        noteSleep();
        ranNs += ns;
        progressNs = activityBelow() == activity ? progressNs : System.nanoTime();
        activity = activityBelow();
        for (Connection child : List.copyOf(children().values())) {
            if (child.silentNs > (PINGS_MISSED + 0.5) * pingIntervalNs()) {
                child.close(new SocketTimeoutException());
            }
        }
        for (Doubt doubt : List.copyOf(doubts.values())) {
            if (ranNs > doubt.untilNs()) {
                lose(doubt.loss());
            }
        }
    }

    private void lose(Loss loss) {
        doubts.remove(loss.rank());
        losses.putIfAbsent(loss.rank(), loss);
    }

    /** The reactor wakes for every ping, so a longer gap is a suspension, and no time without progress. */
    private void noteSleep() {
        long nowNs = System.nanoTime();
        if (nowNs - awakeNs > 2 * pingIntervalNs()) {
            overslept |= nowNs - awakeNs > PINGS_PER_TIMEOUT * pingIntervalNs();
            progressNs = nowNs;
        }
        awakeNs = nowNs;
    }
}
