package org.linkgauge.internal.transport.tcp;

import java.io.IOException;
import java.net.Socket;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.platform.host.Network;
import org.linkgauge.internal.transport.stream.StreamLink;

/** A rank's TCP connections. */
final class TcpLink extends StreamLink {
    private final TcpConnector connector;
    private final boolean blocking;
    private final List<TcpConnection> connections = new ArrayList<>();
    private final Selector selector;

    @SuppressWarnings("UnnecessaryLambda") // A method reference would allocate at each wait.
    private final Consumer<SelectionKey> ignoreKey = key -> {};

    private boolean sleeps;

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
        requireInUse();
        return connector.address();
    }

    @Override
    public void connect(Map<Integer, byte[]> addresses) {
        requireInUse();
        connector.connect(addresses, this::requireInUse).forEach((peer, channel) -> {
            TcpConnection connection = new TcpConnection(peer, channel);
            connections.add(connection);
            add(peer, connection);
        });
    }

    @Override
    public boolean abandon() {
        markAbandoned();
        selector.wakeup();
        return true;
    }

    @Override
    public void recover() {
        connector.voidAddress();
        for (TcpConnection connection : connections) {
            try {
                connection.discardOnClose();
            } catch (IOException e) {
                throw failure("reset its connection to", connection.peer(), e);
            }
        }
        super.recover();
    }

    @Override
    protected void closeConnections() {
        super.closeConnections();
        connections.clear();
        try {
            // A registered channel's socket is closed only by the selector's next look.
            selector.selectNow(ignoreKey);
        } catch (IOException e) {
            throw new RunFailure("cannot close the connections: " + e.getMessage(), e);
        }
    }

    @Override
    public void giveWay(boolean shared) {
        sleeps = blocking || shared;
    }

    @Override
    public Carrier carrier(int peer) {
        Socket socket = connections.stream()
                .filter(connection -> connection.peer() == peer)
                .findFirst()
                .orElseThrow()
                .socket();
        return new Carrier(
                "JDK " + System.getProperty("java.version") + " NIO",
                "tcp/IPv" + TcpTransport.versionOf(socket.getLocalAddress()) + (sleeps ? ", blocking" : ", spinning"),
                Network.carrying(socket.getLocalAddress(), socket.getInetAddress())
                        .orElse(null));
    }

    @Override
    public void close() {
        closeConnections();
        try (connector) {
            selector.close();
        } catch (IOException e) {
            throw new RunFailure("cannot close the listening socket: " + e.getMessage(), e);
        }
    }

    @Override
    protected RunFailure failure(String action, int peer, Throwable cause) {
        return new RunFailure("lost the TCP connection to rank " + peer + ": " + RunFailure.explain(cause), cause);
    }

    @Override
    protected void rest() {
        if (!sleeps) {
            return;
        }
        try {
            for (int i = 0; i < connections.size(); i++) {
                connections.get(i).watch(selector, sending(i), receiving(i));
            }
            selector.select(ignoreKey);
        } catch (IOException e) {
            throw new RunFailure("cannot wait for the sockets: " + e.getMessage(), e);
        }
    }
}
