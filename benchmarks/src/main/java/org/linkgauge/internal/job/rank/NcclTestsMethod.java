package org.linkgauge.internal.job.rank;

import java.util.Optional;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.engine.pattern.Patterns;

/** How nccl-tests measures a collective, which is how we do on nccl with GPU memory, so that the figures compare. */
public final class NcclTestsMethod {
    /** The operations that it queues before it waits. */
    static final int WINDOW = 20;

    private static final int PART_UNIT_BYTES = 16;

    private NcclTestsMethod() {}

    static boolean appliesTo(String transport, Pattern pattern, MemoryPair memory) {
        return transport.equals("nccl")
                && (pattern.info().ofLibrary() || pattern.equals(Patterns.ALL_TO_ALL))
                && memory.src().onGpu()
                && memory.dst().onGpu();
    }

    static boolean appliesTo(Workload workload) {
        return appliesTo(workload.transport(), Patterns.named(workload.pattern()), workload.memory());
    }

    /** Why a pattern cannot be done in place, if it cannot. */
    public static Optional<String> lackInPlace(String transport, Pattern pattern, MemoryPair memory) {
        if (!appliesTo(transport, pattern, memory)) {
            return Optional.of("--in-place is for the collectives of nccl, on GPU memory");
        }
        return pattern.name().startsWith("alltoall")
                ? Optional.of("NCCL has no all-to-all in place; leave out --in-place")
                : Optional.empty();
    }

    /** Rounds down to whole floats, and each rank's part to 16 bytes. Where it would measure nothing, we take one unit. */
    public static Workload rounded(Workload workload) {
        long unit = switch (workload.pattern()) {
            case "allgather", "reducescatter" -> (long) PART_UNIT_BYTES * workload.ranks();
            case "gather", "scatter", "alltoall", "alltoall-native" -> PART_UNIT_BYTES;
            default -> Float.BYTES;
        };
        return appliesTo(workload) && workload.sizeBytes() > 0
                ? workload.ofSize(Math.max(1, workload.sizeBytes() / unit) * unit)
                : workload;
    }

    /** Its buffers are as large as the sweep's largest size, and the operations of a window move on through them. */
    public static Workload rotating(Workload workload, long largestBytes) {
        long fitting = largestBytes / Math.max(1, workload.sizeBytes());
        return appliesTo(workload)
                ? workload.with(workload.buffering().withCount((int) Math.max(1, Math.min(workload.window(), fitting))))
                : workload;
    }
}
