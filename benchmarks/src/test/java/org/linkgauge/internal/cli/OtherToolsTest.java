package org.linkgauge.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.analysis.compare.Comparison;
import org.linkgauge.internal.analysis.compare.Judge;
import org.linkgauge.internal.format.text.TextTable;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;
import org.linkgauge.internal.testing.ResultFixtures;

/** The logs of other benchmarks. The layouts are theirs, and the figures made up. */
class OtherToolsTest {
    private static final String NCCL = """
            # nThread 1 nGpus 1 minBytes 8 maxBytes 2048 step: 2(factor) warmup iters: 5 iters: 20 agg iters: 1 validation: 1
            #  Rank  0 Group  0 Pid 1 on n1 device 0 [0x00] GPU
            #  Rank  1 Group  0 Pid 2 on n2 device 0 [0x00] GPU
            #       size         count      type   redop    root     time   algbw   busbw #wrong     time   algbw   busbw #wrong
            n1:1:1 [0] NCCL INFO Launch mode Parallel
                       0             0     float    none      -1     0.24    0.00    0.00      0     0.21    0.00    0.00      0
                    2048           256     float    none      -1    10.24    0.20    0.10      0     9.87    0.21    0.10      3
            """;
    private static final String IMB = """
            #    Intel(R) MPI Benchmarks 2019 Update 6, MPI-1 part
            # Benchmarking PingPong
            # #processes = 2
                   #bytes #repetitions      t[usec]   Mbytes/sec
                     1000         1000         2.00       476.84
            # Benchmarking Biband
            # #processes = 4
                   #bytes #repetitions   Mbytes/sec      Msg/sec
                     1000         1000      3814.70      4000000
            # Benchmarking Allgather
            # #processes = 8
                   #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
                       16         1000         3.00         5.00         4.25
                       32 out-of-mem.; needed X= 2.0 GB
            # All processes entering MPI_Finalize
            1 2 3 4 5
            """;
    private static final String PERFTEST = """
                                RDMA_Write BW Test
              TX depth        : 64
             Use ROCm memory : OFF
             #bytes     #iterations    BW peak[MB/sec]    BW average[MB/sec]   MsgRate[Mpps]
            Conflicting CPU frequency values detected: 1.0 != 2.0.
             1048576    5000             10100.00            10000.00\t\t   0.010000
            ---------------------------------------------------------------------------------------
                                Send Bidirectional BW Test
             #bytes     #iterations    BW peak[Gb/sec]    BW average[Gb/sec]   MsgRate[Mpps]
             2          1000             0.09               0.08   \t\t   5.250000
            ---------------------------------------------------------------------------------------
                                RDMA_Read Latency Test
             #bytes #iterations    t_min[usec]    t_max[usec]  t_typical[usec]    t_avg[usec]    t_stdev[usec]   99% percentile[usec]   99.9% percentile[usec]
             2       1000          1.80           9.00         1.90     \t       2.00        \t0.10   \t\t2.50    \t\t9.00
            """;
    private static final String ALLREDUCE =
            "# OSU MPI Allreduce Latency Test v5.8\n# Size       Avg Latency(us)\n4                       3.00\n8                       3.20\n";

    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    /** Each point as its title, its mean in nanoseconds and its MB/s. A file saved on Windows or under srun gives the same. */
    private List<String> points(String name, String text) throws IOException {
        List<Point> points = ResultFixtures.read(file(name, text)).points();
        assertThat(ResultFixtures.read(file(
                                name,
                                "\uFEFFJob 7\r\n"
                                        + text.replaceAll("(?m)^", "0: ").replace("\n", "\r\n\r\n")))
                        .points())
                .isEqualTo(points);
        for (String format : List.of("csv", "json", "jmh", "osu", "latex", "svg", "prometheus")) {
            InProcess.linkgauge(folder, "export --format", format, folder.resolve(name))
                    .exited(0);
        }
        return points.stream()
                .map(point -> Titles.point(point.key()) + ": "
                        + (point.figures() == null
                                ? point.status()
                                : TextTable.number(point.measured().latencyMeanNs()) + " "
                                        + TextTable.number(point.measured().bandwidthMbS())))
                .toList();
    }

