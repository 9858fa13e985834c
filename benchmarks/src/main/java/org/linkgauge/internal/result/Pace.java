package org.linkgauge.internal.result;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * How fast the machine was at one moment, by fixed work that uses neither the link nor its library. Each figure is a
 * time, as the geometric mean of the two ranks.
 *
 * @param chainNs one step of arithmetic that waits for the step before: it follows the clock frequency
 * @param wideNs one step of independent arithmetic: it also grows when another thread shares the physical core
 * @param copyNs copying a kibibyte within the caches
 * @param hopNs handing a cache line to the other rank; null unless the two have a core each on one machine
 */
public record Pace(
        double chainNs,
        double wideNs,
        double copyNs,
        @Nullable Double hopNs) {
    public boolean positive() {
        return DoubleStream.of(chainNs, wideNs, copyNs, hopNs == null ? 1 : hopNs)
                .allMatch(ns -> ns > 0 && Double.isFinite(ns));
    }

    public Pace meanWith(Pace other) {
        return new Pace(
                mean(chainNs, other.chainNs),
                mean(wideNs, other.wideNs),
                mean(copyNs, other.copyNs),
                hopNs == null || other.hopNs == null ? null : mean(hopNs, other.hopNs));
    }

    /** Four digits are more than the work can tell. */
    private static double mean(double one, double other) {
        return BigDecimal.valueOf(Math.sqrt(one * other))
                .round(new MathContext(4))
                .doubleValue();
    }
}
