package org.linkgauge.internal.engine.memory;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.gpu.GpuMemory;

/** Memory on the rank's GPU. The host reads and writes it by copies, which leave managed memory where it is. */
public final class GpuBuffer implements Buffer {
    private static final int HATCH_BYTES = 1 << 16;

    /** What the Java heap's bytes pass through. One thread uses all buffers. */
    private static final Memory HATCH = new Memory(HATCH_BYTES);

    private final Gpu gpu = Gpu.current();
    private final MemoryKind kind;
    private final long size;
    private final GpuMemory memory;

    GpuBuffer(MemoryKind kind, long size) {
        this.kind = kind;
        this.size = size;
        memory = switch (kind) {
            case DEVICE -> GpuMemory.device(gpu, size);
            case MANAGED -> GpuMemory.managed(gpu, size);
            case ASYNC -> GpuMemory.pooled(gpu, size);
            case ASYNC_FABRIC -> GpuMemory.pooledOnFabric(gpu, size);
            case FABRIC -> GpuMemory.fabric(gpu, size);
            case HOST, PINNED -> throw new IllegalArgumentException(kind + " is not on the GPU");
        };
    }

    public GpuMemory memory() {
        return memory;
    }

    @Override
    public MemoryKind kind() {
        return kind;
    }

    @Override
    public long address() {
        return memory.address();
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public void write(long offset, ByteBuffer source) {
        long at = address() + Objects.checkFromIndexSize(offset, source.remaining(), size);
        while (source.hasRemaining()) {
            int bytes = Math.min(HATCH_BYTES, source.remaining());
            HATCH.getByteBuffer(0, bytes).put(source.slice().limit(bytes));
            gpu.copyNow(at, Pointer.nativeValue(HATCH), bytes);
            source.position(source.position() + bytes);
            at += bytes;
        }
    }

    @Override
    public void read(long offset, ByteBuffer target) {
        long at = address() + Objects.checkFromIndexSize(offset, target.remaining(), size);
        while (target.hasRemaining()) {
            int bytes = Math.min(HATCH_BYTES, target.remaining());
            gpu.copyNow(Pointer.nativeValue(HATCH), at, bytes);
            target.put(HATCH.getByteBuffer(0, bytes));
            at += bytes;
        }
    }

    @Override
    public void close() {
        memory.close();
    }
}
