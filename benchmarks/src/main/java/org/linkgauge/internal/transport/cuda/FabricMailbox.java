package org.linkgauge.internal.transport.cuda;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.engine.memory.HostBuffer;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.platform.gpu.Fabric;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.gpu.GpuMemory;
import org.linkgauge.internal.platform.gpu.GpuStream;

/** A mailbox between hosts. Its rings are in fabric memory, so that notes cross NVLink as the messages do. */
final class FabricMailbox extends Mailbox {
    private final Inbox inbox;
    private final GpuMemory outbox;
    private final GpuStream stream = Gpu.current().newStream();
    private final Buffer slot = MemoryKind.PINNED.allocate(SLOT_BYTES);
    private final LongBuffer words = HostBuffer.view(slot.address(), SLOT_BYTES)
            .order(ByteOrder.nativeOrder())
            .asLongBuffer();

    /**
     * One rank's ring.
     *
     * @param ring null if it is on the GPU, where each look at it takes copies
     */
    record Inbox(GpuMemory memory, @Nullable ByteBuffer ring) {
        static Inbox create() {
            return Fabric.onHost(Gpu.current(), BYTES)
                    .map(memory -> new Inbox(memory, HostBuffer.view(memory.address(), BYTES)))
                    .orElseGet(() -> new Inbox(GpuMemory.fabric(Gpu.current(), BYTES), null));
        }
    }

    /** It closes the outbox, and leaves the inbox to its owner. */
    FabricMailbox(Inbox inbox, GpuMemory outbox) {
        this.inbox = inbox;
        this.outbox = outbox;
    }

    @Override
    void write(int offset, long number, long[] note) {
        words.put(0, number).put(1, note);
        long there = outbox.address() + offset;
        stream.copy(there + Long.BYTES, slot.address() + Long.BYTES, SLOT_BYTES - Long.BYTES);
        stream.copy(there, slot.address(), Long.BYTES);
        stream.finish();
    }

    boolean pollsByCopies() {
        return inbox.ring() == null;
    }

    @Override
    boolean read(int offset, long number, long[] note) {
        ByteBuffer ring = inbox.ring();
        return ring == null ? fetch(offset, number, note) : readIn(ring, offset, number, note);
    }

    /** One copy might read the note before it is written and the number after, so the number goes first. */
    private boolean fetch(int offset, long number, long[] note) {
        long here = inbox.memory().address() + offset;
        stream.copy(slot.address(), here, Long.BYTES);
        stream.copy(slot.address() + Long.BYTES, here + Long.BYTES, SLOT_BYTES - Long.BYTES);
        stream.finish();
        words.get(1, note);
        return words.get(0) == number;
    }

    @Override
    public void close() {
        outbox.close();
        slot.close();
        stream.close();
    }
}
