package org.linkgauge.internal.pattern;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.link.Link;
import org.linkgauge.internal.link.Messages;
import org.linkgauge.internal.link.Messages.Direction;
import org.linkgauge.internal.link.Operation;
import org.linkgauge.internal.link.Transfer;
import org.linkgauge.internal.memory.Buffer;
import org.linkgauge.internal.memory.MemoryKind;
import org.linkgauge.internal.memory.Payload;

/** Hands a pattern its transfers for one point, and owns them and their buffers. */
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
    private final List<Ring> receivingRings = new ArrayList<>();
    private final List<Ports> everyPeer = new ArrayList<>(List.of(this));
    private Buffering buffering = Buffering.PLAIN;
    private @Nullable Payload expected;
    private Optional<Payload.Damage> firstDamage = Optional.empty();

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

    /** Sets how buffers are used, before any transfer is made. Otherwise all messages of a direction share one. */
    public void use(Buffering other) {
        buffering = other;
    }

    /** Adds ports to all other ranks of a group, beginning after this rank, so that not all send to one at first. */
    public void reachAllOf(int ranks) {
        everyPeer.clear();
        for (int distance = 1; distance < ranks; distance++) {
            int other = (rank + distance) % ranks;
            Ports ports = other == peer ? this : new Ports(link, rank, other, operation, memory, sizeBytes, window);
            ports.use(buffering);
            everyPeer.add(ports);
        }
    }

    /** These ports, and in a group those to the other ranks. */
    List<Ports> everyPeer() {
        return everyPeer;
    }

    long sizeBytes() {
        return sizeBytes;
    }

    /** A window of messages to the peer. */
    Transfer send() {
        Buffer buffer = allocate(memory, sizeBytes * buffering.slots(window));
        buffering.payload(rank).fill(buffer);
        return rotates() ? ring(Direction.SEND, buffer) : prepare(Direction.giving(operation), buffer, window);
    }

    /** A window of messages from the peer. */
    Transfer receive() {
        Buffer buffer = allocate(memory, sizeBytes * buffering.slots(window));
        if (rotates()) {
            Ring ring = ring(Direction.RECEIVE, buffer);
            receivingRings.add(ring);
            return ring;
        }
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
        return (received.size() + receivingRings.size()) * sizeBytes * window;
    }

    /** Compares what was received last with what the peer sent. */
    public Optional<Payload.Damage> check() {
        if (buffering.checked()) {
            checkLastWindow();
            return firstDamage;
        }
        return everyPeer.stream()
                .flatMap(ports -> Stream.concat(
                        ports.received.stream().map(buffer -> ports.expected().check(buffer)),
                        ports.receivingRings.stream().map(ring -> ring.check(ports.expected()))))
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** Between checked exchanges. The first damage is kept for {@link #check}. */
    void checkLastWindow() {
        for (Ports ports : everyPeer) {
            for (Ring ring : ports.receivingRings) {
                Optional<Payload.Damage> damage = ring.checkAndEmpty(ports.expected());
                firstDamage = firstDamage.isPresent() ? firstDamage : damage;
            }
        }
    }

    @Override
    public void close() {
        for (Ports ports : everyPeer) {
            ports.transfers.forEach(Transfer::close);
            ports.buffers.forEach(Buffer::close);
        }
    }

    private Payload expected() {
        if (expected == null) {
            expected = buffering.payload(peer);
        }
        return expected;
    }

    private boolean rotates() {
        return buffering.checked() || buffering.count() > 1;
    }

    private Ring ring(Direction direction, Buffer buffer) {
        Messages slots = new Messages(direction, peer, buffer, 0, sizeBytes, sizeBytes, buffering.slots(window));
        return new Ring(slots, window, messages -> {
            Transfer transfer = link.prepare(messages);
            transfers.add(transfer);
            return transfer;
        });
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
