package org.linkgauge.internal.format.chart;

import com.fasterxml.jackson.annotation.JsonValue;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;

/** A figure that can be drawn. Times are in microseconds. */
public enum Quantity {
    MEAN("mean "),
    MEDIAN("median "),
    P99("p99 of the "),
    P999("p99.9 of the "),
    BANDWIDTH(""),
    RATE("");

    private final String prefix;

    Quantity(String prefix) {
        this.prefix = prefix;
    }

    public String unit() {
        return this == BANDWIDTH ? "MB/s" : this == RATE ? "1/s" : "µs";
    }

    /** What it is called for a point. Only points for which this is the same are alike. */
    public String title(PointKey key) {
        String bandwidth = key.info().bandwidthName();
        return Names.capital(
                        switch (this) {
                            case BANDWIDTH -> bandwidth;
                            case RATE ->
                                key.info().ofLibrary()
                                        ? "operation rate"
                                        : bandwidth.replace("bandwidth", "message rate");
                            default -> prefix + key.info().timeName(key.operation());
                        })
                + " (" + unit() + ")";
    }

    /** Its value (0), or the lower (-1) or upper (1) end of its 95% interval. */
    public @Nullable Double of(Point point, int side) {
        Figures all = point.measured();
        return switch (this) {
            case MEAN -> micros(side == 0 ? all.latencyMeanNs() : side < 0 ? all.latencyLowNs() : all.latencyHighNs());
            case MEDIAN -> micros(side == 0 ? all.latencyP50Ns() : point.medianBoundNs(side));
            case P99 -> side == 0 ? micros(all.latencyP99Ns()) : null;
            case P999 -> side == 0 ? micros(all.latencyP999Ns()) : null;
            case BANDWIDTH ->
                side == 0 ? all.bandwidthMbS() : side < 0 ? all.bandwidthLowMbS() : all.bandwidthHighMbS();
            case RATE -> rate(point, side);
        };
    }

    @JsonValue
    @Override
    public String toString() {
        return Names.of(this);
    }

    /** Another tool's message rate follows from its bandwidth. */
    private static @Nullable Double rate(Point point, int side) {
        Double mean = MEAN.of(point, 0);
        Double perSecond = point.key().info().ofLibrary() && mean != null
                ? Double.valueOf(1e6 / mean)
                : point.measured().messagesPerS();
        Double end = MEAN.of(point, -side);
        if (perSecond != null && mean != null) {
            return end == null ? null : perSecond * mean / end;
        }
        Double bandwidth = BANDWIDTH.of(point, side);
        return bandwidth == null || point.key().sizeBytes() == 0
                ? null
                : bandwidth * 1e6 / point.key().sizeBytes();
    }

    private static @Nullable Double micros(@Nullable Double nanos) {
        return nanos == null ? null : nanos / 1000;
    }
}
