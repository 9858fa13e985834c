package org.linkgauge.internal.transport.adapter;

import java.net.NetworkInterface;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.platform.host.Libc;
import org.linkgauge.internal.transport.ChoosesInterfaces;
import org.linkgauge.internal.transport.Devices;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.RdmaPort;
import org.linkgauge.internal.transport.TrafficClasses;

/** UCX's tagged messages. UCX's own variables, such as UCX_TLS, apply as usual. */
public final class UcpTransport extends NativeTransport implements ChoosesInterfaces {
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
    public Optional<String> avoiding(
            List<String> interfaces, String other, Map<String, String> options, Predicate<String> isSet) {
        boolean told = options.containsKey(Devices.INTERFACE.name())
                || options.containsKey(Devices.DEVICE.name())
                || isSet.test("UCX_NET_DEVICES");
        return told ? Optional.empty() : Optional.of("--interface " + other);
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
                description ->
                        withFence(TrafficClasses.requireApplied(setup, carrier(description), RDMA_LANES), description));
    }

    /**
     * A write's counter follows a fence, which from UCX 1.14 on can be a flush, and so a round trip. The weak fence is not
     * forced, since it does not order puts that take different lanes.
     */
    static Carrier withFence(Carrier lanes, String description) {
        String mode = setting(description, "FENCE_MODE");
        if (mode.equals("auto")) {
            boolean byProtocol = setting(description, "PROTO_ENABLE").equals("y")
                    && !lanes.library().matches("UCX 1\\.1[45]\\..*");
            mode = byProtocol || !setting(description, "MAX_RMA_RAILS").equals("1") ? "strong" : "weak";
        }
        if (mode.isEmpty() || mode.equals("weak")) {
            return lanes;
        }
        String fence = mode.equals("strong") ? "flush" : mode + "-fence";
        return new Carrier(
                lanes.library(), lanes.protocol() == null ? fence : lanes.protocol() + "+" + fence, lanes.device());
    }

    private static String setting(String description, String name) {
        return description
                .lines()
                .filter(line -> line.startsWith("UCX_" + name + "="))
                .map(line -> line.substring(line.indexOf('=') + 1))
                .findFirst()
                .orElse("");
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
