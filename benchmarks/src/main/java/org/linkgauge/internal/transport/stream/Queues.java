package org.linkgauge.internal.transport.stream;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.linkgauge.spi.TransportProvider;

/** The transfers that are queued on one connection. Each message takes a call of its own, as in a C program. */
final class Queues {
    private final StreamLink link;
    private final int peer;
    private final TransportProvider.Connection connection;
    private final ArrayDeque<StreamTransfer> sends = new ArrayDeque<>();
    private final ArrayDeque<StreamTransfer> receives = new ArrayDeque<>();

    Queues(StreamLink link, int peer, TransportProvider.Connection connection) {
        this.link = link;
        this.peer = peer;
        this.connection = connection;
    }

    void send(StreamTransfer transfer) {
        sends.addLast(transfer);
        write();
    }

    void receive(StreamTransfer transfer) {
        receives.addLast(transfer);
    }

    /** Sends until nothing is queued or the connection is full. */
    void write() {
        try {
            for (StreamTransfer head = sends.peekFirst(); head != null; head = sends.peekFirst()) {
                ByteBuffer piece = head.piece();
                int before = piece.position();
                connection.send(piece);
                link.moved(piece.position() - before);
                if (piece.hasRemaining()) {
                    return;
                }
                if (head.advance()) {
                    sends.removeFirst();
                }
            }
        } catch (IOException | RuntimeException | LinkageError | AssertionError e) {
            throw link.failure("send to", peer, e);
        }
    }

    /** Receives until nothing is queued or the connection is empty. */
    void read() {
        try {
            for (StreamTransfer head = receives.peekFirst(); head != null; head = receives.peekFirst()) {
                ByteBuffer piece = head.piece();
                int before = piece.position();
                connection.receive(piece);
                link.moved(piece.position() - before);
                if (piece.hasRemaining()) {
                    return;
                }
                if (head.advance()) {
                    receives.removeFirst();
                }
            }
        } catch (IOException | RuntimeException | LinkageError | AssertionError e) {
            throw link.failure("receive from", peer, e);
        }
    }

    boolean sending() {
        return !sends.isEmpty();
    }

    boolean receiving() {
        return !receives.isEmpty();
    }

    void close() {
        try {
            connection.close();
        } catch (IOException | RuntimeException | LinkageError | AssertionError e) {
            throw link.failure("close its connection to", peer, e);
        }
    }
}
