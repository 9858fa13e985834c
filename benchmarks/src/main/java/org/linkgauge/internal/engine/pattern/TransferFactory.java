package org.linkgauge.internal.engine.pattern;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.linkgauge.internal.engine.link.Collective;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.link.Messages;
import org.linkgauge.internal.engine.link.Messages.Direction;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.engine.link.Step;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.engine.memory.CheckedSlots;
import org.linkgauge.internal.engine.memory.Damage;
import org.linkgauge.internal.engine.memory.MemoryKind;

/** Hands a pattern its transfers for one point, and owns them and their buffers. */
public final class TransferFactory implements AutoCloseable {
    private final Link link;
    private final int rank;
    private final int peer;
    private final Operation operation;
    private final MemoryKind memory;
    private final long sizeBytes;
    private final int window;
    private final List<Transfer> owned = new ArrayList<>();
    private final List<Transfer> targets = new ArrayList<>();
    private final List<Transfer> unaimed = new ArrayList<>();
    private final List<Buffer> buffers = new ArrayList<>();
    private final List<Supplier<Optional<Damage>>> lastChecks = new ArrayList<>();
    private final List<Runnable> stagings = new ArrayList<>();
    private final List<TransferFactory> everyPeer = new ArrayList<>(List.of(this));
    private Buffering buffering = Buffering.PLAIN;
    private boolean queued;
    private int streamsIn;
    private Optional<Damage> firstDamage = Optional.empty();

    public TransferFactory(Link link, int rank, int peer, MemoryKind memory, long sizeBytes, int window) {
        this(link, rank, peer, Operation.SEND, memory, sizeBytes, window);
    }

