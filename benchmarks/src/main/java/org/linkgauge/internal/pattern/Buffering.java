package org.linkgauge.internal.pattern;

import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.memory.Payload;

/**
 * How a point uses its buffers.
 *
 * @param count how many buffers the messages of each direction take in turn, so that no cache holds them
 * @param checked whether every message is verified. Each exchange is then timed by itself, without the verifying.
 * @param seed null for the usual payload, which repeats; otherwise that of a payload that is random throughout
 */
public record Buffering(
        int count, boolean checked, @Nullable Long seed) {
    public static final int MAX_COUNT = 65_536;
    public static final Buffering PLAIN = new Buffering(1, false, null);

    /** Messages that are checked cannot share a buffer within a window. */
    public int slots(int window) {
        return checked ? (count + window - 1) / window * window : count;
    }

    Payload payload(int sender) {
        return new Payload(sender, seed);
    }
}
