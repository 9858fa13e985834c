package org.linkgauge.internal.transport.tcp;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.Socket;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.link.Messages;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.platform.host.Network;

/**
 * A rank's TCP connections. Waiting for one transfer moves all that are posted, in both directions: otherwise two
 * ranks that send at once would fill their socket buffers and wait for ever.
 */
final class TcpLink implements Link {
    private final TcpConnector connector;
    private final boolean blocking;
    private final Map<Integer, TcpConnection> byPeer = new HashMap<>();
    private final Selector selector;

    @SuppressWarnings("UnnecessaryLambda") // A method reference would allocate at each wait.
    private final Consumer<SelectionKey> ignoreKey = key -> {};

    private TcpConnection[] connections = {};
    private boolean sleeps;
    private long activity;

    TcpLink(TcpConnector connector, boolean blocking) {
        this.connector = connector;
        this.blocking = blocking;
        sleeps = blocking;
        try {
            selector = Selector.open();
        } catch (IOException e) {
            throw new RunFailure("cannot open a selector: " + e.getMessage(), e);
        }
    }

    @Override
    public byte[] address(int peer) {
        return connector.address();
    }

    @Override
    public void connect(Map<Integer, byte[]> addresses) {
        connector
                .connect(addresses)
                .forEach((peer, channel) -> byPeer.put(peer, new TcpConnection(this, peer, channel, selector)));
        connections = byPeer.values().toArray(TcpConnection[]::new);
    }

    @Override
    public void disconnect() {
        byPeer.values().forEach(TcpConnection::close);
        byPeer.clear();
        connections = new TcpConnection[0];
        try {
            // A registered channel's socket is closed only by the selector's next look.
            selector.selectNow(ignoreKey);
        } catch (IOException e) {
            throw new RunFailure("cannot close the connections: " + e.getMessage(), e);
        }
    }

    @Override
    public Transfer prepare(Messages messages) {
        return new TcpTransfer(this, requireNonNull(byPeer.get(messages.peer())), messages);
    }

    @Override
    public void giveWay(boolean shared) {
        sleeps = blocking || shared;
    }

    @Override
    public boolean needsProgress() {
        return false;
    }

    @Override
    public long activity() {
        return activity;
    }

    @Override
    public Carrier carrier(int peer) {
        Socket socket = requireNonNull(byPeer.get(peer)).socket();
        return new Carrier(
                "JDK " + System.getProperty("java.version") + " NIO",
                "tcp/IPv" + TcpTransport.versionOf(socket.getLocalAddress()) + (sleeps ? ", blocking" : ", spinning"),
                Network.carrying(socket.getLocalAddress(), socket.getInetAddress())
                        .orElse(null));
    }

    @Override
    public void close() {
        disconnect();
        try (connector) {
            selector.close();
        } catch (IOException e) {
            throw new RunFailure("cannot close the listening socket: " + e.getMessage(), e);
        }
    }

    void moved(int bytes) {
        activity += bytes;
    }

    void await(TcpTransfer transfer) {
        while (transfer.pending()) {
            poll();
            if (sleeps && transfer.pending()) {
                sleep();
            }
        }
    }

    void poll() {
        for (TcpConnection connection : connections) {
            connection.write();
            connection.read();
        }
    }

    private void sleep() {
        for (TcpConnection connection : connections) {
            connection.declareInterest();
        }
        try {
            selector.select(ignoreKey);
        } catch (IOException e) {
            throw new RunFailure("cannot wait for the sockets: " + e.getMessage(), e);
        }
    }
}
