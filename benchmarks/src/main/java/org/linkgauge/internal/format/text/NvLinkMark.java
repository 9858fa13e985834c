package org.linkgauge.internal.format.text;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.linkgauge.internal.result.Point;

/** Says whether NVLink carried a point's data, by the counters of all its forks. */
final class NvLinkMark {
    static final String LEGEND =
            "NVLink, no-NVLink, part-NVLink: what carried the data, by the receiving GPU's counters.";

    private static final double MARGIN = 0.1;

    private NvLinkMark() {}

    /** Empty unless every fork was counted. */
    static Optional<String> of(Point point) {
        List<Double> shares = point.forks().stream()
                .flatMap(fork -> Stream.ofNullable(fork.route().nvlinkShare()))
                .toList();
        if (shares.isEmpty() || shares.size() < point.forks().size()) {
            return Optional.empty();
        }
        return Optional.of(
                Collections.min(shares) >= 1 - MARGIN
                        ? "NVLink"
                        : Collections.max(shares) <= MARGIN ? "no-NVLink" : "part-NVLink");
    }
}
