package org.linkgauge.internal.result;

import org.jspecify.annotations.Nullable;

/**
 * What was measured. Two points with equal keys can be compared.
 *
 * @param path {@code direct}, or {@code staged} if the data went through other memory
 * @param window the messages in flight in each direction
 * @param load the background load, if there was any
 * @param checked whether every message was verified, and so each exchange timed by itself
 */
public record PointKey(
        String transport,
        String pattern,
        String operation,
        String srcMemory,
        String dstMemory,
        String path,
        long sizeBytes,
        int window,
        @Nullable String load,
        boolean checked,
        int srcRank,
        int dstRank) {

    /** After a load's name: the probe was in the load's traffic class, and not in its own. */
    public static final String SAME_CLASS = " same-class";

    public PointKey under(String otherLoad) {
        return new PointKey(
                transport, pattern, operation, srcMemory, dstMemory, path, sizeBytes, window, otherLoad, checked,
                srcRank, dstRank);
    }

    public PointKey withMemory(String src, String dst, String way) {
        return new PointKey(
                transport, pattern, operation, src, dst, way, sizeBytes, window, load, checked, srcRank, dstRank);
    }

    /** The key without its size and window: equal for the points of one sweep. */
    public PointKey sweep() {
        return new PointKey(
                transport, pattern, operation, srcMemory, dstMemory, path, 0, 0, load, checked, srcRank, dstRank);
    }
}