    @Test
    void ncclTestsGiveBothHalvesAndNameWhatTheyDoNotSay() throws IOException {
        assertThat(points("log", NCCL))
                .containsExactly(
                        "nccl allgather-or-alltoall device:device 2 KiB x 20: 10240 200.0",
                        "nccl allgather-or-alltoall device:device in-place 2 KiB x 20: failed");
        assertThat(points("all_gather.txt", "Linking hypercube_perf\n" + NCCL).get(0))
                .startsWith("nccl allgather device");
        assertThat(points("log", "# Collective test starting: alltoall_perf\n" + NCCL)
                        .get(0))
                .isEqualTo("nccl alltoall-native device:device 1 KiB x 20: 10240 200.0");
    }

    @Test
    void ncclTestsOfOlderLayouts() throws IOException {
        assertThat(points("log", """
                #       size         count    type   redop     time   algbw   busbw  error     time   algbw   busbw  error
                     4000000       1000000   float     sum     1e+03    4.00    7.00  2e-07    500.0    8.00   14.00  2e-07
                """))
                .containsExactly(
                        "nccl allreduce device:device 4000000 B x 20: 1000000 4000",
                        "nccl allreduce device:device in-place 4000000 B x 20: 500000 8000");
        assertThat(points("allreduce", """
                #      bytes             N    type      op     time  algbw  busbw      res     time  algbw  busbw      res
                     4000000       1000000   float     sum    1.000   4.00   7.00    0e+00    0.500   8.00  14.00    0e+00
                """).get(0)).endsWith(": 1000000 4000");
    }

    @Test
    void imbIsReadByItsTimesAndRatesWhateverItsMegabyte() throws IOException {
        assertThat(points("log", IMB))
                .containsExactly(
                        "mpi pingpong 1000 B: 2000 500.0",
                        "mpi bidirectional 2 pairs 1000 B x 64: 1000 4000",
                        "mpi allgather 8 ranks 128 B: 4250 -",
                        "mpi allgather 8 ranks 256 B: skipped");
        assertThat(ResultFixtures.read(folder.resolve("log")).points().get(2).measured())
                .extracting(Figures::fastestRankNs, Figures::slowestRankNs)
                .containsExactly(3000.0, 5000.0);
    }

    @Test
    void perftestsMegabyteIsBinaryAndBothEndsOfALogCountOnce() throws IOException {
        assertThat(points("log", PERFTEST + PERFTEST))
                .containsExactly(
                        "verbs unidirectional write 1 MiB x 64: 100000 10486",
                        "verbs bidirectional 2 B x 64: 381.0 10.50",
                        "verbs pingpong read 2 B: 2000 1.000");
        assertThat(ResultFixtures.read(folder.resolve("log")).points().get(2).measured())
                .extracting(Figures::latencyP50Ns, Figures::latencyP99Ns)
                .containsExactly(1900.0, 2500.0);
    }

