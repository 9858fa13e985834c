package org.linkgauge.internal.pattern;

import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Scale;

/** An exchange between a starter, which times it, and a responder. */
public interface Pattern {
    int MAX_WINDOW = 65_536;

    String name();

    /** The simple name of its JMH benchmark class. */
    String benchmark();

    /** The messages in flight at a size, given what {@code --window} says, if anything. */
    default int window(long sizeBytes, @Nullable Integer asked) {
        long fitting = (256L << 20) / Math.max(1, sizeBytes);
        return asked != null ? asked : (int) Math.max(1, Math.min(64, fitting));
    }

    /** Whether all ranks take part, and not two. */
    default boolean collective() {
        return false;
    }

    Scale scale(int window);

    Role starter(Ports ports);

    Role responder(Ports ports);
}
