package org.linkgauge.internal.result;

/**
 * How the time of a sample becomes a latency and a bandwidth.
 *
 * @param messagesPerSample what a sample's time is divided by: 2 for a round trip, the window for a window
 * @param streams how many messages move at once in that time per message: 2 for two-way traffic, otherwise 1
 */
public record Scale(int messagesPerSample, int streams) {
    public double latencyNs(double sampleNs) {
        return sampleNs / messagesPerSample;
    }

    public double messagesPerSecond(double latencyNs) {
        return streams * 1e9 / latencyNs;
    }

    /** In 10^6 bytes per second, summed over the streams. */
    public double bandwidthMbS(long sizeBytes, double latencyNs) {
        return sizeBytes * messagesPerSecond(latencyNs) / 1e6;
    }
}
