package org.linkgauge.internal.transport.tcp;

import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;

/** One socket, and the transfers that are queued on it. Each message takes its own system call, as in a C program. */
final class TcpConnection {
    private final TcpLink link;
    private final int peer;
    private final SocketChannel channel;
    private final Selector selector;
    private final ArrayDeque<TcpTransfer> sends = new ArrayDeque<>();
    private final ArrayDeque<TcpTransfer> receives = new ArrayDeque<>();
    private @Nullable SelectionKey key;

    TcpConnection(TcpLink link, int peer, SocketChannel channel, Selector selector) {
        this.link = link;
        this.peer = peer;
        this.channel = channel;
        this.selector = selector;
    }

    void send(TcpTransfer transfer) {
        sends.addLast(transfer);
        write();
    }

    void receive(TcpTransfer transfer) {
        receives.addLast(transfer);
    }

    /** Writes until nothing is queued or the socket is full. */
    void write() {
        try {
            for (TcpTransfer head = sends.peekFirst(); head != null; head = sends.peekFirst()) {
                ByteBuffer piece = head.piece();
                link.moved(channel.write(piece));
                if (piece.hasRemaining()) {
                    return;
                }
                if (head.advance()) {
                    sends.removeFirst();
                }
            }
        } catch (IOException e) {
            throw lost(e);
        }
    }

    /** Reads until nothing is queued or the socket is empty. */
    void read() {
        try {
            for (TcpTransfer head = receives.peekFirst(); head != null; head = receives.peekFirst()) {
                ByteBuffer piece = head.piece();
                int bytes = channel.read(piece);
                if (bytes < 0) {
                    throw new EOFException("the peer closed it");
                }
                link.moved(bytes);
                if (piece.hasRemaining()) {
                    return;
                }
                if (head.advance()) {
                    receives.removeFirst();
                }
            }
        } catch (IOException e) {
            throw lost(e);
        }
    }

    /** Joins the selector only now: being watched costs a socket time on every arrival, which a spinning rank saves. */
    void declareInterest() {
        int interest = (sends.isEmpty() ? 0 : SelectionKey.OP_WRITE) | (receives.isEmpty() ? 0 : SelectionKey.OP_READ);
        try {
            if (key == null) {
                key = channel.register(selector, interest);
            } else {
                key.interestOps(interest);
            }
        } catch (IOException e) {
            throw lost(e);
        }
    }

    Socket socket() {
        return channel.socket();
    }

    void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw lost(e);
        }
    }

    private RunFailure lost(IOException cause) {
        return new RunFailure("lost the TCP connection to rank " + peer + ": " + cause.getMessage(), cause);
    }
}
