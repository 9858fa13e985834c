package org.linkgauge.internal.engine.memory;

import java.nio.ByteBuffer;

/** Memory outside the Java heap. It must outlive the transfers that use it. */
public interface Buffer extends AutoCloseable {
    MemoryKind kind();

    /** The host may touch it only if its kind is not on the GPU. */
    long address();

    long size();

    /** Copies the remaining bytes of {@code source} to an offset in this buffer. */
    void write(long offset, ByteBuffer source);

    /** Fills the remaining space of {@code target} from an offset in this buffer. */
    void read(long offset, ByteBuffer target);

    @Override
    void close();
}
