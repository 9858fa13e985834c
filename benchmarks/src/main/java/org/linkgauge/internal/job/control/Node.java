package org.linkgauge.internal.job.control;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What the hub and a rank have in common on the control channel: they listen, ping their children, and call any other
 * node. Any thread may use one. Replies arrive on the reactor's thread, which must not be made to wait.
 */
public abstract class Node implements AutoCloseable {
    /** The hub's number. */
    public static final int HUB = -1;

    /** Callers that have proved nothing, beyond those that are expected. More would use up the descriptors. */
    private static final int MOST_STRANGERS = 256;

    private final int number;
    private final Reactor reactor;
    private final Mail mail = new Mail(this);
    private final Map<Long, CompletableFuture<byte[]>> replies = new HashMap<>();
    private final Set<Connection> connections = new LinkedHashSet<>();
    private final Set<Connection> strangers = new LinkedHashSet<>();
    private final Map<Integer, Connection> children = new HashMap<>();
    private @Nullable ServerSocketChannel listener;
    private boolean closed;
    private long sincePingNs;
    private long messages;
    private long bytes;

    /** The messages that a node has sent, received and passed on, and the connections that it holds. */
    public record Load(long messages, long bytes, int connections) {}

    Node(int number, Reactor reactor) {
        this.number = number;
        this.reactor = reactor;
    }

    public int number() {
        return number;
    }

    public abstract Ticket ticket();

    /** If the node is lost the reply never comes. It fails with a {@link RankError}. */
    public synchronized CompletableFuture<byte[]> call(int to, byte[] request) {
        CompletableFuture<byte[]> reply = new CompletableFuture<>();
        replies.put(key(to, mail.nextSerial(to)), reply);
        mail.send(to, Letter.CALL, 0, request);
        return reply;
    }

    public synchronized Load load() {
        return new Load(messages, bytes, connections.size());
    }

    /** Hangs up on everybody. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
            List.copyOf(connections).forEach(connection -> connection.close(new EOFException()));
            try {
                if (listener != null) {
                    listener.close();
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        reactor.remove(this);
    }

    /** Sends mail on its way. {@code from} brought it, unless it is this node's own. */
    abstract void route(Frame mail, @Nullable Connection from);

    /** A letter to that node has long been unconfirmed. */
    abstract void overdue(int to);

    /** Takes a letter that is no reply. */
    abstract void take(Letter letter);

    /** Takes a frame that is neither mail nor the echo of a ping. */
    abstract void take(Frame frame, Connection from);

    /** Takes on a caller that has proved the secret, and runs that version. */
    abstract void welcome(Connection caller, String build);

    abstract void ended(Connection connection, IOException cause);

    /** So much time has passed while this process ran. */
    abstract void elapse(long ns);

    abstract long pingIntervalNs();

    /** Accepting a caller has failed. */
    void refused(IOException cause) {}

    /** The reactor has crashed. */
    void deafened() {}

    Reactor reactor() {
        return reactor;
    }

    Mail mail() {
        return mail;
    }

    Map<Integer, Connection> children() {
        return children;
    }

    Set<Connection> connections() {
        return connections;
    }

    /** Listens on loopback, or on all addresses, at a port or with 0 at any. Returns the port. */
    synchronized int listen(boolean loopbackOnly, int port, int expected) throws IOException {
        ServerSocketChannel channel = ServerSocketChannel.open();
        listener = channel.setOption(StandardSocketOptions.SO_REUSEADDR, true);
        channel.bind(
                new InetSocketAddress(loopbackOnly ? InetAddress.getLoopbackAddress() : null, port), expected + 64);
        reactor.register(channel, SelectionKey.OP_ACCEPT, () -> accept(channel, expected));
        return channel.socket().getLocalPort();
    }

    /** Returns a connection that is yet to be dialled. */
    Connection open(int peer, boolean watched) throws IOException {
        if (closed) {
            throw new EOFException("the job has ended");
        }
        Connection connection = new Connection(this, SocketChannel.open(), peer, watched);
        connections.add(connection);
        return connection;
    }

    void admit(Connection caller, String build) {
        strangers.remove(caller);
        welcome(caller, build);
    }

    void receive(Frame frame, Connection from) {
        if (frame.kind() == Frame.MAIL && frame.number() == number) {
            mail.receive(Letter.of(frame));
        } else if (frame.kind() == Frame.MAIL) {
            route(frame, from);
        } else if (frame.kind() == Frame.PING && !from.dialled()) {
            from.activity = frame.number();
        } else {
            take(frame, from);
        }
    }

    void deliver(Letter letter) {
        if (letter.kind() == Letter.REPLY) {
            requireNonNull(replies.remove(key(letter.from(), letter.about()))).complete(letter.body());
        } else if (letter.kind() == Letter.ERROR) {
            requireNonNull(replies.remove(key(letter.from(), letter.about())))
                    .completeExceptionally(RankError.decode(letter.body()));
        } else {
            take(letter);
        }
    }

    /** The child whose subtree holds a rank. */
    @Nullable
    Connection childToward(int rank) {
        int above = rank;
        while (above != HUB && !children.containsKey(above)) {
            above = ticket().tree().parent(above);
        }
        return children.get(above);
    }

    long activityBelow() {
        long sum = 0;
        for (Connection child : children.values()) {
            sum += child.activity;
        }
        return sum;
    }

    void forget(Connection connection, IOException cause) {
        connections.remove(connection);
        strangers.remove(connection);
        if (!closed) {
            ended(connection, cause);
        }
    }

    void count(Frame frame) {
        messages++;
        bytes += Frame.HEADER_BYTES + frame.body().length;
    }

    /** A long gap is a suspension of this process, and no silence of the others. */
    synchronized void tick(long sinceNs) {
        if (closed) {
            return;
        }
        long ns = Math.min(sinceNs, ticket().beatNs());
        for (Connection connection : connections) {
            connection.silentNs += ns;
        }
        for (Connection stranger : List.copyOf(strangers)) {
            if (stranger.silentNs > ticket().timeoutNs()) {
                stranger.close(new SocketTimeoutException());
            }
        }
        sincePingNs += ns;
        if (sincePingNs >= pingIntervalNs()) {
            sincePingNs -= pingIntervalNs();
            children.values().forEach(child -> child.send(new Frame(Frame.PING, 0)));
        }
        elapse(ns);
        mail.tick();
    }

    private synchronized void accept(ServerSocketChannel from, int expected) {
        try {
            SocketChannel channel = closed ? null : from.accept();
            if (channel != null) {
                Connection caller = new Connection(this, channel, Connection.STRANGER, false);
                connections.add(caller);
                strangers.add(caller);
                if (strangers.size() > expected + MOST_STRANGERS) {
                    strangers.iterator().next().close(new IOException("it is a stranger"));
                }
            }
        } catch (IOException e) {
            refused(e);
        }
    }

    private static long key(int node, int serial) {
        return (long) node << Integer.SIZE | serial;
    }
}
