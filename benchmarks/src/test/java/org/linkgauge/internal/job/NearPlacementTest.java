package org.linkgauge.internal.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.job.rank.HostCommands.Home;
import org.linkgauge.internal.job.rank.LinkCommands;
import org.linkgauge.internal.platform.host.Cpu;
import org.linkgauge.internal.platform.host.Numa;
import org.linkgauge.internal.testing.Sysfs;
import org.linkgauge.internal.transport.Devices;
import org.linkgauge.internal.transport.HomeNode;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.registry.Transports;

/** From a two-socket machine's sysfs to the cores of its ranks. */
class NearPlacementTest {
    private Sysfs sys;
    private Numa numa;
    private String allowed = "0-15";
    private boolean severalHosts = true;
    private Map<String, String> environment = Map.of();

    @BeforeEach
    void machine(@TempDir Path root) {
        sys = Sysfs.twoSockets(root);
        numa = new Numa(root.toString());
        sys.net("eth0", sys.card(2, 0), 1000);
    }

    private Placement unplaced(int ranks) {
        return new Placement(
                Collections.nCopies(ranks, new LinkCommands.Identity("a", "a", "a", Cpu.among(numa.sys(), allowed))));
    }

    private LinkSetup setup(int rank, Cpu cpu, Map<String, String> options) {
        return new LinkSetup(rank, 16, rank, cpu, "", severalHosts, "", 1000, options);
    }

    private List<Cpu> cpus(int ranks, String transport, Map<String, String> options) {
        Placement first = unplaced(ranks);
        HomeNode home = new HomeNode(sys.ports(), List.of("eth0", "ib0", "lo"), "eth0", environment);
        Placement placed = first.near(IntStream.range(0, ranks)
                .map(rank -> home.of(Transports.named(transport), setup(rank, first.cpu(rank), options)))
                .mapToObj(node -> new Home(null, numa.distancesFrom(node), null))
                .toList());
        return IntStream.range(0, ranks).mapToObj(placed::cpu).toList();
    }

    private List<Integer> ids(int ranks, String transport) {
        return cpus(ranks, transport, Map.of()).stream().map(Cpu::id).toList();
    }

    @ParameterizedTest
    @CsvSource({
        "verbs, , , 4",
        "mpi, , , 4",
        "ucp, , , 4",
        "ofi, device, mlx5_1, 4",
        "verbs, device, mlx5_0:1, 1",
        "ucp, interface, eth0, 1",
        "mpi, interface, eth0, 4",
        "tcp, , , 1",
        "tcp, interface, ib0, 4"
    })
    void aRankRunsBesideTheAdapterThatItWillUse(String transport, String option, String value, int cpu) {
        String card = sys.card(0x81, 1);
        sys.rdma("mlx5_0", sys.card(4, 0), "Ethernet", "25 Gb/sec (1X EDR)")
                .rdma("mlx5_1", card, "InfiniBand", Sysfs.HDR)
                .net("ib0", card, 200_000);

        assertThat(cpus(1, transport, option == null ? Map.of() : Map.of(option, value)))
                .extracting(Cpu::id)
                .containsExactly(cpu);
    }

    @Test
    void aPortThatIsDownAttractsNoRankAndUcxsOwnVariableDoes() {
        sys.infiniband("mlx5_0", 4, 0).infiniband("mlx5_1", 0x81, 1);
        assertThat(ids(1, "mpi")).containsExactly(1);

        environment = Map.of("UCX_NET_DEVICES", "mlx5_1:1");
        assertThat(ids(1, "mpi")).containsExactly(4);

        environment = Map.of("UCX_NET_DEVICES", "all");
        sys.write("class/infiniband/mlx5_0/ports/1/state", "1: DOWN");
        assertThat(ids(1, "mpi")).containsExactly(4);
    }

