package org.linkgauge.internal.job.rank;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Buffering;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Scale;

/**
 * One point of transport, pattern, operation, memory and size.
 *
 * @param ranks how many take part
 */
public record Workload(
        String transport,
        String pattern,
        Operation operation,
        MemoryPair memory,
        long sizeBytes,
        int window,
        Buffering buffering,
        int ranks) {
    /** Between two ranks, with plain buffers. */
    public Workload(
            String transport, String pattern, Operation operation, MemoryPair memory, long sizeBytes, int window) {
        this(transport, pattern, operation, memory, sizeBytes, window, Buffering.PLAIN, 2);
    }

    /** With a null window, the pattern chooses. */
    public static Workload of(
            String transport, Pattern pattern, MemoryPair memory, long sizeBytes, @Nullable Integer window) {
        int inFlight = NcclTestsMethod.appliesTo(transport, pattern, memory)
                ? Objects.requireNonNullElse(window, NcclTestsMethod.WINDOW)
                : pattern.window(sizeBytes, window);
        return new Workload(transport, pattern.name(), Operation.SEND, memory, sizeBytes, inFlight);
    }

    public Workload with(Operation other) {
        return new Workload(transport, pattern, other, memory, sizeBytes, window, buffering, ranks);
    }

    public Workload with(Buffering other) {
        return new Workload(transport, pattern, operation, memory, sizeBytes, window, other, ranks);
    }

    public Workload ofSize(long otherBytes) {
        return new Workload(transport, pattern, operation, memory, otherBytes, window, buffering, ranks);
    }

    /** In a job of that many ranks: all take part in a collective pattern, and two in any other. */
    public Workload among(int all) {
        long fitting = Patterns.named(pattern).fit(sizeBytes, all);
        return new Workload(transport, pattern, operation, memory, fitting, window, buffering, collective() ? all : 2);
    }

    /** The same with single short messages, which make the JIT's counters rise fastest. */
    public Workload brief() {
        Buffering fitting = NcclTestsMethod.appliesTo(this) ? buffering.withCount(1) : buffering;
        return new Workload(transport, pattern, operation, memory, 8, 1, fitting, ranks).among(ranks);
    }

    public boolean collective() {
        return Patterns.named(pattern).collective();
    }

    /** The key of a point that rank 0 starts, and in which the ranks up to the key's destination take part. */
    public PointKey key() {
        return key(0, ranks - 1);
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
                        buffering.checked(),
                        srcRank,
                        dstRank)
                .doneInPlace(buffering.inPlace());
    }

    public Scale scale() {
        return Patterns.named(pattern, collective() ? Operation.SEND : operation)
                .scale(window, ranks);
    }

    @Override
    public String toString() {
        return transport + " " + pattern + (operation == Operation.SEND ? "" : " " + Names.of(operation)) + " "
                + (memory.src() == MemoryKind.HOST && memory.dst() == MemoryKind.HOST ? "" : memory + " ")
                + Sizes.format(sizeBytes);
    }
}
