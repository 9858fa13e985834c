package org.linkgauge.internal.job.rank;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.engine.link.Threshold;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.host.Cpu;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.transport.GpuOptions;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.registry.Transports;

/** The commands that open, connect and close a rank's link, in the order of their use. */
public final class LinkCommands {
    private LinkCommands() {}

    /** Who a rank is, and where it may run. */
    public record Identity(String host, String machineId, String networkId, List<Cpu> cpus) {}

    public record Identify() implements Command<Identity> {
        @Override
        public Class<Identity> replyType() {
            return Identity.class;
        }

        @Override
        public Identity execute(Rank rank) {
            return new Identity(Host.name(), Host.machineId(), Host.networkId(), Cpu.allowed());
        }
    }

    /**
     * Pins the rank, and then opens its link, so that the library's memory is near its core too. It follows {@link HostCommands.Locate}.
     *
     * @param variables those that the user set, for the record
     */
    public record Open(String transport, LinkSetup setup, String host, Set<String> variables)
            implements Command<RankRecord> {
        @Override
        public Class<RankRecord> replyType() {
            return RankRecord.class;
        }

        @Override
        public RankRecord execute(Rank rank) {
            Map<String, String> facts = Host.facts();
            facts.put("linkgauge_build", Installation.build());
            facts.put("numa_node", Integer.toString(setup.cpu().node()));
            if (GpuOptions.needGpu(Transports.named(transport), setup.options())) {
                facts.putAll(Gpu.current().facts());
            }
            setup.cpu().pin();
            if (!rank.hasLink()) {
                rank.adopt(Transports.named(transport).open(setup));
            }
            facts.putAll(rank.link().facts());
            // Our own follow from the build, and would be most of a large matrix's record.
            List<String> jvmArgs =
                    new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
            jvmArgs.removeAll(Installation.rankOptions());
            return new RankRecord(rank.number(), host, setup.cpu().id(), facts, Host.environment(variables), jvmArgs);
        }
    }

    /** A rank's addresses, by the peer that each is for. */
    public record Addresses(Map<Integer, byte[]> byPeer) {}

    public record Announce(List<Integer> peers) implements Command<Addresses> {
        @Override
        public Class<Addresses> replyType() {
            return Addresses.class;
        }

        @Override
        public Addresses execute(Rank rank) {
            return new Addresses(peers.stream().collect(Collectors.toMap(peer -> peer, rank.link()::address)));
        }
    }

    /** Connects to peers, given their addresses by rank. */
    public record Connect(Map<Integer, byte[]> addresses) implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            rank.link().connect(addresses);
        }
    }

    /** What a link tells of its protocols. */
    public record Thresholds(List<Threshold> all) {}

    public record AskThresholds(int peer) implements Command<Thresholds> {
        @Override
        public Class<Thresholds> replyType() {
            return Thresholds.class;
        }

        @Override
        public Thresholds execute(Rank rank) {
            return new Thresholds(rank.link().thresholds(peer));
        }
    }

    public record Disconnect() implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            rank.link().disconnect();
        }
    }

    /** A count that grows whenever the link moves data. */
    public record AskActivity() implements Command<Long> {
        @Override
        public Class<Long> replyType() {
            return Long.class;
        }

        @Override
        public Long execute(Rank rank) {
            return rank.linkActivity();
        }

        @Override
        public boolean outOfBand() {
            return true;
        }
    }

    /** Ends whatever the link is waiting for, and replies whether it can. */
    public record Abandon() implements Command<Boolean> {
        @Override
        public Class<Boolean> replyType() {
            return Boolean.class;
        }

        @Override
        public Boolean execute(Rank rank) {
            return rank.link().abandon();
        }

        @Override
        public boolean outOfBand() {
            return true;
        }
    }

    public record Recover() implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            rank.recover();
        }
    }

    /** Closes the link, after which the rank exits. */
    public record Dismiss() implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            rank.dismiss();
        }
    }
}