    @Test
    void fourRanksFindFourAdaptersHoweverThoseAreNumbered() {
        IntStream.range(0, 4).forEach(card -> sys.infiniband("mlx5_" + card, 0x10 * (card + 1), card % 2));
        List<String> names = List.of("mlx5_0:1", "mlx5_1:1", "mlx5_2:1", "mlx5_3:1");
        List<Cpu> cpus = cpus(4, "verbs", Map.of("device", "auto"));

        assertThat(IntStream.range(0, 4)
                        .mapToObj(rank -> Devices.choose(
                                "auto",
                                setup(rank, cpus.get(rank), Map.of()),
                                names,
                                name -> sys.ports().get(name).numaNode())))
                .containsExactlyInAnyOrderElementsOf(names);
        assertThat(cpus(2, "verbs", Map.of("device", "mlx5_3,mlx5_0")))
                .extracting(Cpu::node)
                .containsExactly(1, 0);
    }

    @Test
    void aFreeCoreFarAwayBeatsASharedOneAndTheCpuSetBeatsBoth() {
        sys.infiniband("mlx5_0", 0x81, 1);
        assertThat(ids(5, "verbs")).containsExactly(4, 5, 6, 7, 1);

        allowed = "0-3";
        assertThat(ids(1, "verbs")).containsExactly(1);
    }

    @Test
    void withinAHostOnlyVerbsUsesAnAdapter() {
        sys.infiniband("mlx5_0", 0x81, 1);
        severalHosts = false;

        assertThat(ids(2, "mpi")).containsExactly(1, 2);
        assertThat(ids(2, "verbs")).containsExactly(4, 5);
    }

    @Test
    void aSlingshotAdapterAndABondAttractRanksToo() {
        String card = sys.card(0x81, 1);
        sys.net("hsn0", card, 200_000)
                .write("class/cxi/cxi0/uevent", "")
                .link("class/cxi/cxi0/device", card)
                .net("bond0", null, 200_000)
                .write("class/net/bond0/uevent", "DEVTYPE=bond\nINTERFACE=bond0")
                .link("class/net/bond0/lower_hsn0", "class/net/hsn0");

        assertThat(ids(1, "ofi")).containsExactly(4);
        assertThat(cpus(1, "tcp", Map.of("interface", "bond0")).get(0).id()).isEqualTo(4);
    }

    @Test
    void theNextNodeOfItsSocketIsNearAndNodesNeedNotBeNumberedInARow() {
        sys.nodes("0-1,4-5,8")
                .node(0, "0-1,8-9", "10 12 32 32 40")
                .node(1, "2-3,10-11", "12 10 32 32 40")
                .node(4, "4-5,12-13", "32 32 10 12 20")
                .node(5, "6-7,14-15", "32 32 12 10 22")
                .node(8, "", "40 40 20 22 10")
                .infiniband("mlx5_0", 0x81, 5)
                .infiniband("mlx5_1", 0x91, 8);

        assertThat(cpus(3, "verbs", Map.of("device", "mlx5_0")))
                .extracting(Cpu::id)
                .containsExactly(6, 7, 4);
        assertThat(sys.ports().get("mlx5_0:1").card().nearNodes()).containsExactly(4, 5);
        assertThat(sys.ports().get("mlx5_1:1").card().nearNodes()).containsExactly(4);
    }

    @Test
    void anAdapterOfUnknownPlaceIsFarFromNothing() {
        sys.infiniband("mlx5_0", 0x81, -1);

        assertThat(ids(1, "verbs")).containsExactly(1);
        assertThat(sys.ports().get("mlx5_0:1").farFrom(0)).isFalse();
    }

    @Test
    void aRankRunsBesideItsGpuUnlessItsCpuIsNamedAndIsThenSaidToBeFar() {
        sys.card(0x81, 1);
        Map<Integer, Integer> distances = numa.distancesFrom(numa.nodeOfPci("0000:81:00.0"));
        Placement placed =
                unplaced(2).near(List.of(new Home(null, distances, "GPU 0"), new Home(2, distances, "GPU 1")));

        assertThat(List.of(placed.cpu(0).id(), placed.cpu(1).id())).containsExactly(4, 2);
        assertThat(placed.farGpu(0)).isEmpty();
        assertThat(placed.farGpu(1)).contains("GPU 1");
    }
}
