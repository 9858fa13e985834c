package org.linkgauge.internal.transport;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.linkgauge.internal.common.Counts;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Carrier;

/** The options that mark a flow for a network's quality of service. None is ever ignored. */
public final class TrafficClasses {
    private static final List<String> LABELS = List.of("best-effort", "low-latency", "dedicated-access", "bulk-data");

    public static final TransportOption CLASS = new TransportOption(
            "traffic-class",
            "N|NAME",
            "IP TOS or RDMA traffic class: four times the DSCP. On ofi, one of " + String.join(", ", LABELS) + ".",
            value -> value.strip().matches("[a-zA-Z].*")
                    ? Names.choose("traffic class", value, LABELS)
                    : Integer.toString(Counts.parse(value, 0, 255)));
    public static final TransportOption CONTROL_CLASS = TransportOption.number(
            "control-traffic-class",
            "Traffic class of clear-to-send messages, on RoCE. Default: NCCL_IB_FIFO_TC, or else that of the data.",
            0,
            255);
    public static final TransportOption SERVICE_LEVEL =
            TransportOption.number("service-level", "InfiniBand service level. Default: 0.", 0, 15);

    private TrafficClasses() {}

    /** The class, for a transport that takes a number. */
    public static Optional<Integer> number(LinkSetup setup) {
        return setup.option(CLASS).map(value -> {
            if (LABELS.contains(value)) {
                throw new RunFailure("the traffic class " + value + " is libfabric's; give a number from 0 to 255");
            }
            return Integer.valueOf(value);
        });
    }

    /** A library may choose a path that has no classes. {@code protocols} matches those that have. */
    public static Carrier requireApplied(LinkSetup setup, Carrier carrier, String protocols) {
        String used = Objects.requireNonNullElse(carrier.protocol(), "an unknown path");
        for (TransportOption option : List.of(CLASS, SERVICE_LEVEL)) {
            if (setup.option(option).isPresent()
                    && !Arrays.stream(used.split("\\+", -1)).allMatch(lane -> lane.matches(protocols))) {
                throw new RunFailure(carrier.library() + " chose " + used + ", on which it cannot set --"
                        + option.name() + "; use an RDMA device between two hosts, or --transport tcp");
            }
        }
        return carrier;
    }
}
