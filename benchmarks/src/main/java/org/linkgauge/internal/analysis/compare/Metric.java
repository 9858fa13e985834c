package org.linkgauge.internal.analysis.compare;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Fork;

/** A figure that is compared. The mean stands in for the median where a file has none. */
public enum Metric {
    P50("latency_p50_ns", Figures::latencyP50Ns),
    MEAN("latency_mean_ns", Figures::latencyMeanNs),
    P99("latency_p99_ns", Figures::latencyP99Ns),
    BANDWIDTH("bandwidth_mb_s", Figures::bandwidthMbS);

    private final String column;

    @SuppressWarnings("ImmutableEnumChecker") // A reference to an accessor has no state.
    private final Function<Figures, @Nullable Double> figure;

    Metric(String column, Function<Figures, @Nullable Double> figure) {
        this.column = column;
        this.figure = figure;
    }

    /** The logarithm of its figure, if the fork has one above zero. */
    Optional<Double> log(Fork fork) {
        Double value = figure.apply(fork.figures());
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
