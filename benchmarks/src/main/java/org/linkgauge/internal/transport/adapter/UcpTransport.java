package org.linkgauge.internal.transport.adapter;

import java.net.NetworkInterface;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.platform.host.Libc;
import org.linkgauge.internal.transport.Devices;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.RdmaPort;
import org.linkgauge.internal.transport.TrafficClasses;

/** UCX's tagged messages. UCX's own variables, such as UCX_TLS, apply as usual. */
public final class UcpTransport extends NativeTransport {
    /** A lane of {@code ucp_ep_print_info} that can carry data: {@code lane[0]: 2:sysv/memory.0 md[2] -> ... am}. */
    private static final Pattern LANE =
            Pattern.compile("lane\\[\\d+]:\\s*\\d+:(\\w+)/(\\S+)\\.\\d+ .* (?:am|am_bw|rma_bw|tag_offload)\\b");

    private static final String RDMA_LANES = "(rc|dc|ud)_\\w+";

    public UcpTransport() {
        super(
                new Adapter("ucp", "libucx-dev"),
                Devices.DEVICE,
                Devices.INTERFACE,
                TrafficClasses.CLASS,
                TrafficClasses.SERVICE_LEVEL);
    }

    @Override
    public Link open(LinkSetup setup) {
        Map<String, String> options = Devices.rdmaPort(setup)
                .map(RdmaPort::toString)
                .or(() -> Devices.networkInterface(setup).map(NetworkInterface::getName))
                .map(device -> Map.of("device", device))
                .orElse(Map.of());
        TrafficClasses.number(setup).ifPresent(value -> Libc.setenv("UCX_IB_TRAFFIC_CLASS", value.toString(), 1));
        setup.option(TrafficClasses.SERVICE_LEVEL).ifPresent(value -> Libc.setenv("UCX_IB_SL", value, 1));
        return adapter.open(
                List.of(),
                setup,
                options,
                description -> TrafficClasses.requireApplied(setup, carrier(description), RDMA_LANES));
    }

    static Carrier carrier(String description) {
        List<MatchResult> lanes = LANE.matcher(description).results().toList();
        return new Carrier(description.lines().findFirst().orElseThrow(), joined(lanes, 1), joined(lanes, 2));
    }

    private static @Nullable String joined(List<MatchResult> lanes, int group) {
        return lanes.isEmpty()
                ? null
                : lanes.stream().map(lane -> lane.group(group)).distinct().collect(Collectors.joining("+"));
    }
}
