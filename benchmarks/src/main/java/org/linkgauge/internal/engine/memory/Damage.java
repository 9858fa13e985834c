package org.linkgauge.internal.engine.memory;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.linkgauge.internal.common.Names;

/**
 * The first wrong byte that a rank received.
 *
 * @param offset from the start of its message; negative before it
 * @param detail what the wrong data is, in words
 */
public record Damage(Kind kind, long offset, int expected, int actual, String detail) {
    /** What happened to the data. Telling any but the first three and the last four takes 4 wrong bytes. */
    public enum Kind {
        MISSING,
        TRUNCATED,
        HOLE,
        STALE,
        SWAPPED,
        MISROUTED,
        SHIFTED,
        OVERRUN,
        ALTERED,
        /** Right in the end, but not yet when the library reported the message as received. */
        LATE,
        /** Of a barrier, and so of no byte. */
        EARLY;

        @JsonValue
        @Override
        public String toString() {
            return Names.of(this);
        }
    }

    public String describe() {
        return kind == Kind.EARLY
                ? detail
                : String.format(
                        Locale.ROOT, "byte %d is 0x%02x, not 0x%02x (%s: %s)", offset, actual, expected, kind, detail);
    }

    /** For a finding. */
    public Map<String, Object> evidence() {
        return new TreeMap<>(
                Map.of("damage", kind.toString(), "offset", offset, "expected", expected, "actual", actual));
    }
}