    public TransferFactory(
            Link link, int rank, int peer, Operation operation, MemoryKind memory, long sizeBytes, int window) {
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

    /** For a library that runs what is posted in turn: all-to-alls are posted one by one, and a broadcast's root gets a copy. */
    public void queueOperations() {
        queued = true;
    }

    /** Adds factories for all other ranks of a group, beginning after this rank, so that not all send to one at first. */
    public void reachAllOf(List<Integer> group) {
        everyPeer.clear();
        int place = group.indexOf(rank);
        for (int distance = 1; distance < group.size(); distance++) {
            int other = group.get((place + distance) % group.size());
            TransferFactory factory =
                    other == peer ? this : new TransferFactory(link, rank, other, operation, memory, sizeBytes, window);
            factory.use(buffering);
            everyPeer.add(factory);
        }
    }

    /** This factory, and in a group those for the other ranks. */
    List<TransferFactory> everyPeer() {
        return everyPeer;
    }

    Link link() {
        return link;
    }

    boolean checked() {
        return buffering.checked();
    }

    long sizeBytes() {
        return sizeBytes;
    }

    /** A window of messages to the peer. */
    Transfer send() {
        Direction direction = Direction.giving(operation);
        if (buffering.checked()) {
            return checked(direction, true);
        }
        Buffer buffer = allocate(direction, sizeBytes * buffering.count());
        buffering.payload(rank).fill(buffer);
        return buffering.count() > 1 ? ring(direction, buffer) : prepare(direction, buffer, window);
    }

    /** A window of messages from the peer. */
    Transfer receive() {
        Direction direction = Direction.getting(operation);
        streamsIn++;
        if (buffering.checked()) {
            return checked(direction, false);
        }
        Buffer buffer = allocate(direction, sizeBytes * buffering.count());
        if (buffering.count() > 1) {
            Ring ring = ring(direction, buffer);
            lastChecks.add(() -> ring.check(buffering.payload(peer)));
            return ring;
        }
        lastChecks.add(() -> buffering.payload(peer).check(buffer));
        return prepare(direction, buffer, window);
    }

    /** Single messages to the peer, which share a buffer and can be posted one by one. */
    List<Transfer> sendSingles(int count) {
        Buffer buffer = allocate(memory, sizeBytes);
        buffering.payload(rank).fill(buffer);
        return Stream.generate(() -> prepare(Direction.SEND, buffer, 1))
                .limit(count)
                .toList();
    }

    /** The messages of a window to or from the peer, to be posted one by one. They take the buffers in turn. */
    List<Transfer> oneByOne(boolean sending) {
        Buffer buffer = allocate(memory, sizeBytes * buffering.count());
        if (sending) {
            buffering.payload(rank).fill(buffer);
        } else {
            streamsIn++;
            lastChecks.add(() -> buffering.payload(peer).check(buffer));
        }
        Direction direction = sending ? Direction.SEND : Direction.RECEIVE;
        return IntStream.range(0, window)
                .mapToObj(i -> prepare(
                        new Messages(direction, peer, buffer, (i % buffering.count()) * sizeBytes, sizeBytes, 0, 1)))
                .toList();
    }

    /** Whether each all-to-all of a window is posted by itself. */
    boolean postsOneByOne() {
        return queued && !buffering.checked() && buffering.count() <= window;
    }

    /** A window of collectives of the whole group, as transfers to post together. */
    List<Transfer> collective(Collective.Kind kind) {
        int ranks = everyPeer.size() + 1;
        CollectiveBuffers places = new CollectiveBuffers(
                kind,
                rank,
                ranks,
                sizeBytes / kind.partsInSize(ranks),
                buffering,
                queued,
                bytes -> allocate(bytes == 0 ? MemoryKind.HOST : memory, bytes));
        List<CollectiveData> data = IntStream.range(0, buffering.count())
                .mapToObj(place -> new CollectiveData(places.from(place, 1), rank, ranks, buffering))
                .toList();
        List<Transfer> transfers =
                places.window(window).stream().map(this::prepare).toList();
        Runnable staging = () -> data.forEach(CollectiveData::stageNext);
        if (buffering.checked()) {
            stagings.add(staging);
        } else {
            staging.run();
        }
        if (buffering.inPlace() && kind.sums() && !buffering.checked()) {
            // Each sum has replaced the terms of the next, so one more is made of new terms. All ranks check at once.
            Runnable again = link.chain(Step.atOnce(List.of(prepare(places.from(0, data.size())))));
            lastChecks.add(() -> {
                staging.run();
                again.run();
                return Optional.empty();
            });
        }
        data.forEach(place -> lastChecks.add(place::checkLast));
        return transfers;
    }

    /** One barrier of the whole group. */
    Transfer barrier() {
        Buffer none = allocate(MemoryKind.HOST, 0);
        return prepare(new Collective(Collective.Kind.BARRIER, none, none, 0, 1));
    }

    /** Adds something to do between checked exchanges, in which all ranks take part, and which may find damage. */
    void checkAlso(Supplier<Optional<Damage>> check) {
        stagings.add(() -> note(check.get()));
    }

    private void note(Optional<Damage> damage) {
        firstDamage = firstDamage.isPresent() ? firstDamage : damage;
    }

    private Transfer prepare(Collective collective) {
        Transfer transfer = link.prepare(collective);
        owned.add(transfer);
        return transfer;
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
        return streamsIn * sizeBytes * window;
    }

    /** Compares what was received last with what the peer sent. Of checked exchanges, it gives the first damage. */
    public Optional<Damage> check() {
        everyPeer.forEach(factory -> factory.lastChecks.forEach(check -> note(check.get())));
        return firstDamage;
    }

    /** Between checked exchanges: verifies the last, and readies the buffers for the next. */
    void checkAndStage() {
        check();
        everyPeer.forEach(factory -> factory.stagings.forEach(Runnable::run));
    }

    /** Whether a peer may still be reading this rank's buffers when its own part of an exchange is over. */
    boolean isRead() {
        return operation == Operation.READ;
    }

    @Override
    public void close() {
        for (TransferFactory factory : everyPeer) {
            factory.owned.forEach(Transfer::close);
            factory.buffers.forEach(Buffer::close);
        }
    }

    /** The two sides are misaligned differently, as a copy between equal alignments is the easy case. */
    private Ring checked(Direction direction, boolean giving) {
        int misalignment = buffering.misalignment() * (giving ? 1 : 3);
        CheckedSlots.Layout layout = CheckedSlots.Layout.of(sizeBytes, buffering.slots(window), window, misalignment);
        Buffer buffer = allocate(direction, layout.bytes());
        CheckedSlots slots = new CheckedSlots(
                buffer, layout, buffering.payload(giving ? rank : peer), giving, buffering.firstMessage());
        stagings.add(slots::stageNext);
        lastChecks.add(slots::checkLast);
        Messages whole =
                new Messages(direction, peer, buffer, layout.offset(), sizeBytes, layout.stride(), layout.count());
        Ring ring = new Ring(whole, window, this::prepare);
        return buffering.atOnce() && !giving ? ring.then(slots::lookAtOnce) : ring;
    }

    private Ring ring(Direction direction, Buffer buffer) {
        return new Ring(
                new Messages(direction, peer, buffer, 0, sizeBytes, sizeBytes, buffering.count()),
                window,
                this::prepare);
    }

    private Buffer allocate(Direction direction, long bytes) {
        boolean target = direction == Direction.WRITE_TARGET || direction == Direction.READ_TARGET;
        return own(target ? link.allocateTarget(memory, bytes) : memory.allocate(bytes));
    }

    private Buffer allocate(MemoryKind kind, long bytes) {
        return own(kind.allocate(bytes));
    }

    private Buffer own(Buffer buffer) {
        buffers.add(buffer);
        return buffer;
    }

    private Transfer prepare(Direction direction, Buffer buffer, int count) {
        return prepare(new Messages(direction, peer, buffer, 0, buffer.size(), 0, count));
    }

    private Transfer prepare(Messages messages) {
        Transfer transfer = link.prepare(messages);
        owned.add(transfer);
        switch (messages.direction()) {
            case WRITE, READ -> unaimed.add(transfer);
            case WRITE_TARGET, READ_TARGET -> targets.add(transfer);
            case SEND, RECEIVE -> {}
        }
        return transfer;
    }
}
