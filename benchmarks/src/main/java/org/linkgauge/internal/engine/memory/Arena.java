package org.linkgauge.internal.engine.memory;

import java.nio.ByteBuffer;
import java.util.Objects;

/** Pages of the host that a library owns, and lends as buffers. Their room is used again once all are closed. */
public final class Arena {
    private static final int PAGE_BYTES = 4096;
    private static final byte[] ZEROS = new byte[PAGE_BYTES];

    private final long start;
    private final long capacity;
    private long used;
    private int lent;

    /** The start and the capacity are whole pages. */
    public Arena(long start, long capacity) {
        this.start = start;
        this.capacity = capacity;
    }

    /** A buffer of zeros: from these pages if it is ordinary memory and fits, and else as usual. */
    public Buffer allocate(MemoryKind kind, long bytes) {
        long pages = Math.max(1, (bytes + PAGE_BYTES - 1) / PAGE_BYTES);
        if (kind != MemoryKind.HOST || pages * PAGE_BYTES > capacity - used) {
            return kind.allocate(bytes);
        }
        Buffer buffer = new Loan(start + used, bytes);
        // What an earlier point left would pass for data that has arrived.
        for (long page = 0; page < pages; page++) {
            HostBuffer.view(start + used, PAGE_BYTES).put(ZEROS);
            used += PAGE_BYTES;
        }
        lent++;
        return buffer;
    }

    private final class Loan implements Buffer {
        private final long address;
        private final long size;

        Loan(long address, long size) {
            this.address = address;
            this.size = size;
        }

        @Override
        public MemoryKind kind() {
            return MemoryKind.HOST;
        }

        @Override
        public long address() {
            return address;
        }

        @Override
        public long size() {
            return size;
        }

        @Override
        public void write(long offset, ByteBuffer source) {
            slice(offset, source.remaining()).put(source);
        }

        @Override
        public void read(long offset, ByteBuffer target) {
            target.put(slice(offset, target.remaining()));
        }

        @Override
        public void close() {
            if (--lent == 0) {
                used = 0;
            }
        }

        private ByteBuffer slice(long offset, int bytes) {
            return HostBuffer.view(address + Objects.checkFromIndexSize(offset, bytes, size), bytes);
        }
    }
}