    @Test
    void iperf3IsWhatItsReceiverGot() throws IOException {
        Path json = file("run.json", """
                {"start": {"version": "iperf 3.12", "test_start": {"protocol": "TCP", "num_streams": 2, "blksize": 131072}}, "intervals": [],
                 "end": {"sum_sent": {"bits_per_second": 9e9}, "sum_received": {"bits_per_second": 8e9}}}""");

        assertThat(InProcess.csv(InProcess.linkgauge(folder, "export", json)
                                .exited(0)
                                .out())
                        .get(0))
                .containsAllEntriesOf(Map.of("pattern", "unidirectional", "pairs", "2", "size_bytes", "131072"))
                .extractingByKey("bandwidth_mb_s")
                .asString()
                .startsWith("1000");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "# Size           Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)|8 40.00 21.00 20.00 5.00|OSU MPI Non-blocking Allreduce Latency|mpi non-blocking-allreduce 8 B: 20000 -",
                "  Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)|40.00 21.00 20.00 5.00|OSU MPI Non-blocking Barrier Latency|mpi non-blocking-barrier 0 B: 20000 -",
                "# [ pairs: 4 ] [ window size: 32 ];# Size MB/s Messages/s|8 16.00 2000000.00|OSU MPI Multiple Bandwidth / Message Rate|mpi unidirectional 4 pairs 8 B x 32: 2000 16.00",
                "# Size Messages/s|8 2000000.00|OSU OpenSHMEM Put Message Rate|openshmem put-message-rate 8 B x 64: - 16.00",
                "# Size\t\tLat Avg[us]\t\tLat Min[us]\t\tLat Max[us]|8 2.50 2.00 3.00|OSU Bcast|mpi broadcast 8 B: 2500 -",
                "# Size [B]\t\tBandwidth [MB/s]\tBandwidth [Gb/s]|8 16.00 0.13|OSU Open MPI Bi-Bandwidth|mpi bidirectional 8 B x 64: 1000 16.00",
                "# Size (B)      Latency (us)|8 2.50|OMB Python MPI Latency|mpi pingpong 8 B: 2500 3.200"
            })
    void eachLayoutOfOsu(String heading, String row, String title, String point) throws IOException {
        List<Point> points = ResultFixtures.read(
                        file("log", "# " + title + " Test v7.4\n" + heading.replace(';', '\n') + "\n" + row + "\n"))
                .points();

        assertThat(points)
                .singleElement()
                .extracting(it -> Titles.point(it.key()) + ": "
                        + TextTable.number(it.measured().latencyMeanNs()) + " "
                        + TextTable.number(it.measured().bandwidthMbS()))
                .isEqualTo(point);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"3 417", "Job done\n3 417", "Job done\n16 417.25", "load:\n1 2.50 3.50", "12 3.5 seconds", "0.35"
            })
    void laterLinesOfALogAreNoPoints(String more) throws IOException {
        assertThat(ResultFixtures.read(file("log", ALLREDUCE + more + "\n")).points())
                .hasSize(2);
    }

    @Test
    void aDataTypeIsAmongWhatDiffered() throws IOException {
        Path newer = file(
                "new",
                ALLREDUCE.replace("# Size", "# Datatype: MPI_INT.\n# Size").replace("3.00", "3.10"));

        assertThat(InProcess.linkgauge(folder, "compare", file("old", ALLREDUCE), newer)
                        .out())
                .contains("1.033")
                .containsPattern("datatype +- +MPI_INT");
    }

    @Test
    void aLogMeetsOurRunThoughItLacksTheRanksOrHasAnotherWindow() throws IOException {
        Path ours = ResultFixtures.store(
                folder.resolve("ours"),
                ResultFixtures.result(
                        "ours",
                        ResultFixtures.point(
                                PointKey.plain("tcp", "allgather", 32, 1).between(0, 3), 6400),
                        ResultFixtures.point(PointKey.plain("tcp", "unidirectional", 8, 16), 1000)));
        String log = ALLREDUCE.replace("Allreduce", "Allgather")
                + "# OSU MPI Bandwidth Test v5.8\n# Size Bandwidth (MB/s)\n8 16.00\n";
        Source theirs = ResultFixtures.read(file("log", log))
                .mapped(point -> point.withKey(point.key().on("tcp")));

        Comparison comparison = Judge.compare(
                List.of(theirs),
                List.of(ResultFixtures.read(ours)),
                VerdictSettings.rules(ScriptedMatrixTest.parse(new ReportCommand(), "x")));
        assertThat(comparison.points())
                .extracting(row -> row.ratios().get(0).ratio())
                .allSatisfy(ratio -> assertThat(ratio).isCloseTo(2, within(1e-9)))
                .hasSize(2);
        assertThat(String.join("\n", comparison.notes()))
                .contains(
                        "compared with tcp allgather 4 ranks",
                        "with a window of 64 is compared with tcp unidirectional with a window of 16");
        assertThat(InProcess.csv(InProcess.linkgauge(folder, "export", folder.resolve("log"))
                        .out()))
                .extracting(row -> row.get("ranks"))
                .containsExactly("", "", "2");
    }

    @Test
    void aJmhForkWithoutAFigureIsLeftOut() throws IOException {
        Path json = file("jmh.json", """
                [{"benchmark": "org.linkgauge.benchmark.PingPong.message", "mode": "avgt", "params": {"size": "8"},
                  "primaryMetric": {"scoreUnit": "ns/op", "rawData": [["NaN"], [800], [800]]}, "secondaryMetrics": {"bandwidth": {"rawData": [[5], [10], [10]]}}}]""");

        assertThat(ResultFixtures.read(json).points().get(0).measured().bandwidthMbS())
                .isCloseTo(10, within(1e-9));
        InProcess.linkgauge(folder, "export --format svg", json).exited(0);
    }

    @Test
    void whatIsNotReadIsNamed() throws IOException {
        assertThat(InProcess.linkgauge(folder, "export", file("a", "sockperf: Summary: Latency is 3.1 usec\n"))
                        .exited(2)
                        .message())
                .contains("does not read the output of sockperf");
        assertThat(InProcess.linkgauge(folder, "export", file("b", IMB.substring(0, IMB.indexOf("476.84"))))
                        .exited(2)
                        .message())
                .contains("line 5", "truncated");
        assertThat(InProcess.linkgauge(folder, "export", file("c", ALLREDUCE + IMB))
                        .exited(0)
                        .err())
                .contains("also has the text of the Intel MPI Benchmarks");
    }
}
