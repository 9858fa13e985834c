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
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.host.Network;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.TrafficClasses;

/**
 * Makes a rank's TCP connections. The lower rank of a pair dials, and opens with the job's token and its rank. Any
 * other caller is dropped, and a silent one holds up nobody.
 */
final class TcpConnector implements AutoCloseable {
    private static final int BACKLOG = 1024;

    /** More would use up the process's descriptors, so the oldest goes. */
    private static final int MOST_STRANGERS = 256;

    private final LinkSetup setup;
    private final InetAddress address;
    private final byte[] token;
    private final Optional<Integer> trafficClass;
    private final ServerSocketChannel listener;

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
        return (Network.literal(address) + " " + listener.socket().getLocalPort()).getBytes(StandardCharsets.UTF_8);
    }

    /** Returns a non-blocking channel for each peer. */
    Map<Integer, SocketChannel> connect(Map<Integer, byte[]> addresses) {
        Map<Integer, SocketChannel> channels = new HashMap<>();
        Set<Integer> callers = new TreeSet<>();
        addresses.forEach((peer, where) -> {
            if (peer > setup.rank()) {
                channels.put(peer, dial(peer, new String(where, StandardCharsets.UTF_8).split(" ", 2)));
            } else {
                callers.add(peer);
            }
        });
        try {
            accept(callers, channels);
            for (SocketChannel channel : channels.values()) {
                channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
                if (trafficClass.isPresent()) {
                    channel.setOption(StandardSocketOptions.IP_TOS, trafficClass.get());
                }
            }
        } catch (IOException e) {
            throw new RunFailure("cannot accept a connection from rank " + callers + ": " + e.getMessage(), e);
        }
        return channels;
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    /** Gives up well before the job's time-out, so that the message can name the address. */
    private SocketChannel dial(int peer, String[] hostAndPort) {
        try {
            SocketChannel channel = SocketChannel.open(family()).bind(new InetSocketAddress(address, 0));
            InetSocketAddress remote =
                    new InetSocketAddress(Network.parse(hostAndPort[0]), Integer.parseInt(hostAndPort[1]));
            channel.socket().connect(remote, (int) Math.min(Integer.MAX_VALUE, setup.timeoutMs() / 2));
            channel.write(greeting().put(token).putInt(setup.rank()).flip());
            return channel;
        } catch (IOException | IllegalArgumentException e) {
            throw new RunFailure(
                    "cannot connect from " + Network.literal(address) + " to rank " + peer + " at " + hostAndPort[0]
                            + " port " + hostAndPort[1] + ": " + RunFailure.explain(e)
                            + "; check the route and the firewall, or choose another --interface",
                    e);
        }
    }

    private void accept(Set<Integer> callers, Map<Integer, SocketChannel> channels) throws IOException {
        long deadlineNs = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(setup.timeoutMs() * 3 / 4);
        Deque<SocketChannel> strangers = new ArrayDeque<>();
        try (Selector selector = Selector.open()) {
            listener.register(selector, SelectionKey.OP_ACCEPT);
            while (!callers.isEmpty()) {
                long leftMs = TimeUnit.NANOSECONDS.toMillis(deadlineNs - System.nanoTime());
                if (leftMs <= 0) {
                    throw new SocketTimeoutException("none came");
                }
                selector.select(leftMs);
                for (SelectionKey key : selector.selectedKeys()) {
                    if (!key.isValid()) {
                        continue;
                    }
                    if (key.channel() instanceof SocketChannel caller) {
                        int peer = hear(key, caller);
                        if (callers.remove(peer)) {
                            strangers.remove(caller);
                            channels.put(peer, caller);
                        }
                    } else {
                        admit(selector, strangers, callers.size());
                    }
                }
                selector.selectedKeys().clear();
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
    private int hear(SelectionKey key, SocketChannel caller) {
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
        boolean right = !greeting.hasRemaining() && MessageDigest.isEqual(token, offered);
        return right ? greeting.getInt(token.length) : -1;
    }

    private ByteBuffer greeting() {
        return ByteBuffer.allocate(token.length + Integer.BYTES);
    }

    private StandardProtocolFamily family() {
        return address instanceof Inet4Address ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6;
    }
}
