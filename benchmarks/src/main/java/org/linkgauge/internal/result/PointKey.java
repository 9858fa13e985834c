package org.linkgauge.internal.result;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import org.jspecify.annotations.Nullable;

/**
 * What was measured. Two points with equal keys can be compared.
 *
 * @param path {@code direct}, or {@code staged} if the data went through other memory
 * @param window the messages in flight in each direction
 * @param load the background load, if there was any
 * @param checked whether every message was verified, and so each exchange timed by itself
 * @param dstRank in a group, its last rank; {@link #UNKNOWN_RANK} if another tool's file does not say
 * @param inPlace whether a collective's input and result share a buffer
 * @param pairs how many pairs ran at once, of which the two ranks are the first; format 1 had only one
 */
@JsonIgnoreProperties(value = "ranks", allowGetters = true)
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
        int dstRank,
        @JsonSetter int pairs,
        @JsonSetter boolean inPlace) {

    public static final int UNKNOWN_RANK = -1;

    /** After a load's name: the probe was in the load's traffic class, and not in its own. */
    public static final String SAME_CLASS = " same-class";

    /** Above this size a ping-pong's time is that of its bytes more than of the path. */
    private static final long SHORT_BYTES = 8192;

    public PointKey {
        pairs = Math.max(1, pairs);
    }

    public PointKey(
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
        this(
                transport, pattern, operation, srcMemory, dstMemory, path, sizeBytes, window, load, checked, srcRank,
                dstRank, 1, false);
    }

    /** How many ranks took part, or 0 if that is not known. */
    @JsonProperty
    public int ranks() {
        return pairs > 1 || (info().pairScale().isPresent() && load == null) ? 2 * pairs : dstRank + 1;
    }

    /** The same on so many pairs at once, whose senders are the first half of the ranks. */
    public PointKey onPairs(int count) {
        return new PointKey(
                transport, pattern, operation, srcMemory, dstMemory, path, sizeBytes, window, load, checked, 0, count,
                count, inPlace);
    }

    public PointKey doneInPlace(boolean shared) {
        return new PointKey(
                transport, pattern, operation, srcMemory, dstMemory, path, sizeBytes, window, load, checked, srcRank,
                dstRank, pairs, shared);
    }

    public PointKey doing(String other) {
        return new PointKey(
                transport, pattern, other, srcMemory, dstMemory, path, sizeBytes, window, load, checked, srcRank,
                dstRank, pairs, inPlace);
    }

    public PointKey on(String other) {
        return new PointKey(
                other, pattern, operation, srcMemory, dstMemory, path, sizeBytes, window, load, checked, srcRank,
                dstRank, pairs, inPlace);
    }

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
                transport, pattern, operation, srcMemory, dstMemory, path, sizeBytes, window, load, checked, src, dst,
                pairs, inPlace);
    }

    public PointKey under(String otherLoad) {
        return new PointKey(
                transport, pattern, operation, srcMemory, dstMemory, path, sizeBytes, window, otherLoad, checked,
                srcRank, dstRank, pairs, inPlace);
    }

    public PointKey withMemory(String src, String dst, String way) {
        return new PointKey(
                transport, pattern, operation, src, dst, way, sizeBytes, window, load, checked, srcRank, dstRank, pairs,
                inPlace);
    }

    /** The key without its size and window: equal for the points of one sweep. */
    public PointKey sweep() {
        return new PointKey(
                transport, pattern, operation, srcMemory, dstMemory, path, 0, 0, load, checked, srcRank, dstRank, pairs,
                inPlace);
    }
}
