package org.linkgauge.internal.transport.adapter;

import org.linkgauge.internal.engine.link.Collective;
import org.linkgauge.internal.engine.link.Messages;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.engine.memory.GpuBuffer;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.platform.host.Libc;

/** A transfer as the fields of C's {@code lg_transfer}. It owns the dma-buf among them, if there is one. */
@SuppressWarnings({"EnumOrdinal", "ArrayRecordComponent"}) // The C enums have the same order, and it is never compared.
record TransferDescriptor(long[] fields, int dmaBuf) implements AutoCloseable {
    private static final int NONE = -1;

    static TransferDescriptor of(Messages messages, boolean withDmaBuf) {
        Buffer buffer = messages.buffer();
        int dmaBuf = withDmaBuf && buffer instanceof GpuBuffer onGpu
                ? onGpu.memory().exportDmaBuf().orElse(NONE)
                : NONE;
        long[] fields = {
            messages.direction().ordinal(),
            messages.peer(),
            messages.address(0),
            messages.size(),
            messages.stride(),
            messages.count(),
            0,
            memory(buffer),
            dmaBuf,
            buffer.address()
        };
        return new TransferDescriptor(fields, dmaBuf);
    }

    static TransferDescriptor of(Collective collective) {
        Buffer input = collective.input();
        // The root of a broadcast that keeps no copy does it in place.
        boolean onlyGives = collective.kind() == Collective.Kind.BROADCAST
                && collective.output().size() == 0;
        long[] fields = {
            Messages.Direction.values().length + collective.kind().ordinal(),
            NONE,
            input.address(),
            collective.partBytes(),
            collective.stride(),
            collective.count(),
            (onlyGives ? input : collective.output()).address(),
            memory(input),
            NONE,
            0
        };
        return new TransferDescriptor(fields, NONE);
    }

    @Override
    public void close() {
        if (dmaBuf != NONE) {
            Libc.close(dmaBuf);
        }
    }

    /** To a library, both kinds with fabric handles are alike. */
    private static int memory(Buffer buffer) {
        return (buffer.kind() == MemoryKind.ASYNC_FABRIC ? MemoryKind.FABRIC : buffer.kind()).ordinal();
    }
}
