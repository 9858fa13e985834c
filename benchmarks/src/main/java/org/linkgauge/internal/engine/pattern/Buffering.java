package org.linkgauge.internal.engine.pattern;

import org.linkgauge.internal.engine.memory.Payload;

/**
 * How a point uses its buffers.
 *
 * @param count how many buffers the messages of each direction take in turn, so that no cache holds them
 * @param checked whether every message is verified. Each exchange is then timed by itself, without the verifying.
 * @param seed of the payload
 * @param misalignment of checked messages: how far they lie from the start of a page
 * @param firstMessage of checked messages: the number of the first, so that data left from an earlier point shows
 * @param inPlace whether a collective's input and result share a buffer
 * @param atOnce of checked messages: whether they are also verified on completion, which spoils the times
 */
public record Buffering(
        int count, boolean checked, long seed, int misalignment, long firstMessage, boolean inPlace, boolean atOnce) {
    public static final int MAX_COUNT = 65_536;
    public static final Buffering PLAIN = new Buffering(1, false, 0);

    public Buffering(int count, boolean checked, long seed) {
        this(count, checked, seed, 0, 0);
    }

    public Buffering(int count, boolean checked, long seed, int misalignment, long firstMessage) {
        this(count, checked, seed, misalignment, firstMessage, false, false);
    }

    public Buffering withCount(int other) {
        return new Buffering(other, checked, seed, misalignment, firstMessage, inPlace, atOnce);
    }

    public Buffering doneInPlace(boolean shared) {
        return new Buffering(count, checked, seed, misalignment, firstMessage, shared, atOnce);
    }

    public Buffering verifiedAtOnce() {
        return new Buffering(count, checked, seed, misalignment, firstMessage, inPlace, true);
    }

    /** Messages that are checked cannot share a buffer within a window. */
    public int slots(int window) {
        return checked ? (count + window - 1) / window * window : count;
    }

    Payload payload(int sender) {
        return new Payload(sender, seed);
    }
}
