package org.linkgauge.internal.transport.tcp;

import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;
import org.linkgauge.spi.TransportProvider;

/** One socket that does not block. */
final class TcpConnection implements TransportProvider.Connection {
    private final int peer;
    private final SocketChannel channel;
    private @Nullable SelectionKey key;

    TcpConnection(int peer, SocketChannel channel) {
        this.peer = peer;
        this.channel = channel;
    }

    @Override
    public void send(ByteBuffer message) throws IOException {
        channel.write(message);
    }

    @Override
    public void receive(ByteBuffer message) throws IOException {
        if (channel.read(message) < 0) {
            throw new EOFException("the peer closed it");
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    /** Otherwise the kernel would go on sending what is queued, and load the link when it is back. */
    void discardOnClose() throws IOException {
        if (channel.isOpen()) {
            channel.setOption(StandardSocketOptions.SO_LINGER, 0);
        }
    }

    int peer() {
        return peer;
    }

    /** Joins the selector only now: being watched costs a socket time on every arrival, which a spinning rank saves. */
    void watch(Selector selector, boolean sending, boolean receiving) throws IOException {
        int interest = (sending ? SelectionKey.OP_WRITE : 0) | (receiving ? SelectionKey.OP_READ : 0);
        if (key == null) {
            key = channel.register(selector, interest);
        } else {
            key.interestOps(interest);
        }
    }

    Socket socket() {
        return channel.socket();
    }
}
