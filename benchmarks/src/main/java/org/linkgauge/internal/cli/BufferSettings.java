package org.linkgauge.internal.cli;

import java.util.List;
import org.linkgauge.internal.common.Counts;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.engine.pattern.Buffering;

/** The options that say how messages use their buffers. */
final class BufferSettings {
    static final String AUTO = "auto";

    /** It is 0 for {@link #AUTO}. */
    static final Setting<Integer> BUFFERS = Setting.of(
                    "buffers",
                    "N",
                    "Buffers that messages take in turn, to defeat caches. The collectives of nccl default to auto: as in nccl-tests, as many as fit in the largest size.",
                    text -> text.strip().equals(AUTO) ? 0 : Counts.parse(text, 1, Buffering.MAX_COUNT))
            .orElse("1");

    static final Setting<Boolean> CHECK =
            Setting.toggle("check", "Verify every message, and not only the last. Verifying is not timed.");
    static final Setting<Boolean> RANDOMIZE =
            Setting.toggle("randomize-buffers", "Draw the payload, which is always random, from the seed.");
    static final Setting<Long> SEED = Setting.of("seed", "N", "Seed of all that is randomized.", BufferSettings::seed)
            .orElse("1");
    static final List<Setting<?>> ALL = List.of(BUFFERS, CHECK, RANDOMIZE, SEED);

    private BufferSettings() {}

    static Buffering buffering(Invocation invocation) {
        return new Buffering(
                Math.max(1, invocation.get(BUFFERS)),
                invocation.get(CHECK),
                invocation.get(RANDOMIZE) ? invocation.get(SEED) : 0);
    }

    static long seed(String text) {
        try {
            return Long.parseUnsignedLong(text.strip());
        } catch (NumberFormatException e) {
            throw new UsageException("'" + text + "' is not a whole number from 0 to 2^64-1", e);
        }
    }
}
