package org.linkgauge.internal.memory;

import java.util.List;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.host.Host;

/** Where a buffer lives. */
public enum MemoryKind {
    HOST;

    public static MemoryKind parse(String name) {
        return Names.choose("memory kind", name, List.of(values()), Names::of);
    }

    /** Allocates a page-aligned buffer of zeros, near the calling thread's core. */
    public Buffer allocate(long bytes) {
        return new HostBuffer(bytes);
    }

    /** How much of this memory all ranks of the machine can have together. */
    public long availableBytes() {
        return Host.availableBytes();
    }
}
