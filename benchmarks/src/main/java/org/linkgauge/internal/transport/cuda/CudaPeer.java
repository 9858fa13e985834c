package org.linkgauge.internal.transport.cuda;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Messages;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.engine.memory.GpuBuffer;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.gpu.GpuMemory;
import org.linkgauge.internal.platform.gpu.GpuStream;

/**
 * The {@code cuda} transport between two ranks. A receiver announces where it wants its messages; the sender copies
 * them there, and says so once its GPU has finished the copies.
 */
final class CudaPeer {
    /** Receives announced at once. With their answers, and a point's few buffers, they fit the mailbox. */
    private static final int DEPTH = Mailbox.SLOTS / 4;

    /** The kinds of note. The words after the first are named in {@link #take}. */
    private static final long EXPORT = 1;

    private static final long READY = 2;
    private static final long DONE = 3;
    private static final long FORGET = 4;
    private static final long FORGOTTEN = 5;
    private static final int HANDLE_AT = 3;
    private static final int HANDLE_WORDS = 8;

    private final CudaLink link;
    private final int rank;
    private final Mailbox mailbox;
    private final GpuStream stream = Gpu.current().newStream();
    private final long[] in = new long[Mailbox.WORDS];
    private final long[] out = new long[Mailbox.WORDS];

    /** Both ends number the buffers in the order of their export. */
    private final List<Buffer> exported = new ArrayList<>();

    private final List<GpuMemory> mapped = new ArrayList<>();

    /** The peer's READY notes that no send has met yet, as a ring. */
    private final long[][] offers = new long[DEPTH][Mailbox.WORDS];

    private long offersMade;
    private long offersMet;
    private final ArrayDeque<Copies> unannounced = new ArrayDeque<>();
    private final ArrayDeque<Copies> announced = new ArrayDeque<>();
    private final ArrayDeque<Copies> unmatched = new ArrayDeque<>();
    private final ArrayDeque<Copies> copying = new ArrayDeque<>();
    private boolean byFabric;

    CudaPeer(CudaLink link, int rank, Mailbox mailbox) {
        this.link = link;
        this.rank = rank;
        this.mailbox = mailbox;
    }

    /** Mapping takes milliseconds, so the peer hears of a buffer now. */
    Transfer prepare(Messages messages) {
        boolean sending = messages.direction() == Messages.Direction.SEND;
        if (!sending) {
            export(messages);
        }
        return new Copies(messages, sending ? stream.newMark() : null);
    }

    void poll() {
        while (mailbox.take(in)) {
            take();
        }
        while (offersMet < offersMade && !unmatched.isEmpty()) {
            startCopies(unmatched.removeFirst(), offers[(int) (offersMet++ % DEPTH)]);
        }
        while (!copying.isEmpty() && copying.getFirst().complete()) {
            tell(DONE);
            copying.removeFirst().end();
        }
        while (!unannounced.isEmpty() && announced.size() < DEPTH) {
            announce(unannounced.removeFirst());
        }
    }

    /** How the last buffer was shared. */
    String protocol() {
        if (mailbox instanceof FabricMailbox betweenHosts) {
            return betweenHosts.pollsByCopies() ? "fabric handles with notices polled by copies" : "fabric handles";
        }
        return byFabric ? "fabric handles" : "CUDA IPC";
    }

    void close() {
        unmapAll();
        mailbox.close();
        stream.close();
    }

    private void take() {
        long kind = in[0];
        if (kind == READY) {
            System.arraycopy(in, 0, offers[(int) (offersMade++ % DEPTH)], 0, in.length);
        } else if (kind == DONE) {
            announced.removeFirst().end();
        } else if (kind == EXPORT) {
            byFabric = in[1] != 0;
            long bytes = in[2];
            ByteBuffer handle = ByteBuffer.allocate(HANDLE_WORDS * Long.BYTES);
            handle.asLongBuffer().put(in, HANDLE_AT, HANDLE_WORDS);
            mapped.add(GpuMemory.ofPeer(Gpu.current(), byFabric, handle.array(), bytes));
        } else if (kind == FORGET) {
            unmapAll();
            tell(FORGOTTEN);
        } else {
            exported.clear();
        }
    }

    /** Returns the buffer's number. An empty message needs none. */
    private int export(Messages messages) {
        int number = messages.size() == 0 ? 0 : exported.indexOf(messages.buffer());
        if (number >= 0) {
            return number;
        }
        GpuBuffer buffer = (GpuBuffer) messages.buffer();
        byFabric = buffer.kind() == MemoryKind.FABRIC;
        out[1] = byFabric ? 1 : 0;
        out[2] = buffer.memory().bytes();
        ByteBuffer.wrap(buffer.memory().handle()).asLongBuffer().get(out, HANDLE_AT, HANDLE_WORDS);
        tell(EXPORT);
        exported.add(buffer);
        return exported.size() - 1;
    }

    private void announce(Copies receive) {
        Messages messages = receive.messages;
        out[1] = export(messages);
        out[2] = messages.offset();
        out[3] = messages.stride();
        out[4] = messages.size();
        out[5] = messages.count();
        tell(READY);
        announced.addLast(receive);
    }

    /** The words of the offer are those that {@link #announce} wrote. */
    private void startCopies(Copies send, long[] offer) {
        Messages messages = send.messages;
        if (offer[4] != messages.size() || offer[5] != messages.count()) {
            throw new RunFailure("rank " + rank + " expects " + offer[5] + " messages of " + offer[4] + " bytes, not "
                    + messages.count() + " of " + messages.size());
        }
        if (messages.size() > 0) {
            long target = mapped.get((int) offer[1]).address() + offer[2];
            for (int i = 0; i < messages.count(); i++) {
                stream.copy(target + i * offer[3], messages.address(i), messages.size());
            }
            requireNonNull(send.copied).set();
        }
        copying.addLast(send);
    }

    private void tell(long kind) {
        out[0] = kind;
        mailbox.put(out);
    }

    private void unmapAll() {
        mapped.forEach(GpuMemory::close);
        mapped.clear();
    }

    /** CUDA forbids freeing what another process has mapped. The peer answers while it is idle, or closing too. */
    private void withdrawBuffers() {
        if (!exported.isEmpty()) {
            tell(FORGET);
            while (!exported.isEmpty()) {
                link.poll();
                link.relax();
            }
        }
    }

    private final class Copies implements Transfer {
        private final Messages messages;

        /** Null for a receive. */
        private final GpuStream.@Nullable Mark copied;

        private boolean pending;

        Copies(Messages messages, GpuStream.@Nullable Mark copied) {
            this.messages = messages;
            this.copied = copied;
        }

        @Override
        public void post() {
            pending = true;
            (copied == null ? unannounced : unmatched).addLast(this);
            poll();
        }

        @Override
        public void await() {
            while (pending && !test()) {
                link.relax();
            }
        }

        @Override
        public boolean test() {
            link.poll();
            return !pending;
        }

        @Override
        public void close() {
            if (copied == null) {
                withdrawBuffers();
            } else {
                copied.close();
            }
        }

        boolean complete() {
            return messages.size() == 0 || requireNonNull(copied).passed();
        }

        void end() {
            pending = false;
            link.moved();
        }
    }
}
