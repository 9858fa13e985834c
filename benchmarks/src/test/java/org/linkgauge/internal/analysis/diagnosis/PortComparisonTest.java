package org.linkgauge.internal.analysis.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Scale;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.testing.Sysfs;

/** Four hosts, each with InfiniBand on its second socket, and the interface that belongs to it. */
class PortComparisonTest {
    private static final String DEVICE = "class/infiniband/mlx5_0/";

    private final Cluster cluster = new Cluster(4, 1);
    private List<Sysfs> hosts;

    @BeforeEach
    void machines(@TempDir Path root) {
        hosts = IntStream.range(0, 4)
                .mapToObj(host -> Sysfs.twoSockets(root.resolve("n" + host)))
                .toList();
        for (Sysfs sys : hosts) {
            String card = sys.card(0x81, 1);
            sys.rdma("mlx5_0", card, "InfiniBand", "100 Gb/sec (4X EDR)").net("ib0", card, 100_000);
        }
    }

    private PortComparison compared() {
        return PortComparison.ofHosts(cluster.matrix().ranks().stream()
                .map(rank -> rank.withPorts(
                        List.copyOf(hosts.get(rank.rank()).ports().values())))
                .toList());
    }

    /** Its pairs move about 10,000 MB/s. Rank 3 runs on the first socket. */
    private Matrix matrix() {
        List<Endpoint> ranks = cluster.matrix().ranks().stream()
                .map(rank -> rank.pinned(rank.rank() == 3 ? 0 : 1, rank.rank())
                        .withPorts(List.of(hosts.get(rank.rank()).ports().get("mlx5_0:1"))))
                .toList();
        return Matrix.of(ranks, cluster.matrix().series());
    }

    private Diagnosis diagnosis() {
        return new Diagnosis(matrix(), cluster, Expectations.NONE, Tolerances.USUAL, cluster);
    }

    private void slowDown(int host) {
        hosts.get(host).write(DEVICE + "ports/1/rate", "25 Gb/sec (1X EDR)").write("class/net/ib0/speed", "25000");
    }

    @Test
    void hostsThatAreAlikeGiveNothingToSayNorDoOtherNetworksOrOtherModels() {
        hosts.forEach(sys -> sys.rdma("mlx5_1", sys.card(4, 0), "InfiniBand", Sysfs.HDR));
        slowDown(1);
        hosts.get(1).write(DEVICE + "device/device", "0x1013").write(DEVICE + "fw_ver", "12.28.2006");

        assertThat(compared().findings()).isEmpty();
        assertThat(compared().notes()).isEmpty();
    }

    @Test
    void aPortThatNegotiatedLessThanItsLikeIsOneFindingThatDrainsItsHost() {
        slowDown(2);

        assertThat(compared().findings()).singleElement().satisfies(finding -> {
            assertThat(finding.kind()).isEqualTo("slow-port");
            assertThat(finding.message())
                    .startsWith(
                            "mlx5_0:1 of n02 negotiated 25 Gb/sec (1X EDR), where 3 of the same model have 100 Gb/sec");
            assertThat(finding.hosts()).containsExactly("n02");
            assertThat(finding.blamesItsHosts()).isTrue();
        });
    }

    @Test
    void halfOfThePortsAreBlamedButNotMostOfThem() {
        slowDown(0);
        slowDown(1);
        assertThat(compared().findings().get(0).hosts()).containsExactly("n00", "n01");

        slowDown(2);
        assertThat(compared().findings()).isEmpty();
        assertThat(compared().notes())
                .singleElement()
                .asString()
                .contains("different rates: 100 Gb/sec (4X EDR) on mlx5_0:1 of n03;");
    }

    @Test
    void aNarrowPcieLinkIsAFindingOnOneHostAndANoteOnAll() {
        hosts.get(1).pcie(DEVICE + "device", "16.0 GT/s PCIe", 4);
        assertThat(compared().findings())
                .extracting(finding -> finding.kind() + finding.hosts())
                .containsExactly("slow-pcie[n01]");
        assertThat(compared().notes()).isEmpty();

        hosts.forEach(sys -> sys.pcie(DEVICE + "device", "16.0 GT/s PCIe", 4));
        assertThat(compared().findings()).isEmpty();
        assertThat(compared().notes())
                .singleElement()
                .asString()
                .contains("mlx5_0:1 of n03 each have a PCIe link of 16.0 GT/s x4 where it can do 16.0 GT/s x16");
    }

    @Test
    void aPortThatIsDownAndMtusAndFirmwareThatDifferAreNotes() {
        hosts.get(0).write(DEVICE + "ports/1/state", "1: DOWN").write(DEVICE + "ports/1/rate", "10 Gb/sec (4X SDR)");
        hosts.get(1).write("class/net/ib0/mtu", "2044");
        hosts.get(2).write(DEVICE + "fw_ver", "20.31.1014");

        assertThat(compared().findings()).isEmpty();
        assertThat(compared().notes())
                .satisfiesExactly(
                        note -> assertThat(note).startsWith("mlx5_0:1 of n00 is down"),
                        note -> assertThat(note).contains("MTUs differ", ": 2044 on ib0 of n01; 1500 on"),
                        note -> assertThat(note).startsWith("firmware differs: 20.31.1014 on mlx5_0:1 of n02;"));
    }

    @Test
    void aMatrixGivesItsShareOfLineRateAndItsFarRanks() {
        assertThat(diagnosis().findings(matrix())).isEmpty();
        assertThat(String.join("\n", diagnosis().notes(matrix())))
                .containsPattern(
                        "of 12 directed pairs between hosts has 8\\d\\.\\d%, the median (79|80)\\.\\d%, the worst 7")
                .containsPattern("far from .*: rank 3 on n03 \\(node 0, mlx5_0:1 on node 1\\)$")
                .doesNotContain("another path");
    }

    @Test
    void aMatrixOnMpiGivesNoShareWhereSeveralPortsWereBusy() {
        Series ofMpi = new Series(PointKey.plain("mpi", "unidirectional", 1 << 20, 4), new Scale(4, 1), Route.UNKNOWN);
        List<Endpoint> twice = matrix().ranks().stream()
                .map(rank ->
                        rank.withPorts(List.of(rank.ports().get(0), rank.ports().get(0))))
                .toList();

        assertThat(HardwareNotes.of(Matrix.of(matrix().ranks(), List.of(ofMpi)), cluster))
                .anyMatch(note -> note.contains("line rate"));
        assertThat(HardwareNotes.of(Matrix.of(twice, List.of(ofMpi)), cluster))
                .noneMatch(note -> note.contains("line rate"));
    }

    @Test
    void aMatrixBlamesASlowPortAndSaysThatFasterDataWentAnotherWay() {
        slowDown(2);

        assertThat(diagnosis().findings(matrix())).extracting(Finding::kind).containsExactly("slow-port");
        assertThat(String.join("\n", diagnosis().notes(matrix())))
                .contains("6 directed pairs exceeded the line rate", "another path");
    }
}
