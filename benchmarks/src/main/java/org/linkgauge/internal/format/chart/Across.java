package org.linkgauge.internal.format.chart;

import com.fasterxml.jackson.annotation.JsonValue;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Titles;

/** What changes along a curve. */
public enum Across {
    SIZE("Message size"),
    RANKS("Ranks"),
    PAIRS("Concurrent pairs"),
    LOAD("Load achieved (MB/s)");

    private final String title;

    Across(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }

    @JsonValue
    @Override
    public String toString() {
        return Names.of(this);
    }

    double of(Point point) {
        return switch (this) {
            case SIZE -> (double) point.key().sizeBytes();
            case RANKS -> point.key().ranks();
            case PAIRS -> point.key().pairs();
            case LOAD -> point.loadMbS().orElse(0.0);
        };
    }

    /** The name of the curve that a point lies on; null if it has no place on this axis. */
    @Nullable
    String curveOf(PointKey key) {
        PointKey plain = key.onPairs(1);
        return switch (this) {
            case SIZE -> Titles.sweep(key);
            case RANKS -> key.info().collective() ? Titles.point(plain) : null;
            case PAIRS -> key.info().collective() || key.load() != null ? null : Titles.point(plain);
            case LOAD ->
                key.load() == null
                        ? null
                        : Titles.point(plain.under("")).replace(" load ", "")
                                + (key.load().endsWith(PointKey.SAME_CLASS) ? ", in the load's class" : "");
        };
    }
}
