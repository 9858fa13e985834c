package org.linkgauge.internal.engine.memory;

import com.sun.jna.LastErrorException;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.host.Libc;

/** Ordinary or pinned pages. The kernel places each on the NUMA node of the thread that makes the buffer. */
public final class HostBuffer implements Buffer {

    private final MemoryKind kind;
    private final long address;
    private final long size;

    HostBuffer(MemoryKind kind, long size) {
        this.kind = kind;
        this.size = size;
        try {
            address = Libc.mmap(
                    0, mappedBytes(), Libc.PROT_READ_WRITE, Libc.MAP_PRIVATE_ANONYMOUS | Libc.MAP_POPULATE, -1, 0);
        } catch (LastErrorException e) {
            throw new RunFailure("cannot allocate " + size + " bytes: " + e.getMessage(), e);
        }
        if (kind == MemoryKind.PINNED) {
            try {
                Gpu.current().pin(address, mappedBytes());
            } catch (RunFailure e) {
                Libc.munmap(address, mappedBytes());
                throw e;
            }
        }
    }

    /** Lets Java use memory that the host can reach. */
    public static ByteBuffer view(long address, int length) {
        return new Pointer(address).getByteBuffer(0, length);
    }

    @Override
    public MemoryKind kind() {
        return kind;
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
        if (kind == MemoryKind.PINNED) {
            Gpu.current().unpin(address);
        }
        Libc.munmap(address, mappedBytes());
    }

    private ByteBuffer slice(long offset, int bytes) {
        return view(address + Objects.checkFromIndexSize(offset, bytes, size()), bytes);
    }

    /** An empty buffer has a page too, so that every message has a valid address. */
    private long mappedBytes() {
        return Math.max(1, size);
    }
}
