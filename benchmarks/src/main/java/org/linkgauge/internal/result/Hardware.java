package org.linkgauge.internal.result;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What the hardware at the two ends allows a point.
 *
 * @param lineMbS the line rate of the slower end, in one direction
 * @param notes what holds the figures down, such as a core that is far from its adapter
 */
public record Hardware(@Nullable Double lineMbS, List<String> notes) {
    /** What to do about a rank that is far from its adapter or GPU. */
    public static final String MOVE_NEARER =
            "which costs latency and bandwidth; let it use that node's cores, or name one with --cpu";

    /** Clocks and rounded rates explain this much. */
    private static final double MOST_SHARE = 1.02;

    /** The line rate between two ends, each of which may use several ports at once; null unless all are known. */
    public static @Nullable Double lineMbS(List<PortInfo> one, List<PortInfo> other) {
        double least = Math.min(sum(one), sum(other));
        return least > 0 ? least : null;
    }

    /** Whether the ports cannot have carried such a share of their line rate. */
    public static boolean aboveLine(double share) {
        return share > MOST_SHARE;
    }

    public static String percent(double share) {
        return String.format(Locale.ROOT, "%.1f%%", 100 * share);
    }

    /** A rank with ports on both sockets has no better place. */
    public static boolean far(int node, List<PortInfo> ports) {
        return !ports.isEmpty() && ports.stream().allMatch(port -> port.farFrom(node));
    }

    private static double sum(List<PortInfo> ports) {
        return ports.stream()
                .map(PortInfo::lineMbS)
                .mapToDouble(rate -> rate == null ? Double.NaN : rate)
                .sum();
    }
}
