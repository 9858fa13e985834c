package org.linkgauge.internal.pattern;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.linkgauge.internal.link.Link;
import org.linkgauge.internal.link.Messages;
import org.linkgauge.internal.link.Messages.Direction;
import org.linkgauge.internal.link.Operation;
import org.linkgauge.internal.link.Transfer;
import org.linkgauge.internal.memory.Buffer;
import org.linkgauge.internal.memory.MemoryKind;
import org.linkgauge.internal.memory.Payload;

/** Hands a pattern its transfers for one point, and owns them and their buffers. A window's slots share one buffer. */
public final class Ports implements AutoCloseable {
    private final Link link;
    private final int rank;
    private final int peer;
    private final Operation operation;
    private final MemoryKind memory;
    private final long sizeBytes;
    private final int window;
    private final List<Transfer> transfers = new ArrayList<>();
    private final List<Transfer> targets = new ArrayList<>();
    private final List<Transfer> unaimed = new ArrayList<>();
    private final List<Buffer> buffers = new ArrayList<>();
    private final List<Buffer> received = new ArrayList<>();

    public Ports(Link link, int rank, int peer, MemoryKind memory, long sizeBytes, int window) {
        this(link, rank, peer, Operation.SEND, memory, sizeBytes, window);
    }

    public Ports(Link link, int rank, int peer, Operation operation, MemoryKind memory, long sizeBytes, int window) {
        this.operation = operation;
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
        return prepare(Direction.giving(operation), buffer, window);
    }

    /** A window of messages from the peer. */
    Transfer receive() {
        Buffer buffer = allocate(memory, sizeBytes);
        received.add(buffer);
        return prepare(Direction.getting(operation), buffer, window);
    }

    Transfer sendReceipt() {
        return prepare(Direction.SEND, allocate(MemoryKind.HOST, 0), 1);
    }

    Transfer receiveReceipt() {
        return prepare(Direction.RECEIVE, allocate(MemoryKind.HOST, 0), 1);
    }

    /** The keys of this rank's one-sided targets, for the peer's {@link #aim}. */
    public List<byte[]> keys() {
        return targets.stream().map(Transfer::key).toList();
    }

    /** Points this rank's writes or reads at the peer's targets, in the order in which both were prepared. */
    public void aim(List<byte[]> keys) {
        for (int i = 0; i < unaimed.size(); i++) {
            unaimed.get(i).aim(keys.get(i));
        }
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
        switch (direction) {
            case WRITE, READ -> unaimed.add(transfer);
            case WRITE_TARGET, READ_TARGET -> targets.add(transfer);
            case SEND, RECEIVE -> {}
        }
        return transfer;
    }
}
