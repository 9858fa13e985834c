package org.linkgauge.internal.job.rank;

import java.net.NetworkInterface;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.host.Cpu;
import org.linkgauge.internal.platform.host.Network;
import org.linkgauge.internal.platform.host.Numa;
import org.linkgauge.internal.platform.host.Port;
import org.linkgauge.internal.transport.GpuOptions;
import org.linkgauge.internal.transport.HomeNode;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.plugin.PluginTransport;
import org.linkgauge.internal.transport.registry.Transports;

/** The commands that ask a rank about the hardware of its host. */
public final class HostCommands {
    /** Among a job's options: CPU numbers with commas between, which ranks take by local rank. */
    public static final String CPU = "cpu";

    private HostCommands() {}

    /**
     * Where a rank should run.
     *
     * @param cpu the one that the user named
     * @param distances how far each NUMA node is from its GPU, or else from its adapter; empty if all are alike
     * @param gpu its GPU and that one's node, in words
     */
    public record Home(
            @Nullable Integer cpu,
            Map<Integer, Integer> distances,
            @Nullable String gpu) {
        public static final Home ANYWHERE = new Home(null, Map.of(), null);
    }

    /**
     * Asks where a rank should run, whatever CPU its setup names so far. It opens the rank's GPU: before the link, which
     * takes the context that it finds; and before pinning, which the driver's threads would inherit.
     */
    public record Locate(String transport, LinkSetup setup) implements Command<Home> {
        @Override
        public Class<Home> replyType() {
            return Home.class;
        }

        @Override
        public Home execute(Rank rank) {
            Optional.ofNullable(setup.options().get(PluginTransport.CLASS_PATH)).ifPresent(Transports::load);
            Transport chosen = Transports.named(transport);
            String asked = setup.options().get(CPU);
            Integer cpu = asked == null ? null : namedCpu(asked);
            if (GpuOptions.needGpu(chosen, setup.options())) {
                Gpu gpu = GpuOptions.open(setup);
                rank.adopt(gpu);
                int node = Numa.HERE.nodeOfPci(gpu.busId());
                return new Home(cpu, Numa.HERE.distancesFrom(node), GpuOptions.device() + " on node " + node);
            }
            return new Home(
                    cpu, Numa.HERE.cpus().size() > 1 ? Numa.HERE.distancesFrom(adapterNode(chosen)) : Map.of(), null);
        }

        private int adapterNode(Transport chosen) {
            List<String> interfaces =
                    Network.interfaces().stream().map(NetworkInterface::getName).toList();
            String usual = Network.owner(Network.parse(setup.address())).orElse(null);
            return new HomeNode(Port.infos("/sys"), interfaces, usual, System.getenv()).of(chosen, setup);
        }

        private int namedCpu(String asked) {
            String[] list = asked.split(",", -1);
            int id = Integer.parseInt(list[setup.localRank() % list.length]);
            if (Cpu.allowed().stream().noneMatch(cpu -> cpu.id() == id)) {
                throw new RunFailure("it may not use CPU " + id + ", only " + Cpu.allowedList()
                        + "; change --cpu, or have srun or mpirun bind it to more");
            }
            return id;
        }
    }

    /** The ports of a rank's host, by name. */
    public record Ports(Map<String, Port> byName) {}

    public record ReadPorts() implements Command<Ports> {
        @Override
        public Class<Ports> replyType() {
            return Ports.class;
        }

        @Override
        public Ports execute(Rank rank) {
            return new Ports(Port.all("/sys"));
        }
    }
}
