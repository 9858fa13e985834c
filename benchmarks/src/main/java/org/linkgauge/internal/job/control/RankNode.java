package org.linkgauge.internal.job.control;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.platform.host.Network;

/**
 * A rank's node. It has one uplink, to the hub or to its parent, its children, and a shortcut or two to ranks that it has
 * much to say to. Mail for any other rank, or whose shortcut fails, goes up to the hub and down again. If the parent
 * fails, the rank returns to the hub.
 */
public final class RankNode extends Node {
    /** After so many without a word, parent and child give up their connection. */
    static final int SILENT_BEATS = 3;

    private static final long DIAL_NS = TimeUnit.SECONDS.toNanos(2);

    private final Ticket ticket;
    private final Owner owner;
    private final Map<Integer, Connection> dialled = new HashMap<>();
    private final Map<Integer, Connection> visitors = new HashMap<>();
    private @Nullable InetSocketAddress hub;
    private @Nullable Connection uplink;
    private @Nullable Connection returning;

    /** For how long it has had no uplink, or -1 while it is not looking for one. */
    private long awayNs = -1;

    /** Whether the last shortcut could not be made, as behind a firewall. Mail then does not wait for the next. */
    private boolean walledIn;

    /** The rank that a node serves. The reactor's thread calls it. */
    public interface Owner {
        /** It is to be answered once, by {@link #reply} or {@link #fail}. */
        void serve(Request request);

        /** A count that grows while the rank gets on with its work. */
        long activity();

        void hubGone();

        /** A shortcut did not deliver in time, and is closed next. */
        default void givingUp(Socket shortcut) {}
    }

    @SuppressWarnings("ArrayRecordComponent") // Requests are never compared or shared.
    public record Request(int from, int serial, byte[] body) {}

    public RankNode(Ticket ticket, int rank, Owner owner, Reactor reactor) {
        super(rank, reactor);
        this.ticket = ticket;
        this.owner = owner;
    }

    /** Joins the job through the first of the hub's addresses at which the hub answers. */
    public void join() {
        reactor().add(this, ticket.beatNs());
        List<String> faults = new ArrayList<>();
        for (String address : candidates()) {
            try {
                dialHub(new InetSocketAddress(Network.parse(address), ticket.port()))
                        .join();
                return;
            } catch (CompletionException e) {
                faults.add(address + ": " + RunFailure.explain(requireNonNull(e.getCause())));
            }
        }
        close();
        throw new RunFailure("cannot reach the job's control port " + ticket.port() + " ("
                + (faults.isEmpty() ? "its host has only a loopback address" : String.join("; ", faults))
                + "); if a firewall is in the way, name an open port with --control-port");
    }

    @Override
    public Ticket ticket() {
        return ticket;
    }

    /** Lets other ranks dial this one. Returns the port. */
    public int listen(boolean loopbackOnly) {
        try {
            return listen(loopbackOnly, 0, 0);
        } catch (IOException e) {
            throw new RunFailure("cannot listen for other ranks: " + RunFailure.explain(e), e);
        }
    }

    /** Moves from the hub to the parent. If that cannot be reached, the rank stays, and the result is false. */
    public synchronized CompletableFuture<Boolean> attach(InetSocketAddress parent) {
        return dial(ticket.tree().parent(number()), parent, true, connection -> {})
                .handle((connection, fault) -> {
                    walledIn = connection == null;
                    Connection old = uplink;
                    if (connection != null && old != null) {
                        uplink = connection;
                        old.send(new Frame(Frame.LEAVE, 0));
                    }
                    return connection != null;
                });
    }

    /** Makes a shortcut to a rank, unless there is one. */
    public synchronized void meet(int rank, InetSocketAddress address) {
        if (!dialled.containsKey(rank) && !children().containsKey(rank) && (uplink == null || uplink.peer() != rank)) {
            var unused = dial(rank, address, false, connection -> dialled.put(rank, connection))
                    .whenComplete((connection, fault) -> walledIn = connection == null);
        }
    }

    /** Ends the shortcut that {@link #meet} made, unless it leads to the parent. */
    public synchronized void part(int rank) {
        mail().confirm(rank);
        Connection shortcut = dialled.get(rank);
        if (shortcut != null && rank != ticket.tree().parent(number())) {
            shortcut.close(new EOFException());
        }
    }

    public synchronized void reply(Request request, byte[] body) {
        mail().send(request.from(), Letter.REPLY, request.serial(), body);
    }

    public synchronized void fail(Request request, RankError error) {
        mail().send(request.from(), Letter.ERROR, request.serial(), error.encode());
    }

    /** Whether a TCP connection between these ports may be one of this node's. */
    public synchronized boolean owns(int localPort, int remotePort) {
        return localPort == ticket.port()
                || remotePort == ticket.port()
                || connections().stream()
                        .map(Connection::socket)
                        .anyMatch(socket -> socket.getLocalPort() == localPort && socket.getPort() == remotePort);
    }

