package org.linkgauge.internal.analysis.diagnosis;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;

/** Blames the ports whose own counters show a bad cable or transceiver, whether or not a measurement met it. */
final class PortErrors {
    private static final List<String> OF_SIGNAL = List.of(
            "symbol_error",
            "link_error_recovery",
            "local_link_integrity_errors",
            "port_rcv_errors",
            "rx_crc_errors",
            "rx_frame_errors");
    private static final String LINK_DOWN = "link_downed";

    /** InfiniBand allows one bit error in 10^12, which its tools take as so many symbol errors an hour. */
    private static final double ALLOWED_PER_HOUR = 120;

    private static final double ALLOWED_ANYWAY = 10;

    private PortErrors() {}

    /** The ranks of each such port. */
    static Collection<List<Endpoint>> badPorts(Matrix matrix) {
        double hours = matrix.soak() == null ? 0 : matrix.soak().seconds() / 3600;
        return matrix.ranks().stream()
                .filter(rank -> growth(rank, List.of(LINK_DOWN)) > 0
                        || growth(rank, OF_SIGNAL) > ALLOWED_ANYWAY + ALLOWED_PER_HOUR * hours)
                .collect(Collectors.groupingBy(
                        rank -> rank.host() + " " + rank.device(), LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    /** The ranks whose ports counted any such error. */
    static List<Endpoint> withErrors(Matrix matrix) {
        return matrix.ranks().stream()
                .filter(rank -> growth(rank, OF_SIGNAL) > 0)
                .toList();
    }

    /** The counters of a rank that has several ports begin with the port's name. */
    private static long growth(Endpoint rank, List<String> counters) {
        return Objects.requireNonNullElse(rank.errorGrowth(), Map.<String, Long>of()).entrySet().stream()
                .filter(counter -> counters.stream().anyMatch(counter.getKey()::endsWith))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }
}
