package org.linkgauge.internal.pattern;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.linkgauge.internal.link.Link;
import org.linkgauge.internal.link.Messages;
import org.linkgauge.internal.link.Messages.Direction;
import org.linkgauge.internal.link.Transfer;
import org.linkgauge.internal.memory.Buffer;
import org.linkgauge.internal.memory.MemoryKind;
import org.linkgauge.internal.memory.Payload;

/** Hands a pattern its transfers for one point, and owns them and their buffers. A window's slots share one buffer. */
public final class Ports implements AutoCloseable {
    private final Link link;
    private final int rank;
    private final int peer;
    private final MemoryKind memory;
    private final long sizeBytes;
    private final int window;
    private final List<Transfer> transfers = new ArrayList<>();
    private final List<Buffer> buffers = new ArrayList<>();
    private final List<Buffer> received = new ArrayList<>();

    public Ports(Link link, int rank, int peer, MemoryKind memory, long sizeBytes, int window) {
        this.link = link;
        this.rank = rank;
        this.peer = peer;
        this.memory = memory;
        this.sizeBytes = sizeBytes;
        this.window = window;
    }

    long sizeBytes() {
        return sizeBytes;
    }

    /** A window of messages to the peer. */
    Transfer send() {
        Buffer buffer = allocate(memory, sizeBytes);
        new Payload(rank).fill(buffer);
        return prepare(Direction.SEND, buffer, window);
    }

    /** A window of messages from the peer. */
    Transfer receive() {
        Buffer buffer = allocate(memory, sizeBytes);
        received.add(buffer);
        return prepare(Direction.RECEIVE, buffer, window);
    }

    Transfer sendReceipt() {
        return prepare(Direction.SEND, allocate(MemoryKind.HOST, 0), 1);
    }

    Transfer receiveReceipt() {
        return prepare(Direction.RECEIVE, allocate(MemoryKind.HOST, 0), 1);
    }

    /** The payload that this rank receives in one exchange. */
    public long bytesPerExchange() {
        return received.size() * sizeBytes * window;
    }

    /** Compares what was received last with what the peer sent. */
    public Optional<Payload.Damage> check() {
        return received.stream()
                .flatMap(buffer -> new Payload(peer).check(buffer).stream())
                .findFirst();
    }

    @Override
    public void close() {
        transfers.forEach(Transfer::close);
        buffers.forEach(Buffer::close);
    }

    private Buffer allocate(MemoryKind kind, long bytes) {
        Buffer buffer = kind.allocate(bytes);
        buffers.add(buffer);
        return buffer;
    }

    private Transfer prepare(Direction direction, Buffer buffer, int count) {
        Transfer transfer = link.prepare(new Messages(direction, peer, buffer, 0, buffer.size(), 0, count));
        transfers.add(transfer);
        return transfer;
    }
}
