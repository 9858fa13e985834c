package org.linkgauge.internal.engine.pattern;

import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Scale;

/** An exchange between an initiator, which times it, and a responder. */
public interface Pattern {
    int MAX_WINDOW = 65_536;

    PatternInfo info();

    default String name() {
        return info().name();
    }

    /** The messages in flight at a size, given what {@code --window} says, if anything. */
    default int window(long sizeBytes, @Nullable Integer asked) {
        long fitting = (256L << 20) / Math.max(1, sizeBytes);
        return asked != null ? asked : (int) Math.max(1, Math.min(64, fitting));
    }

    /** Whether all ranks take part, and not two. */
    default boolean collective() {
        return info().collective();
    }

    /** The nearest size that it can do among so many ranks. */
    default long fit(long sizeBytes, int ranks) {
        return sizeBytes;
    }

    Scale scale(int window);

    /** The same among so many ranks. */
    default Scale scale(int window, int ranks) {
        return scale(window);
    }

    Role initiator(TransferFactory transfers);

    Role responder(TransferFactory transfers);
}
