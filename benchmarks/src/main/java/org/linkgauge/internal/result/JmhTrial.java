package org.linkgauge.internal.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What JMH itself made of a fork.
 *
 * @param scoreNs its time per message, which also holds the untimed exchanges, barriers and checks
 * @param profiled what its profilers said
 */
public record JmhTrial(double scoreNs, List<Reading> profiled) {
    /** A profiler's figure, or else its text. */
    public record Reading(
            String label,
            @Nullable Double score,
            String unit,
            @Nullable String text) {}
}
