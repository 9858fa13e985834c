package org.linkgauge.internal.job.control;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The hub's end of one connection. It never blocks, so a stopped rank or a stranger holds up nobody. */
final class Line {
    private final SocketChannel channel;
    private final SelectionKey key;
    private final ByteBuffer header = ByteBuffer.allocate(Frame.HEADER_BYTES);
    private final Queue<ByteBuffer> outbox = new ArrayDeque<>();
    private @Nullable Frame arriving;
    private int arrivedBytes;

    Line(SocketChannel channel, Selector selector) throws IOException {
        this.channel = channel;
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
        key = channel.register(selector, SelectionKey.OP_READ);
    }

    /** Sets what to do when the socket is ready. */
    void onReady(Runnable action) {
        key.attach(action);
    }

    /** Returns the next frame, if all of it has come. */
    @Nullable
    Frame read(int maxBytes) throws IOException {
        if (arriving == null) {
            if (!fill(header)) {
                return null;
            }
            arriving = Frame.begin(header, maxBytes);
            arrivedBytes = 0;
            header.clear();
        }
        Frame frame = arriving;
        ByteBuffer body = ByteBuffer.wrap(frame.body()).position(arrivedBytes);
        boolean whole = fill(body);
        arrivedBytes = body.position();
        arriving = whole ? null : frame;
        return whole ? frame : null;
    }

    void write(Frame frame) throws IOException {
        outbox.add(frame.encode());
        flush();
    }

    void flush() throws IOException {
        for (ByteBuffer next = outbox.peek(); next != null; next = outbox.peek()) {
            channel.write(next);
            if (next.hasRemaining()) {
                key.interestOps(SelectionKey.OP_READ | SelectionKey.OP_WRITE)
                        .selector()
                        .wakeup();
                return;
            }
            outbox.remove();
        }
        key.interestOps(SelectionKey.OP_READ);
    }

    Socket socket() {
        return channel.socket();
    }

    void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean fill(ByteBuffer buffer) throws IOException {
        if (buffer.hasRemaining() && channel.read(buffer) < 0) {
            throw new EOFException();
        }
        return !buffer.hasRemaining();
    }
}
