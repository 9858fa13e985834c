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

    /** Above this size a ping-pong's time is that of its bytes more than of the path. */
    private static final long SHORT_BYTES = 8192;

    /** Plain sends between the host memory of ranks 0 and 1. */
    public static PointKey plain(String transport, String pattern, long sizeBytes, int window) {
        return new PointKey(transport, pattern, "send", "host", "host", "direct", sizeBytes, window, null, false, 0, 1);
    }

    public PatternInfo info() {
        return PatternInfo.of(pattern);
    }

    /** Whether the data went straight from host memory to host memory. */
    public boolean hostToHost() {
        return srcMemory.equals("host") && dstMemory.equals("host") && path.equals("direct");
    }

    /** Whether the point tells of latency rather than of bandwidth. */
    public boolean measuresLatency() {
        return sizeBytes == 0 || (window == 1 && sizeBytes <= SHORT_BYTES);
    }

    public PointKey between(int src, int dst) {
        return new PointKey(
                transport, pattern, operation, srcMemory, dstMemory, path, sizeBytes, window, load, checked, src, dst);
    }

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
