package org.linkgauge.internal.result;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A step in the time per message between one size and the next.
 *
 * @param key that of the first size after the step
 * @param beforeNs the median time at one byte less
 * @param setting the library's setting that has this size, if one has
 */
public record Cliff(
        PointKey key,
        double beforeNs,
        double afterNs,
        @Nullable String setting) {
    public String describe() {
        return String.format(
                Locale.ROOT,
                "%s %s%s: from %d to %d bytes, the time per message %s from %.3f to %.3f us (%+.0f%%)%s",
                key.transport(),
                key.pattern(),
                (key.operation().equals("send") ? "" : " " + key.operation())
                        + (key.srcMemory().equals("host") && key.dstMemory().equals("host")
                                ? ""
                                : ", " + key.srcMemory() + " -> " + key.dstMemory()),
                key.sizeBytes() - 1,
                key.sizeBytes(),
                afterNs > beforeNs ? "rises" : "falls",
                beforeNs / 1000,
                afterNs / 1000,
                100 * (afterNs / beforeNs - 1),
                setting == null ? "" : "; see " + setting);
    }
}
