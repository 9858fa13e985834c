package org.linkgauge.internal.transport.adapter;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.link.Collective;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.link.Messages;
import org.linkgauge.internal.engine.link.Step;
import org.linkgauge.internal.engine.link.Threshold;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.engine.memory.Arena;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.engine.memory.MemoryKind;

/** A link through any native adapter. */
final class NativeLink implements Link {
    private static final int STEP_BYTES = 16;
    private static final int SAMPLE_BYTES = 1 << 16;

    private final long handle;
    private final Function<String, Carrier> describer;
    private final List<Integer> peers = new ArrayList<>();
    private String lastDescription = "";
    private @Nullable Carrier lastCarrier;
    private Map<String, String> facts = Map.of();
    private Arena arena = new Arena(0, 0);
    private boolean onlyOnGpu;
    private boolean withDmaBuf;
    private boolean refusesEarlyMessages;
    private long activity;
    private boolean abandoned;
    private boolean closed;

    NativeLink(long handle, Function<String, Carrier> describer) {
        this.handle = handle;
        this.describer = describer;
    }

    /** For a library that takes any memory on the GPU, and none of the host's. */
    NativeLink onlyOnGpu() {
        onlyOnGpu = true;
        return this;
    }

    /** For an adapter that describes itself without a peer, with facts as lines {@code name=value}. */
    NativeLink withFacts() {
        facts = new String(Bridge.describe(handle, 0), StandardCharsets.UTF_8)
                .lines()
                .filter(line -> line.matches("[a-z_]+=.*"))
                .map(line -> line.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        return this;
    }

    /** For such an adapter that may offer memory for targets, in a line {@code Arena: ADDRESS BYTES}. */
    NativeLink withArena() {
        new String(Bridge.describe(handle, 0), StandardCharsets.UTF_8)
                .lines()
                .filter(line -> line.startsWith("Arena: "))
                .map(line -> line.split(" ", -1))
                .forEach(words -> arena = new Arena(Long.parseUnsignedLong(words[1]), Long.parseLong(words[2])));
        return this;
    }

    @Override
    public Buffer allocateTarget(MemoryKind kind, long bytes) {
        return arena.allocate(kind, bytes);
    }

    @Override
    public Map<String, String> facts() {
        return facts;
    }

    /** For an adapter whose library has no buffers of its own for messages that come early. */
    NativeLink refusingEarlyMessages() {
        refusesEarlyMessages = true;
        return this;
    }

    @Override
    public boolean refusesEarlyMessages() {
        return refusesEarlyMessages;
    }

    /** For an adapter that can register a dma-buf. */
    NativeLink withDmaBuf() {
        withDmaBuf = true;
        return this;
    }

    @Override
    public byte[] address(int peer) {
        return Bridge.address(handle, peer);
    }

    @Override
    public void connect(Map<Integer, byte[]> addresses) {
        addresses.forEach((peer, address) -> {
            Bridge.connect(handle, peer, address);
            peers.add(peer);
        });
    }

    @Override
    public void disconnect() {
        peers.forEach(peer -> Bridge.disconnect(handle, peer));
        peers.clear();
    }

    @Override
    public synchronized boolean abandon() {
        abandoned = !closed && Bridge.abandon(handle);
        return abandoned;
    }

    @Override
    public synchronized void recover() {
        if (!abandoned) {
            throw new RunFailure("only a link that was abandoned can recover");
        }
        Bridge.recover(handle);
        peers.clear();
        abandoned = false;
    }

    @Override
    public Transfer prepare(Messages messages) {
        try (TransferDescriptor shape = TransferDescriptor.of(messages, withDmaBuf)) {
            return new NativeTransfer(Bridge.prepare(handle, shape.fields()));
        }
    }

    @Override
    public Transfer prepare(Collective collective) {
        try (TransferDescriptor shape = TransferDescriptor.of(collective)) {
            return new NativeTransfer(Bridge.prepare(handle, shape.fields()));
        }
    }

    /** The adapter is shown a real buffer. Memory that this GPU lacks is refused later, with the reason. */
    @Override
    public boolean takes(MemoryKind kind) {
        if (onlyOnGpu || !kind.onGpu()) {
            return kind.onGpu() == onlyOnGpu;
        }
        try (Buffer sample = kind.allocate(SAMPLE_BYTES);
                TransferDescriptor shape = TransferDescriptor.of(
                        new Messages(Messages.Direction.RECEIVE, 0, sample, 0, SAMPLE_BYTES, 0, 1), withDmaBuf)) {
            return Bridge.takes(handle, shape.fields());
        } catch (RunFailure cannotAllocate) {
            return false;
        }
    }

    @Override
    public MemoryKind stagingMemory() {
        return onlyOnGpu ? MemoryKind.DEVICE : MemoryKind.PINNED;
    }

    @Override
    public LongSupplier timed(List<Step> untimed, List<Step> steps) {
        ByteBuffer table = table(Stream.concat(untimed.stream(), steps.stream()).toList());
        long address = Pointer.nativeValue(Native.getDirectBufferPointer(table));
        int first = untimed.size();
        int count = first + steps.size();
        return () -> {
            activity++;
            try {
                return Bridge.time(handle, address, first, count);
            } finally {
                Reference.reachabilityFence(table);
            }
        };
    }

    @SuppressWarnings("EnumOrdinal") // The C enum has the same order.
    private static ByteBuffer table(List<Step> steps) {
        ByteBuffer table = ByteBuffer.allocateDirect(steps.size() * STEP_BYTES).order(ByteOrder.nativeOrder());
        for (Step step : steps) {
            table.putInt(step.action().ordinal()).putInt(0).putLong(((NativeTransfer) step.transfer()).transfer);
        }
        return table;
    }

    @Override
    public Runnable chain(List<Step> steps) {
        int count = steps.size();
        ByteBuffer table = table(steps);
        long address = Pointer.nativeValue(Native.getDirectBufferPointer(table));
        return () -> {
            try {
                Bridge.run(handle, address, count);
            } finally {
                Reference.reachabilityFence(table);
            }
            activity++;
        };
    }

    @Override
    public void giveWay(boolean shared) {
        Bridge.giveWay(handle, shared);
    }

    @Override
    public void progress() {
        Bridge.progress(handle);
    }

    @Override
    public long activity() {
        return activity;
    }

    @Override
    public Carrier carrier(int peer) {
        String description = new String(Bridge.describe(handle, peer), StandardCharsets.UTF_8);
        if (lastCarrier == null || !description.equals(lastDescription)) {
            lastCarrier = describer.apply(description);
            lastDescription = description;
        }
        return lastCarrier;
    }

    @Override
    public List<Threshold> thresholds(int peer) {
        return Thresholds.parse(new String(Bridge.thresholds(handle, peer), StandardCharsets.UTF_8));
    }

    @Override
    public void close() {
        if (!markClosed()) {
            disconnect();
        }
        Bridge.close(handle);
    }

    /** Keeps other threads from the handle, and returns whether the link is abandoned. */
    private synchronized boolean markClosed() {
        closed = true;
        return abandoned;
    }

    private final class NativeTransfer implements Transfer {
        private final long transfer;

        NativeTransfer(long transfer) {
            this.transfer = transfer;
        }

        @Override
        public void post() {
            Bridge.post(handle, transfer);
        }

        @Override
        public void await() {
            Bridge.await(handle, transfer);
            activity++;
        }

        @Override
        public boolean test() {
            boolean done = Bridge.test(handle, transfer);
            activity += done ? 1 : 0;
            return done;
        }

        @Override
        public byte[] key() {
            return Bridge.key(handle, transfer);
        }

        @Override
        public void aim(byte[] key) {
            Bridge.aim(handle, transfer, key);
        }

        @Override
        public void close() {
            Bridge.release(handle, transfer);
        }
    }
}
