package org.linkgauge.internal.transport;

import org.linkgauge.internal.host.Libc;
import org.linkgauge.internal.link.Collective;
import org.linkgauge.internal.link.Messages;
import org.linkgauge.internal.memory.Buffer;
import org.linkgauge.internal.memory.GpuBuffer;

/** A transfer as the fields of C's {@code lg_transfer}. It owns the dma-buf among them, if there is one. */
@SuppressWarnings({"EnumOrdinal", "ArrayRecordComponent"}) // The C enums have the same order, and it is never compared.
record Shape(long[] fields, int dmaBuf) implements AutoCloseable {
    private static final int NONE = -1;

    static Shape of(Messages messages, boolean withDmaBuf) {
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
            buffer.kind().ordinal(),
            dmaBuf,
            buffer.address()
        };
        return new Shape(fields, dmaBuf);
    }

    static Shape of(Collective collective) {
        Buffer input = collective.input();
        long[] fields = {
            Messages.Direction.values().length + collective.kind().ordinal(),
            NONE,
            input.address(),
            input.size(),
            0,
            collective.count(),
            collective.output().address(),
            input.kind().ordinal(),
            NONE,
            0
        };
        return new Shape(fields, NONE);
    }

    @Override
    public void close() {
        if (dmaBuf != NONE) {
            Libc.close(dmaBuf);
        }
    }
}