    @Override
    long pingIntervalNs() {
        return ticket.beatNs();
    }

    @Override
    void deafened() {
        owner.hubGone();
    }

    @Override
    void route(Frame mail, @Nullable Connection from) {
        int to = (int) mail.number();
        Connection next = from == null ? neighbour(to) : from.equals(uplink) ? childToward(to) : null;
        next = next != null || (from != null && from.dialled()) ? next : uplink;
        if (next != null) {
            next.send(mail);
        }
    }

    @Override
    void overdue(int to) {
        Connection next = neighbour(to);
        if (next != null && !next.watched()) {
            owner.givingUp(next.socket());
            next.close(new SocketTimeoutException());
        } else if (next != null ? !next.busy() : uplink != null && !uplink.busy()) {
            mail().resend(to);
        }
    }

    @Override
    void take(Letter call) {
        owner.serve(new Request(call.from(), call.serial(), call.body()));
    }

    @Override
    void take(Frame ping, Connection from) {
        from.send(new Frame(Frame.PING, owner.activity() + activityBelow()));
    }

    @Override
    void welcome(Connection caller, String build) {
        (caller.watched() ? children() : visitors).put(caller.peer(), caller);
    }

    @Override
    void ended(Connection connection, IOException cause) {
        int peer = connection.peer();
        if (children().remove(peer, connection)) {
            byte kind = cause instanceof SocketTimeoutException ? Letter.SILENT : Letter.HUNG_UP;
            mail().send(HUB, kind, peer, new byte[0]);
        } else if (dialled.remove(peer, connection) || visitors.remove(peer, connection)) {
            mail().resend(peer);
        } else if (connection.equals(uplink)) {
            uplink = null;
            if (peer == HUB) {
                owner.hubGone();
            } else {
                awayNs = 0;
                returnToHub();
            }
        }
    }

    @Override
    void elapse(long ns) {
        if (awayNs >= 0) {
            awayNs += ns;
            returnToHub();
        }
        for (Connection connection : List.copyOf(connections())) {
            boolean over = connection.silentNs > patienceNs(connection);
            if (over && connection.equals(uplink) && connection.peer() != HUB) {
                returnToHub();
            } else if (over) {
                connection.close(new SocketTimeoutException("timed out"));
            }
        }
    }

    private long patienceNs(Connection connection) {
        boolean ofHub = connection.peer() == HUB;
        if (connection.isProven()) {
            return ofHub
                    ? 2 * ticket.timeoutNs()
                    : connection.watched() ? SILENT_BEATS * ticket.beatNs() : Long.MAX_VALUE;
        }
        boolean reached = !connection.dialled() || connection.socket().isConnected();
        return reached ? Math.max(ticket.timeoutNs() / 2, ofHub ? 0 : DIAL_NS) : DIAL_NS;
    }

    private @Nullable Connection neighbour(int rank) {
        Connection shortcut = dialled.get(rank);
        if (shortcut != null && (shortcut.isProven() || !walledIn)) {
            return shortcut;
        }
        return visitors.getOrDefault(rank, children().get(rank));
    }

    /**
     * The parent is left only once the hub has answered, so that the hub never has cause to doubt this rank. It is
     * called again at each tick, as the network may be down for as long as the hub itself would wait.
     */
    private void returnToHub() {
        if (returning == null) {
            var unused = dialHub(requireNonNull(hub)).whenComplete((connection, fault) -> {
                returning = null;
                boolean refused = fault != null && fault.getCause() instanceof ConnectException;
                long aloneNs = uplink == null ? awayNs : uplink.silentNs;
                if (connection == null && (refused || aloneNs > 2 * ticket.timeoutNs())) {
                    awayNs = -1;
                    owner.hubGone();
                }
            });
        }
    }

    private synchronized CompletableFuture<Connection> dialHub(InetSocketAddress address) {
        hub = address;
        return dial(HUB, address, true, connection -> returning = connection).thenApply(connection -> {
            Connection old = uplink;
            uplink = connection;
            returning = null;
            awayNs = -1;
            if (old != null) {
                old.close(new EOFException());
            }
            return connection;
        });
    }

    private CompletableFuture<Connection> dial(
            int peer, InetSocketAddress address, boolean watched, Consumer<Connection> beforehand) {
        try {
            Connection connection = open(peer, watched);
            beforehand.accept(connection);
            connection.dial(address);
            return connection.proven();
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** The address that ssh came from is known to work, so it goes first. */
    private List<String> candidates() {
        if (ticket.networkId().equals(Host.networkId())) {
            return List.of(Network.literal(InetAddress.getLoopbackAddress()));
        }
        String sshClient = System.getenv().getOrDefault("SSH_CONNECTION", "").split(" ", 2)[0];
        return ticket.addresses().stream()
                .sorted(Comparator.comparing(address -> !address.equals(sshClient)))
                .toList();
    }
}
