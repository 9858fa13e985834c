package org.linkgauge.internal.format;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.result.Environment;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;
import org.linkgauge.internal.testing.ResultFixtures;

class ReadersTest {
    static final String LATENCY = """

            # OSU MPI Latency Test v7.5
            # Datatype: MPI_CHAR.
            # Size       Avg Latency(us)
            8                       2.50
            1048576               100.00
            """;

    @TempDir
    Path folder;

    private Source read(String text) throws IOException {
        return ResultFixtures.read(Files.writeString(folder.resolve("input.txt"), text));
    }

    private void refused(String text, String reason) {
        assertThatThrownBy(() -> read(text))
                .isInstanceOf(UsageException.class)
                .hasMessageContainingAll("input.txt", reason);
    }

    private static Figures overall(Source source, int index) {
        return requireNonNull(source.points().get(index).figures());
    }

    private static String kept() {
        return TextFiles.resource("format-1/result.json").orElseThrow();
    }

    @Test
    void opensAKeptResultOfFormatOne() throws IOException {
        Source source = read(kept());
        assertThat(source.name()).isEqualTo("kept");
        assertThat(source.environment()).containsEntry("jdk", "17.0.15").containsEntry("--forks", "2");
        assertThat(source.points())
                .extracting(Point::key)
                .containsExactly(ResultFixtures.key(8), ResultFixtures.key(65_536));
        Point first = source.points().get(0);
        assertThat(first.forks()).hasSize(2);
        assertThat(first.percentiles().orElseThrow().latencyNs(50))
                .isEqualTo(overall(source, 0).latencyP50Ns());
    }

    @Test
    void refusesWhatIsTruncatedForeignNewerOrDamaged() {
        for (int length = 1; length < kept().length() - 2; length += 97) {
            refused(kept().substring(0, length), "truncated");
        }
        refused(kept().replace("\"format\" : 1", "\"format\" : 3"), "format 3");
        refused(kept().replace("\"size_bytes\"", "\"bytes\""), ".points[0].key.size_bytes is missing");
        refused(kept().replace("\"window\" : 1", "\"window\" : \"wide\""), ".points[0].key.window");
        refused(kept().replace("\"histogram\" : \"HIST", "\"histogram\" : \"AAAA"), "histogram");
        refused(kept().replace("\"messages_per_sample\" : 2", "\"messages_per_sample\" : 0"), "scale");
        refused(kept().replaceAll("\"transport\" : \"tcp\"(?=,\\s+\"fork\")", "\"transport\" : \"ucp\""), "no job");
        refused("{\"name\": \"left-pad\"}", "none of the formats");
        refused("size,latency\n8,1.5\n", "none of the formats");
        refused("[]", "no measurement");
        refused("\n", "empty");
    }

    @Test
    void aCopyOfAResultIsNoFurtherEvidence() {
        Result result = ResultFixtures.result("", ResultFixtures.point(ResultFixtures.key(8), 1000));
        ResultFixtures.store(folder.resolve("one"), result);
        ResultFixtures.store(folder.resolve("copy"), result);
        assertThatThrownBy(() -> ResultFixtures.read(folder)).hasMessageContaining("the same result");
    }

    @Test
    void osuLatencyIsAPingPongInOurUnits() throws IOException {
        Source source = read(LATENCY);
        assertThat(Titles.point(source.points().get(1).key())).isEqualTo("mpi pingpong 1 MiB");
        assertThat(overall(source, 0).latencyMeanNs()).isEqualTo(2500);
        assertThat(overall(source, 0).latencyP50Ns()).isNull();
        assertThat(overall(source, 1).bandwidthMbS()).isCloseTo(10_485.76, within(1e-6));
    }

    @Test
    void osuTextMeansTheSameHoweverItWasSaved() throws IOException {
        List<Point> clean = read(LATENCY).points();
        for (String text : List.of(
                "\uFEFF" + LATENCY.replace("\n", "\r\n"),
                LATENCY.replaceAll(" {2,}", "\t").replace(".50", ",50").replace(".00", ",00"),
                LATENCY.toUpperCase(Locale.ROOT).strip(),
                LATENCY.replaceAll("(?m)^(?=.)", "0: "),
                LATENCY.replaceAll("(?m)^(?=.)", "[1,0]<stdout>:"),
                "running osu_latency... " + LATENCY + "1798224312.729666907\n",
                LATENCY.replaceAll("(?m)^(.+)$", "\u001b[1;32m$1\u001b[0m"),
                "{\"timestamp\":1}\n" + LATENCY.replace("2.50\n", "2.50\n\n2 more processes have sent help\n"))) {
            assertThat(read(text).points()).as(text).isEqualTo(clean);
        }
    }

