package org.linkgauge.internal.transport.tcp;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.host.Network;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.TrafficClasses;

/**
 * Makes a rank's TCP connections. The lower rank of a pair dials, and opens with the job's token, its rank and the
 * generations of both addresses. Any other caller is dropped, and a silent one holds up nobody.
 */
final class TcpConnector implements AutoCloseable {
    private static final int BACKLOG = 1024;

    /** More would use up the process's descriptors, so the oldest goes. */
    private static final int MOST_STRANGERS = 256;

    private static final long CHECK_PERIOD_MS = 20;

    private record Address(String host, int port, int generation) {
        static Address of(byte[] announced) {
            String[] words = new String(announced, StandardCharsets.UTF_8).split(" ", 3);
            return new Address(words[0], Integer.parseInt(words[1]), Integer.parseInt(words[2]));
        }
    }

    private final LinkSetup setup;
    private final InetAddress address;
    private final byte[] token;
    private final Optional<Integer> trafficClass;
    private final ServerSocketChannel listener;
    private int generation;

    TcpConnector(LinkSetup setup, InetAddress address, int port) {
        this.setup = setup;
        this.address = address;
        trafficClass = TrafficClasses.number(setup);
        token = setup.token().getBytes(StandardCharsets.UTF_8);
        if (trafficClass.orElse(0) % 4 != 0) {
            throw new RunFailure(
                    "TCP keeps the two low bits of a traffic class for ECN; give four times the DSCP, as 184 for 46");
        }
        try {
            listener = ServerSocketChannel.open(family());
            listener.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            listener.bind(new InetSocketAddress(address, port), BACKLOG).configureBlocking(false);
        } catch (IOException | IllegalArgumentException e) {
            throw new RunFailure(
                    "cannot listen on port " + port + " of " + Network.literal(address) + ": " + e.getMessage()
                            + "; choose another --port, or leave it out",
                    e);
        }
    }

    byte[] address() {
        return (Network.literal(address) + " " + listener.socket().getLocalPort() + " " + generation)
                .getBytes(StandardCharsets.UTF_8);
    }

    /** Makes strangers of the calls to and from the present address, which may wait in a backlog or be on their way. */
    void voidAddress() {
        generation++;
    }

