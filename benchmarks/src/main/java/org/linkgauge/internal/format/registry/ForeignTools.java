package org.linkgauge.internal.format.registry;

import java.util.List;
import java.util.Optional;

/** Tells the files of benchmarks that Linkgauge does not read, so that it can refuse them by name. */
final class ForeignTools {
    /** A phrase that only its output has, and the tool. */
    private static final List<List<String>> MARKS = List.of(
            List.of("50.0%ile", "ucx_perftest"),
            List.of("_percentile_lat,avg_lat", "ucx_perftest"),
            List.of("sockperf: ", "sockperf"),
            List.of("nvbandwidth", "nvbandwidth"),
            List.of("Congestion Impact Factor", "GPCNeT"),
            List.of("Isolated Network Tests", "GPCNeT"),
            List.of("Network Tests v", "GPCNeT"),
            List.of("usec/xfer", "libfabric's fabtests"),
            List.of("MIGRATED TCP", "netperf"),
            List.of("MIGRATED UDP", "netperf"),
            List.of("tcp_bw:", "qperf"),
            List.of("tcp_lat:", "qperf"),
            List.of("times -->", "NetPIPE"),
            List.of("P2P Connectivity Matrix", "p2pBandwidthLatencyTest"),
            List.of("[CUDA Bandwidth Test]", "CUDA's bandwidthTest"),
            List.of("TransferBench v", "TransferBench"),
            List.of("Starting Test of all connections", "LinkTest; name its SION file instead"),
            List.of("\"BW_average\"", "perftest in JSON; name its printed table instead"),
            List.of("\"t_typical\"", "perftest in JSON; name its printed table instead"),
            List.of("\"out_of_place\"", "nccl-tests in JSON; name its printed table instead"),
            List.of("[ ID] Interval", "iperf in text; run iperf3 with --json instead"),
            List.of("\"event\":\"start\"", "iperf3 with --json-stream; run it with --json instead"));

    private ForeignTools() {}

    /** The tool's name, and any advice. */
    static Optional<String> of(String text) {
        return MARKS.stream()
                .filter(mark -> text.contains(mark.get(0)))
                .map(mark -> mark.get(1))
                .findFirst();
    }
}
