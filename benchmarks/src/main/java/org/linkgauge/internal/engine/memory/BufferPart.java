package org.linkgauge.internal.engine.memory;

import java.nio.ByteBuffer;
import java.util.Objects;

/** Some bytes of a buffer, which stays its owner's to close. */
public record BufferPart(Buffer whole, long start, long size) implements Buffer {
    public BufferPart {
        Objects.checkFromIndexSize(start, size, whole.size());
    }

    @Override
    public MemoryKind kind() {
        return whole.kind();
    }

    @Override
    public long address() {
        return whole.address() + start;
    }

    @Override
    public void write(long offset, ByteBuffer source) {
        whole.write(start + Objects.checkFromIndexSize(offset, source.remaining(), size), source);
    }

    @Override
    public void read(long offset, ByteBuffer target) {
        whole.read(start + Objects.checkFromIndexSize(offset, target.remaining(), size), target);
    }

    @Override
    public void close() {}
}
