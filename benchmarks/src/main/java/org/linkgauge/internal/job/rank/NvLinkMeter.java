package org.linkgauge.internal.job.rank;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.platform.gpu.Gpu;

/** Tells how much of a point's payload reached a rank's GPU over NVLink. The GPU counts for all processes together. */
final class NvLinkMeter {
    /** With less, a library's own flags and headers could pass for the payload. */
    static final long LEAST_MESSAGE_BYTES = 64 << 10;

    private final Gpu gpu;
    private final OptionalLong before;

    NvLinkMeter(Gpu gpu) {
        this.gpu = gpu;
        before = gpu.nvLinkBytes();
    }

    /** Null if NVML has no counter, or it has been reset. */
    @Nullable
    Double shareOf(long payloadBytes) {
        OptionalLong now = gpu.nvLinkBytes();
        if (before.isEmpty() || now.isEmpty() || now.getAsLong() < before.getAsLong() || payloadBytes == 0) {
            return null;
        }
        return Math.min(1, (double) (now.getAsLong() - before.getAsLong()) / payloadBytes);
    }
}
