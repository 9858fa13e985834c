package org.linkgauge.internal.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.format.text.SweepTable;
import org.linkgauge.internal.job.rank.LinkCommands;
import org.linkgauge.internal.platform.host.Cpu;
import org.linkgauge.internal.platform.host.Port;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Samples;
import org.linkgauge.internal.result.Scale;
import org.linkgauge.internal.testing.Sysfs;

/** From two hosts' sysfs to what a sweep's table says of line rate. Both ranks run on node 0. */
class RouteHardwareTest {
    private static final long PAYLOAD = 1 << 30;

    private List<Sysfs> hosts;

    @BeforeEach
    void machines(@TempDir Path root) {
        hosts = Stream.of("a", "b")
                .map(name -> Sysfs.twoSockets(root.resolve(name))
                        .infiniband("mlx5_0", 4, 0)
                        .infiniband("mlx5_1", 0x81, 1)
                        .net("veth0", null, 10_000))
                .toList();
    }

    private Route route(String device, String secondHost, Runnable traffic) {
        Placement placement = new Placement(Stream.of("a", secondHost)
                .map(host -> new LinkCommands.Identity(host, host, host, List.of(new Cpu(1, 1, 0))))
                .toList());
        RouteHardware hardware = new RouteHardware(
                placement, rank -> Port.all(hosts.get(rank).root().toString()), rank -> "rank " + rank);
        hardware.watch(0, 1);
        traffic.run();
        return hardware.complete(new Route("a", secondHost, device, device, null, null), 0, 1, PAYLOAD);
    }

    private Route route(String device) {
        return route(device, "b", () -> {});
    }

    /** Of messages of 10^6 bytes. */
    private static String table(Route route, String pattern, int streams, long nanos) {
        Histogram histogram = new Histogram(3);
        histogram.recordValue(nanos);
        PointKey key = new PointKey("ucp", pattern, "send", "host", "host", "direct", 1_000_000, 1, null, false, 0, 1);
        Samples samples = Samples.of(List.of(new Samples.Iteration(1, nanos)), nanos, nanos, histogram);
        return SweepTable.render(
                List.of(Point.planned(key, new Scale(1, streams)).withFork(1, route, List.of(), samples)));
    }

    @ParameterizedTest
    @CsvSource({
        "mlx5_0:1, unidirectional, 1, 80.0%",
        "mlx5_0, bidirectional, 2, 80.0%",
        "mlx5_0:1+mlx5_1:1+cuda, unidirectional, 1, 40.0%"
    })
    void eachDirectionIsHeldAgainstAllItsRails(String device, String pattern, int streams, String share) {
        assertThat(table(route(device), pattern, streams, 50_000))
                .contains("of line", " " + share + " ")
                .doesNotContain("Note", "above");
    }

    @Test
    void theSlowerEndCountsAndAFigureAboveItTookAnotherPath() {
        hosts.get(1).write("class/infiniband/mlx5_0/ports/1/rate", "100 Gb/sec (2X HDR)");

        assertThat(table(route("mlx5_0:1"), "unidirectional", 1, 50_000))
                .contains("line rate 12500 MB/s", "160.0%", "above line rate", "took another path");
    }

    @Test
    void noShareIsShownOfANominalRateOrWithinAHost() {
        assertThat(Stream.of(route("veth0"), route("mlx5_0:1+veth0"), route("mlx5_0:1", "a", () -> {})))
                .allSatisfy(route ->
                        assertThat(table(route, "unidirectional", 1, 50_000)).doesNotContain("line"));
    }

    @Test
    void saysWhenARankIsFarFromItsPortAndWhenItsPcieLinkIsNarrow() {
        hosts.get(1).pcie("class/infiniband/mlx5_1/device", "16.0 GT/s PCIe", 8);

        assertThat(table(route("mlx5_1:1"), "unidirectional", 1, 80_000))
                .contains(
                        "Note: rank 0 runs on NUMA node 0, far from mlx5_1:1 on node 1",
                        "--cpu",
                        "Note: mlx5_1:1 of rank 1 has a PCIe link of 16.0 GT/s x8 where it can do 16.0 GT/s x16; that carries under 15754 MB/s");
    }

    @Test
    void thePortsOfALibraryThatNamesNoneAreThoseThatMovedItsPayload() {
        Route busy = route(null, "b", () -> {
            count(0, "mlx5_0", "port_xmit_data", PAYLOAD);
            count(1, "mlx5_1", "port_rcv_data", PAYLOAD);
            count(1, "mlx5_0", "port_rcv_data", PAYLOAD / 20);
        });
        assertThat(List.of(busy.srcDevice(), busy.dstDevice())).containsExactly("mlx5_0:1", "mlx5_1:1");
        assertThat(busy.hardware().lineMbS()).isEqualTo(25_000);

        Route idle = route(null, "b", () -> count(0, "mlx5_1", "port_rcv_data", PAYLOAD / 20));
        assertThat(idle.srcDevice()).isNull();
        assertThat(idle.hardware()).isNull();
    }

    private void count(int host, String device, String counter, long bytes) {
        hosts.get(host).write("class/infiniband/" + device + "/ports/1/counters/" + counter, Long.toString(bytes / 4));
    }
}
