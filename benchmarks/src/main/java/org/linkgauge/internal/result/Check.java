package org.linkgauge.internal.result;

import org.jspecify.annotations.Nullable;

/**
 * What {@code verify} covered of one transport, operation and memory pair.
 *
 * @param key its size is the largest tried, and its window the deepest
 * @param failingRanges how many findings it gave
 * @param skipped why some or all of it could not be tried
 */
public record Check(
        PointKey key,
        Route route,
        int sizes,
        long messages,
        long bytes,
        int failingRanges,
        @Nullable String skipped) {
    /** The end of {@code skipped} if the library hangs. */
    public static final String HUNG = "no data moved";

    public boolean hung() {
        return skipped != null && skipped.endsWith(HUNG);
    }
}
