package org.linkgauge.internal.result;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the kernel tells of a network interface, an RDMA port or a Slingshot adapter.
 *
 * @param name such as {@code eth0}, {@code mlx5_0:1} or {@code cxi0}
 * @param rate what it negotiated, in the kernel's words
 * @param lineMbS what it can carry in one direction, in 10^6 bytes per second; null if that is unknown or only nominal
 * @param card null if it is made in software
 */
public record PortInfo(
        String name,
        Kind kind,
        boolean up,
        @Nullable String rate,
        @Nullable Double lineMbS,
        @Nullable String mtu,
        @Nullable String firmware,
        @Nullable Card card) {

    /** In the order in which libraries prefer them. */
    public enum Kind {
        /** InfiniBand, Omni-Path, Slingshot or EFA. */
        FABRIC,
        /** RoCE or iWARP. */
        ETHERNET_RDMA,
        INTERFACE
    }

    /**
     * The device on the PCI bus.
     *
     * @param model its vendor's and its own number, and its board's if it tells
     * @param numaNode -1 if unknown
     * @param nearNodes the NUMA nodes on its socket; empty if unknown
     * @param pcie the narrowest link between it and the processor
     * @param pcieMax the most that it can negotiate
     */
    public record Card(
            String address,
            String model,
            int numaNode,
            List<Integer> nearNodes,
            @Nullable Pcie pcie,
            @Nullable Pcie pcieMax) {}

    /** A PCIe link, by the 10^9 transfers per second of each lane. */
    public record Pcie(double gigatransfers, int lanes) {
        /** What its encoding leaves in one direction. Packet headers take another tenth or so. */
        public double mbS() {
            double coding = gigatransfers < 8 ? 8.0 / 10 : gigatransfers < 64 ? 128.0 / 130 : 242.0 / 256;
            return 125 * gigatransfers * lanes * coding;
        }

        @Override
        public String toString() {
            return gigatransfers + " GT/s x" + lanes;
        }
    }

    public int numaNode() {
        return card == null ? -1 : card.numaNode();
    }

    public @Nullable Pcie pcie() {
        return card == null ? null : card.pcie();
    }

    /** Whether a core of that NUMA node is known to be on another socket. */
    public boolean farFrom(int node) {
        return card != null
                && node >= 0
                && !card.nearNodes().isEmpty()
                && !card.nearNodes().contains(node);
    }

    /** "a PCIe link of ... where it can do ...", if it has less than it can. */
    public Optional<String> pcieShortfall() {
        Pcie now = pcie();
        Pcie most = card == null ? null : card.pcieMax();
        if (now == null || most == null || now.mbS() >= most.mbS()) {
            return Optional.empty();
        }
        String effect = lineMbS == null
                ? ""
                : String.format(
                        Locale.ROOT, "; that carries under %.0f MB/s, and the line rate is %.0f", now.mbS(), lineMbS);
        return Optional.of("a PCIe link of " + now + " where it can do " + most + effect);
    }
}
