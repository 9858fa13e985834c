package org.linkgauge.internal.analysis.compare;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Reading;

/** A figure that is compared. The mean stands in for the median where a file has none. */
public enum Metric {
    P50("latency_p50_ns", Reading::latencyP50Ns),
    MEAN("latency_mean_ns", Reading::latencyMeanNs),
    P99("latency_p99_ns", Reading::latencyP99Ns),
    BANDWIDTH("bandwidth_mb_s", Reading::bandwidthMbS);

    private final String column;

    @SuppressWarnings("ImmutableEnumChecker") // A reference to an accessor has no state.
    private final Function<Reading, @Nullable Double> figure;

    Metric(String column, Function<Reading, @Nullable Double> figure) {
        this.column = column;
        this.figure = figure;
    }

    /** The logarithm of its figure, if the fork has one above zero. */
    Optional<Double> log(Reading fork) {
        Double value = figure.apply(fork);
        return value == null || value <= 0 ? Optional.empty() : Optional.of(Math.log(value));
    }

    /** 1 if more is worse, and -1 if more is better. */
    int worse() {
        return this == BANDWIDTH ? -1 : 1;
    }

    @JsonValue
    public String column() {
        return column;
    }
}
