package org.linkgauge.internal.result;

import com.fasterxml.jackson.annotation.JsonSetter;
import org.jspecify.annotations.Nullable;

/**
 * How the time of a sample becomes a latency and a bandwidth.
 *
 * @param messagesPerSample what a sample's time is divided by: 2 for a round trip, the window for a window
 * @param streams how many messages move at once in that time per message: 2 for two-way traffic, otherwise 1
 * @param busFactor of a collective: what makes its bandwidth the bus bandwidth of nccl-tests
 * @param parts of a collective: how many messages of its size its algorithm bandwidth counts
 * @param pairs how many pairs run at once, and have their rates summed
 */
public record Scale(
        int messagesPerSample,
        int streams,
        @Nullable Double busFactor,
        @JsonSetter int pairs,
        @JsonSetter int parts) {
    /** That of another tool's point, whose figures stand as the tool gave them. */
    static final Scale UNKNOWN = new Scale(1, 1);

    public Scale {
        pairs = Math.max(1, pairs);
        parts = Math.max(1, parts);
    }

    public Scale(int messagesPerSample, int streams, @Nullable Double busFactor) {
        this(messagesPerSample, streams, busFactor, 1, 1);
    }

    public Scale(int messagesPerSample, int streams) {
        this(messagesPerSample, streams, null);
    }

    public Scale onPairs(int count) {
        return new Scale(messagesPerSample, streams, busFactor, count, parts);
    }

    public double latencyNs(double sampleNs) {
        return sampleNs / messagesPerSample;
    }

    public double messagesPerSecond(double latencyNs) {
        return (double) pairs * streams * 1e9 / latencyNs;
    }

    /** In 10^6 bytes per second, summed over the streams. */
    public double bandwidthMbS(long sizeBytes, double latencyNs) {
        return (double) sizeBytes * parts * messagesPerSecond(latencyNs) / 1e6;
    }
}
