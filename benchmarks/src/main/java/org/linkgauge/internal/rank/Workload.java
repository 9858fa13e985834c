package org.linkgauge.internal.rank;

import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.link.Operation;
import org.linkgauge.internal.memory.MemoryPair;
import org.linkgauge.internal.pattern.Pattern;
import org.linkgauge.internal.pattern.Patterns;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Scale;

/** One point of transport, pattern, operation, memory and size. */
public record Workload(
        String transport, String pattern, Operation operation, MemoryPair memory, long sizeBytes, int window) {
    /** With a null window, the pattern chooses. */
    public static Workload of(
            String transport, Pattern pattern, MemoryPair memory, long sizeBytes, @Nullable Integer window) {
        return new Workload(
                transport, pattern.name(), Operation.SEND, memory, sizeBytes, pattern.window(sizeBytes, window));
    }

    public Workload with(Operation other) {
        return new Workload(transport, pattern, other, memory, sizeBytes, window);
    }

    public PointKey key(int srcRank, int dstRank) {
        return new PointKey(
                transport,
                pattern,
                Names.of(operation),
                Names.of(memory.src()),
                Names.of(memory.dst()),
                "direct",
                sizeBytes,
                window,
                null,
                false,
                srcRank,
                dstRank);
    }

    public Scale scale() {
        return Patterns.named(pattern, operation).scale(window);
    }

    @Override
    public String toString() {
        return transport + " " + pattern + (operation == Operation.SEND ? "" : " " + Names.of(operation)) + " "
                + Sizes.format(sizeBytes);
    }
}