    @Test
    void onlyTheTitleTellsOsusTwoBandwidthsApart() throws IOException {
        String table = "# Size      Bandwidth (MB/s) P99 Tail BW(MB/s)\n1000      500.00      900.00\n";
        Source source = read(
                "# OSU MPI Bandwidth Test v7.4\n" + table + "# OSU MPI Bi-Directional Bandwidth Test v7.4\n" + table);
        assertThat(source.points().stream().map(entry -> Titles.point(entry.key())))
                .containsExactly("mpi unidirectional 1000 B x 64", "mpi bidirectional 1000 B x 64");
        assertThat(overall(source, 0).latencyMeanNs()).isCloseTo(2000, within(1e-6));
        assertThat(overall(source, 1).latencyMeanNs()).isCloseTo(4000, within(1e-6));
        assertThat(overall(source, 0).latencyP99Ns()).isNull();
    }

    @Test
    void aCudaTitleDoesNotProveDeviceMemory() throws IOException {
        String cuda = LATENCY.replace("MPI L", "MPI-CUDA L");
        String named = cuda.replace("# Size", "# Send Buffer on HOST (H) and Receive Buffer on DEVICE (D)\n# Size");
        assertThat(Titles.sweep(read(cuda).points().get(0).key())).isEqualTo("mpi pingpong unknown:unknown");
        assertThat(Titles.sweep(read(named).points().get(0).key())).isEqualTo("mpi pingpong host:device");
    }

    @Test
    void osuTablesThatRepeatAreForksUnlessTheirDatatypeDiffers() throws IOException {
        Source source = read(LATENCY + LATENCY.replace("2.50", "3.50")
                + "# Datatype: MPI_INT.\n# Size       Avg Latency(us)\n8      9.00\n");
        assertThat(source.points()).extracting(entry -> entry.forks().size()).containsExactly(2, 2, 1);
        assertThat(overall(source, 0).latencyMeanNs()).isEqualTo(3000);
        assertThat(overall(read(LATENCY.replace("\n8 ", "\n0 ").repeat(2)), 0).bandwidthMbS())
                .isZero();
        assertThat(source.notes()).singleElement().asString().contains("count as forks");
    }

    @Test
    void osusOptionalColumnsAreReadByName() throws IOException {
        Source source = read("""
                # OSU MPI_Get latency Test v7.5
                # Size       Avg Latency(us)        Validation  P50 Tail Lat(us)  P99 Tail Lat(us)
                8                       2.50              Pass              2.00              7.00
                16                      2.50              Fail              2.00              7.00
                # OSU MPI Barrier Latency Test v7.5
                # Avg Latency(us)
                             4.25
                """);
        assertThat(source.points().get(0).key().operation()).isEqualTo("read");
        assertThat(overall(source, 0).latencyP50Ns()).isEqualTo(2000);
        assertThat(overall(source, 0).latencyP99Ns()).isEqualTo(7000);
        assertThat(source.points().get(1).status()).isEqualTo(Point.Status.FAILED);
        assertThat(source.points().get(2).key().pattern()).isEqualTo("barrier");
        assertThat(overall(source, 2).latencyMeanNs()).isEqualTo(4250);
    }

    @Test
    void osuTextThatIsCutOrAmbiguousIsRefused() {
        refused(LATENCY.substring(0, LATENCY.indexOf("8  ")) + "Segmentation fault\n", "no rows");
        refused(LATENCY.substring(0, LATENCY.length() - 5), "truncated");
        refused(LATENCY.replace("100.00", "1,100.00"), "line 6");
        refused(LATENCY.replace("100.00", "1,100"), "line 6");
        refused(LATENCY + "8      3.00\n", "repeats the size 8");
    }

    @Test
    void aRowBehindAWarningIsLeftOutWithANote() throws IOException {
        Source source = read(LATENCY.replace("\n8 ", "\n[n1:77] UCX WARN no such device8 "));
        assertThat(source.points()).hasSize(1);
        assertThat(source.notes()).singleElement().asString().contains("ends like a row");
    }

