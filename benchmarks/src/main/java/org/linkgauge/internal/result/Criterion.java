package org.linkgauge.internal.result;

import com.fasterxml.jackson.annotation.JsonValue;
import java.math.BigDecimal;
import java.math.MathContext;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.Names;

/** A figure on which a user can set a limit. Times are in nanoseconds, and bandwidth is in 10^6 bytes per second. */
public enum Criterion {
    BANDWIDTH("bandwidth"),
    LATENCY("median latency"),
    P99("p99 latency");

    private final String words;

    Criterion(String words) {
        this.words = words;
    }

    public String words() {
        return words;
    }

    public String option() {
        return "--expect-" + this;
    }

    public @Nullable Double of(Figures figures) {
        return switch (this) {
            case BANDWIDTH -> figures.bandwidthMbS();
            case LATENCY -> figures.latencyP50Ns();
            case P99 -> figures.latencyP99Ns();
        };
    }

    public boolean meets(double value, double limit) {
        return this == BANDWIDTH ? value >= limit : value <= limit;
    }

    /** "1.52 us" or "11.9 MB/s". */
    public String format(double value) {
        return this == BANDWIDTH
                ? new BigDecimal(value)
                                .round(new MathContext(4))
                                .stripTrailingZeros()
                                .toPlainString() + " MB/s"
                : Durations.rounded(value);
    }

    @JsonValue
    @Override
    public String toString() {
        return Names.of(this);
    }
}
