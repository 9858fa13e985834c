package org.linkgauge.internal.transport.stream;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.linkgauge.internal.engine.link.Messages;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.engine.memory.HostBuffer;

/**
 * Messages as pieces on a connection, with no framing: both sides know the sizes. A message is cut into pieces that
 * a ByteBuffer can hold, and an empty one travels as one byte.
 */
final class StreamTransfer implements Transfer {
    private static final long PIECE_BYTES = 1 << 30;

    private final StreamLink link;
    private final Queues connection;
    private final boolean sending;
    private final ByteBuffer[] pieces;
    private int next;

    StreamTransfer(StreamLink link, Queues connection, Messages messages) {
        this.link = link;
        this.connection = connection;
        sending = messages.direction() == Messages.Direction.SEND;
        List<ByteBuffer> all = new ArrayList<>();
        List<ByteBuffer> message = List.of();
        for (int i = 0; i < messages.count(); i++) {
            if (i == 0 || messages.stride() != 0) {
                message = cut(messages.address(i), messages.size());
            }
            all.addAll(message);
        }
        pieces = all.toArray(ByteBuffer[]::new);
        next = pieces.length;
    }

    private static List<ByteBuffer> cut(long address, long size) {
        if (size == 0) {
            return List.of(ByteBuffer.allocateDirect(1));
        }
        List<ByteBuffer> pieces = new ArrayList<>();
        for (long offset = 0; offset < size; offset += PIECE_BYTES) {
            pieces.add(HostBuffer.view(address + offset, (int) Math.min(PIECE_BYTES, size - offset)));
        }
        return pieces;
    }

    @Override
    public void post() {
        link.requireInUse();
        next = 0;
        if (sending) {
            connection.send(this);
        } else {
            connection.receive(this);
        }
    }

    @Override
    public void await() {
        link.await(this);
    }

    @Override
    public boolean test() {
        link.poll();
        return !pending();
    }

    @Override
    public void close() {}

    boolean pending() {
        return next < pieces.length;
    }

    ByteBuffer piece() {
        return pieces[next];
    }

    /** Moves past a finished piece, and returns whether it was the last. */
    boolean advance() {
        pieces[next++].clear();
        return !pending();
    }
}