    @Test
    void osusAllgatherIsNotTakenForOurs() throws IOException {

        Source allgather = read(LATENCY.replace("MPI L", "MPI Allgather L"));
        assertThat(allgather.points().get(0).key().pattern()).isEqualTo("allgather-per-rank");
        assertThat(allgather.notes()).singleElement().asString().contains("how many ranks");
    }

    @Test
    void aMatrixThatLostRecordsIsRefused() throws IOException {
        Source whole = ResultFixtures.read(
                ResultFixtures.matrix(folder.resolve("made"), ResultFixtures.hosts(3), (src, dst) -> 900));
        Path copy = folder.resolve("copy");
        try (ResultFolder made = ResultFolder.create(copy)) {
            made.saveCopy(whole.result(), whole.pairs());
        }
        Path shard = copy.resolve("pairs/000001.bin");
        Files.writeString(shard, "not a record,".repeat(7));
        assertThatThrownBy(() -> ResultFixtures.read(copy).pairs().row(0, 1)).hasMessageContaining("damaged");
        Files.write(shard, new byte[0]);
        assertThatThrownBy(() -> ResultFixtures.read(copy)).hasMessageContainingAll("truncated", "4 of 6");
        Files.delete(copy.resolve("result.json"));
        assertThatThrownBy(() -> ResultFolder.create(copy)).hasMessageContaining("already holds a result");
    }

    @Test
    void factsNameTheirHostsWhereThoseDiffer() {
        Result result = ResultFixtures.result("", ResultFixtures.NOON, Map.of("kernel", "6.1", "jdk", "17"));
        result.jobs().get(0).ranks().get(1).facts().put("kernel", "6.8");
        assertThat(Environment.of(result))
                .containsEntry("kernel", "6.1 (n1), 6.8 (n2)")
                .containsEntry("jdk", "17");
    }

    @Test
    void plainJmhsPeersStayApartAndItsTimesAreTheStopwatchs() throws IOException {
        String trial = """
                {"benchmark": "org.linkgauge.benchmark.Unidirectional.message", "mode": "avgt",
                 "params": {"size": "1000", "peer": "PEER"},
                 "primaryMetric": {"scoreUnit": "us/op", "rawData": [[5], [2]]},
                 "secondaryMetrics": {"latency": {"scoreUnit": "us/op", "rawData": [[1], [2]]},
                                      "bandwidth": {"scoreUnit": "MB/s", "rawData": [[1000], [500]]}}}
                """;
        Source source = read("[" + trial.replace("PEER", "n2") + "," + trial.replace("PEER", "n3") + "]");

        assertThat(source.points())
                .extracting(point -> point.key().transport())
                .containsExactly("tcp to n2", "tcp to n3");
        assertThat(source.points().get(0).forks())
                .extracting(fork -> fork.figures().bandwidthMbS())
                .containsExactly(1000.0, 500.0);
    }

    @Test
    void anyJmhBenchmarkIsReadForkByFork() throws IOException {
        Source source = read("""
                [{"benchmark": "a.B.rate", "mode": "thrpt", "params": {"kind": "x", "size": "64"},
                  "primaryMetric": {"score": 3, "scoreError": "NaN", "scoreUnit": "ops/ms", "rawData": [[1, 3], [4, 4]]}},
                 {"benchmark": "a.B.time", "mode": "sample",
                  "primaryMetric": {"scoreUnit": "us/op", "rawDataHistogram": [[[[1, 60], [2, 38]], [[9, 2]]]]}},
                 {"benchmark": "a.B.none", "mode": "avgt", "primaryMetric": {"score": "NaN", "scoreUnit": "ns/op"}}]
                """);
        assertThat(Titles.point(source.points().get(0).key())).isEqualTo("jmh a.B.rate {kind=x} thrpt 64 B");
        assertThat(source.points().get(0).forks())
                .extracting(fork -> fork.figures().latencyMeanNs())
                .containsExactly(500_000.0, 250_000.0);
        assertThat(overall(source, 1).latencyP50Ns()).isEqualTo(1000);
        assertThat(overall(source, 1).latencyP99Ns()).isEqualTo(9000);
        assertThat(source.points().get(2).status()).isEqualTo(Point.Status.FAILED);
    }
}