    /**
     * Returns a non-blocking channel for each peer.
     *
     * @param check is run now and then during a wait, and ends it by throwing
     */
    Map<Integer, SocketChannel> connect(Map<Integer, byte[]> addresses, Runnable check) {
        Map<Integer, SocketChannel> channels = new HashMap<>();
        Map<Integer, Integer> callers = new TreeMap<>();
        try (Selector selector = Selector.open()) {
            for (Map.Entry<Integer, byte[]> peer : addresses.entrySet()) {
                Address where = Address.of(peer.getValue());
                if (peer.getKey() > setup.rank()) {
                    SocketChannel channel = SocketChannel.open(family());
                    channels.put(peer.getKey(), channel);
                    dial(channel, peer.getKey(), where, selector, check);
                } else {
                    callers.put(peer.getKey(), where.generation());
                }
            }
            accept(callers, channels, selector, check);
            for (SocketChannel channel : channels.values()) {
                channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
                if (trafficClass.isPresent()) {
                    channel.setOption(StandardSocketOptions.IP_TOS, trafficClass.get());
                }
            }
            return channels;
        } catch (IOException e) {
            String action = callers.isEmpty()
                    ? "connect to rank " + addresses.keySet()
                    : "accept a connection from rank " + callers.keySet();
            throw closing(channels, new RunFailure("cannot " + action + ": " + e.getMessage(), e));
        } catch (RunFailure e) {
            throw closing(channels, e);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private static RunFailure closing(Map<Integer, SocketChannel> channels, RunFailure failure) {
        for (SocketChannel channel : channels.values()) {
            try {
                channel.close();
            } catch (IOException e) {
                failure.addSuppressed(e);
            }
        }
        return failure;
    }

    /** Gives up well before the job's time-out, so that the message can name the address. */
    private void dial(SocketChannel channel, int peer, Address where, Selector selector, Runnable check) {
        long deadlineNs = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(setup.timeoutMs() / 2);
        try {
            channel.bind(new InetSocketAddress(address, 0)).configureBlocking(false);
            channel.connect(new InetSocketAddress(Network.parse(where.host()), where.port()));
            SelectionKey key = channel.register(selector, SelectionKey.OP_CONNECT);
            while (!channel.finishConnect()) {
                select(selector, deadlineNs, "Connect timed out", check);
            }
            key.cancel();
            channel.write(greeting()
                    .put(token)
                    .putInt(setup.rank())
                    .putInt(generation)
                    .putInt(where.generation())
                    .flip());
        } catch (IOException | IllegalArgumentException e) {
            throw new RunFailure(
                    "cannot connect from " + Network.literal(address) + " to rank " + peer + " at " + where.host()
                            + " port " + where.port() + ": " + RunFailure.explain(e)
                            + "; check the route and the firewall, or choose another --interface",
                    e);
        }
    }

    private static void select(Selector selector, long deadlineNs, String ifLate, Runnable check) throws IOException {
        check.run();
        long leftMs = TimeUnit.NANOSECONDS.toMillis(deadlineNs - System.nanoTime());
        if (leftMs <= 0) {
            throw new SocketTimeoutException(ifLate);
        }
        selector.selectedKeys().clear();
        selector.select(Math.min(leftMs, CHECK_PERIOD_MS));
    }

    /** {@code callers} has the generation of each rank that is still to call. */
    private void accept(
            Map<Integer, Integer> callers, Map<Integer, SocketChannel> channels, Selector selector, Runnable check)
            throws IOException {
        long deadlineNs = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(setup.timeoutMs() * 3 / 4);
        Deque<SocketChannel> strangers = new ArrayDeque<>();
        try {
            listener.register(selector, SelectionKey.OP_ACCEPT);
            while (!callers.isEmpty()) {
                select(selector, deadlineNs, "none came", check);
                for (SelectionKey key : selector.selectedKeys()) {
                    if (!key.isValid()) {
                        continue;
                    }
                    if (key.channel() instanceof SocketChannel caller) {
                        int peer = hear(key, caller, callers);
                        if (callers.remove(peer) != null) {
                            strangers.remove(caller);
                            channels.put(peer, caller);
                        }
                    } else {
                        admit(selector, strangers, callers.size());
                    }
                }
            }
        } finally {
            for (SocketChannel stranger : strangers) {
                stranger.close();
            }
        }
    }

    private void admit(Selector selector, Deque<SocketChannel> strangers, int expected) throws IOException {
        if (strangers.size() >= expected + MOST_STRANGERS) {
            strangers.remove().close();
        }
        SocketChannel caller = listener.accept();
        if (caller != null) {
            strangers.add(caller);
            caller.configureBlocking(false).register(selector, SelectionKey.OP_READ, greeting());
        }
    }

    /** Reads more of a caller's greeting. Returns its rank once the greeting is whole and right, and otherwise -1. */
    private int hear(SelectionKey key, SocketChannel caller, Map<Integer, Integer> callers) {
        ByteBuffer greeting = (ByteBuffer) key.attachment();
        try {
            if (caller.read(greeting) >= 0 && greeting.hasRemaining()) {
                return -1;
            }
        } catch (IOException hungUp) {
            greeting.clear();
        }
        key.cancel();
        byte[] offered = new byte[token.length];
        greeting.get(0, offered);
        if (greeting.hasRemaining() || !MessageDigest.isEqual(token, offered)) {
            return -1;
        }
        int peer = greeting.position(token.length).getInt();
        return Integer.valueOf(greeting.getInt()).equals(callers.get(peer)) && greeting.getInt() == generation
                ? peer
                : -1;
    }

    private ByteBuffer greeting() {
        return ByteBuffer.allocate(token.length + 3 * Integer.BYTES);
    }

    private StandardProtocolFamily family() {
        return address instanceof Inet4Address ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6;
    }
}
