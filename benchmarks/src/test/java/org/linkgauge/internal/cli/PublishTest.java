package org.linkgauge.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.DoubleStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;

/** {@code compare} and {@code export} from the command line, on stored results. */
class PublishTest {
    static final String AWKWARD = "=1+1 <b>&\"x\" \\input{y} 50%_#$^~|";

    @TempDir
    Path folder;

    private Path base;
    private Path slower;

    @BeforeEach
    void store() {
        base = ResultFixtures.store(folder.resolve("base"), result(AWKWARD, "17", 1, 8, 1 << 20));
        slower = ResultFixtures.store(folder.resolve("slower"), result("slower", "25", 1.5, 8, 64));
    }

    private static Result result(String label, String jdk, double factor, long... sizes) {
        Point[] points = Arrays.stream(sizes)
                .mapToObj(size -> ResultFixtures.point(
                        ResultFixtures.key(size),
                        DoubleStream.of(0.99, 1, 1, 1.01)
                                .map(noise -> noise * factor * (size == 8 ? 1000 : 100_000))
                                .toArray()))
                .toArray(Point[]::new);
        return ResultFixtures.result(label, ResultFixtures.NOON, Map.of("jdk", jdk), points);
    }

    private Program.Ran cli(Object... arguments) {
        return InProcess.linkgauge(folder, arguments);
    }

    private String export(Path result, String options) {
        return cli("export", result, "--format", options).exited(0).out();
    }

    private Path exported(Path result, String format) {
        Path file = folder.resolve(result.getFileName() + "." + format);
        cli("export", result, "--format", format, "--out", file).exited(0);
        return file;
    }

    static Document xml(String text) throws Exception {
        return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new InputSource(new StringReader(text)));
    }

    @Test
    void aRegressionExitsWithOneAndSaysWhatDiffered() {
        assertThat(cli("compare", base, slower).exited(1).out())
                .containsPattern("8 B +4\\+4 +1.000 +1.500 +1.500 \\[.*slower: p50, p99, bandwidth")
                .containsPattern("jdk +17 +25")
                .contains(
                        "Only the base side has 1 point (tcp pingpong 1 MiB)",
                        "Only the new side has 1 point (tcp pingpong 64 B)");
    }

    @Test
    void strictAlsoFailsOnAMissingOrInconclusivePoint() {
        assertThat(cli("compare", slower, base).exited(0).out()).contains("Verdict: faster");
        cli("compare --strict", slower, base).exited(1);
        cli("compare --strict --threshold 10%", base, base).exited(0);
        cli("compare --threshold 0.5%", base, base).exited(0);
        cli("compare --strict --threshold 0.5%", base, base).exited(1);
    }

    @Test
    void aComparisonComesAsJsonJunitAndMarkdown() throws Exception {
        JsonNode json = Json.MAPPER.readTree(
                cli("compare --format json", base, slower).exited(1).out());
        assertThat(json.path("comparison_format").intValue()).isEqualTo(1);
        assertThat(json.path("verdict").asText()).isEqualTo("slower");
        assertThat(json.at("/points/0/ratios/0/ratio").doubleValue()).isCloseTo(1.5, within(1e-3));
        assertThat(json.at("/differences/0/new").asText()).isEqualTo("25");
        Document junit = xml(cli("compare --format junit", base, slower).out());
        assertThat(junit.getElementsByTagName("failure").getLength()).isEqualTo(1);
        assertThat(junit.getElementsByTagName("skipped").getLength()).isEqualTo(2);
        assertThat(xml(cli("compare --strict --format junit", base, slower).out())
                        .getElementsByTagName("failure")
                        .getLength())
                .isEqualTo(3);
        assertThat(cli("compare --format markdown", base, slower).out())
                .contains("| jdk | 17 | 25 |", "\\<b\\>")
                .doesNotContain("<b>");
    }

    @Test
    void oneFigureGivesARatioAndNoVerdict() {
        Path before = exported(base, "osu");
        Path after = exported(slower, "osu");
        assertThat(cli("compare", before, after).exited(0).out()).containsPattern("1.500 +0.667 +none");
    }

    @Test
    void jmhJsonComparesWithOurOwnByItsPercentiles() {
        assertThat(cli("compare", exported(base, "jmh"), slower).exited(1).out())
                .contains("slower: p50, p99, bandwidth");
    }

    @Test
    void mistakesAreNamed() {
        assertThat(cli("compare", base).exited(2).message()).contains("BASE and NEW");
        assertThat(cli("compare --threshold 0.05", base, base).exited(2).message())
                .contains("5%");
        assertThat(cli("compare", base, folder.resolve("absent")).exited(2).message())
                .contains("absent", "no such file");
        Path other = ResultFixtures.store(folder.resolve("other"), result("", "17", 1, 3));
        assertThat(cli("compare", base, other).exited(2).message())
                .contains("in common", "pingpong 8 B", "pingpong 3 B");
        assertThat(cli("compare", base + "," + slower, slower).exited(2).message())
                .contains("on both sides");
        assertThat(cli("export --format sion", base).exited(2).message()).contains("matrix");
        assertThat(cli("export --format svg --per-fork", base).exited(2).message())
                .contains("csv");
        assertThat(cli("export --size 3", base).exited(2).message()).contains("no point");
        assertThat(cli("export", base, "--out", base.resolve("result.json"))
                        .exited(2)
                        .message())
                .contains("holds a measurement");
    }

    @Test
    void aPointThatBrokeIsSlowerAndOneNotReachedIsOpen() {
        Point kept = ResultFixtures.read(base).points().get(0);
        Point planned = ResultFixtures.point(ResultFixtures.key(1 << 20));
        Path died = ResultFixtures.store(
                folder.resolve("died"), ResultFixtures.result("", kept, planned.failed("rank 1 died")));
        Path cut = ResultFixtures.store(folder.resolve("cut"), ResultFixtures.result("", kept, planned));
        assertThat(cli("compare --threshold 15%", base, died).exited(1).out()).contains("failed at 1 and skipped 0");
        assertThat(cli("compare --threshold 15%", base, cut).exited(0).out()).contains("Verdict: inconclusive");
    }

    @Test
    void noFileOfAFolderThatIsReadIsWrittenOver() throws IOException {
        Path logs = Files.createDirectory(folder.resolve("logs"));
        Path log = Files.move(exported(base, "osu"), logs.resolve("day1.txt"));
        Path matrix = ResultFixtures.matrix(folder.resolve("m"), ResultFixtures.hosts(3), (src, dst) -> 900);
        cli("export", logs, "--out", log).exited(2);
        cli("export", matrix, "--out", matrix.resolve("pairs/000000.bin")).exited(2);
        cli("report", logs, "--out", logs).exited(0);
        assertThat(InProcess.csv(export(logs, "csv"))).hasSize(2);
    }

    @Test
    void outputThatCannotBeWrittenFails() throws IOException {
        try (PrintWriter full = new PrintWriter("/dev/full", StandardCharsets.UTF_8)) {
            assertThat(new Cli(Cli.COMMANDS, full, new PrintWriter(new StringWriter()))
                            .run(Program.words("export", base)))
                    .isEqualTo(3);
        }
    }

    @Test
    void pointsThatDifferStayApartInOtherToolsFormats() {
        PointKey loaded = new PointKey("tcp", "loaded", "send", "host", "host", "direct", 8, 1, "idle", false, 0, 1);
        PointKey gather = new PointKey("tcp", "allgather", "send", "host", "host", "staged", 64, 1, null, true, 0, 3);
        Path mixed = ResultFixtures.store(
                folder.resolve("mixed"),
                ResultFixtures.result(
                        "",
                        ResultFixtures.point(loaded, 5),
                        ResultFixtures.point(loaded.under("max"), 900),
                        ResultFixtures.point(gather, 70)));
        assertThat(ResultFixtures.read(exported(mixed, "jmh")).points())
                .extracting(Point::key)
                .containsExactly(loaded, loaded.under("max"), gather);
        assertThat(ResultFixtures.read(exported(mixed, "osu")).points())
                .extracting(entry -> entry.key().sizeBytes())
                .containsExactly(8L, 8L, 64L);
    }

    @Test
    void csvIsTidyAndALabelStaysText() throws IOException {
        List<Map<String, String>> points = InProcess.csv(export(base, "csv"));
        assertThat(points).hasSize(2);
        assertThat(points.get(1)).containsEntry("label", "'" + AWKWARD).containsEntry("bandwidth_mb_s", "10485.76");
        assertThat(InProcess.csv(export(base, "csv --per-fork --size 8")))
                .extracting(row -> row.get("fork") + ":" + row.get("latency_mean_ns"))
                .containsExactly("1:990", "2:1000", "3:1000", "4:1010");
        Map<String, String> foreign =
                InProcess.csv(export(exported(base, "osu"), "csv")).get(0);
        assertThat(foreign.keySet()).containsExactlyElementsOf(points.get(0).keySet());
        assertThat(foreign).containsEntry("latency_mean_ns", "1000").containsEntry("latency_p50_ns", "");
    }

    @Test
    void jsonOfEveryKindOfResultFitsThePublishedSchema() throws IOException {
        Schema schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(Files.readString(Program.ROOT.resolve("docs/export.schema.json")));
        Path matrix = ResultFixtures.matrix(
                folder.resolve("m"), ResultFixtures.hosts(3), (src, dst) -> src == 0 ? Double.NaN : 900);
        Path gaps = ResultFixtures.store(
                folder.resolve("gaps"),
                ResultFixtures.result(
                        "",
                        ResultFixtures.point(ResultFixtures.key(8)),
                        ResultFixtures.point(ResultFixtures.key(0), 5)));
        for (Path result :
                List.of(base, gaps, matrix, exported(base, "osu"), exported(base, "jmh"), exported(matrix, "sion"))) {
            assertThat(schema.validate(export(result, "json"), InputFormat.JSON))
                    .isEmpty();
        }
        assertThat(schema.validate(export(base, "json").replace("latency_p50_ns", "median"), InputFormat.JSON))
                .isNotEmpty();
    }

    @Test
    void osuTextHasOsusColumnsInAnyLocale() {
        Locale usual = Locale.getDefault();
        Locale.setDefault(Locale.GERMANY);
        try {
            assertThat(export(base, "osu"))
                    .startsWith("\n# OSU MPI Latency Test v7.5\n")
                    .endsWith(
                            "# Size       Avg Latency(us)\n8                       1.00\n1048576               100.00\n");
        } finally {
            Locale.setDefault(usual);
        }
    }

    @Test
    void hgrmIsInOneWayMicroseconds() {
        assertThat(export(base, "hgrm --size 8"))
                .containsPattern("Value +Percentile +TotalCount")
                .containsPattern("0.990 0.000000000000 +1000 ")
                .containsPattern("Max += +1.010, Total count += +4000");
    }

    @Test
    void aMatrixGoesThroughSionAndComparesWithItsSuccessor() throws IOException {
        Path before = ResultFixtures.matrix(folder.resolve("m1"), ResultFixtures.hosts(4), (src, dst) -> 1000 + src);
        Path after = ResultFixtures.matrix(
                folder.resolve("m2"), ResultFixtures.hosts(4), (src, dst) -> src == 1 && dst == 3 ? 3003 : 1000 + src);
        assertThat(cli("compare", exported(before, "sion"), after).exited(1).out())
                .containsPattern("3.000 \\[.*] +rank 1 on n1 +rank 3 on n3 +slower")
                .contains("12 links: 1 slower");
        assertThat(InProcess.csv(export(before, "csv"))).hasSize(12);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "csv|,preempted,ok,",
                "json|\"preempted\" ]",
                "jmh|\"disturbances\" : \"preempted\"",
                "osu|# Disturbed at 8 bytes: preempted",
                "latex|8\\,B$^\\dagger$ &",
                "svg|Disturbed: the figure",
                "hgrm|disturbed: preempted"
            })
    void aDisturbedPointIsMarkedInEveryFormat(String format, String mark) {
        Point calm = ResultFixtures.point(ResultFixtures.key(8), 200);
        Fork fork = calm.forks().get(0);
        Path busy = ResultFixtures.store(
                folder.resolve("busy"),
                ResultFixtures.result(
                        "", calm.withFork(2, fork.route(), List.of(Disturbance.PREEMPTED), fork.samples())));

        assertThat(export(busy, format)).contains(mark);
        assertThat(export(base, format)).doesNotContain(mark);
        if (Set.of("jmh", "osu").contains(format)) {
            assertThat(cli("compare", exported(busy, format), busy).out()).contains("(disturbed: preempted)");
            assertThat(ResultFixtures.read(exported(busy, format))
                            .points()
                            .get(0)
                            .disturbances())
                    .containsExactly(Disturbance.PREEMPTED);
        }
    }

    @Test
    void thePrintedIntervalIsTheOneThatDecides() throws IOException {
        for (double factor = 1; factor < 1.1; factor += 0.015) {
            Path other =
                    ResultFixtures.store(folder.resolve("times" + factor), result("other", "17", factor, 8, 1 << 20));
            String table = cli("compare", base, other).out();
            for (JsonNode ratio : Json.MAPPER
                    .readTree(cli("compare --format json", base, other).out())
                    .findParents("deciding")) {
                double low = ratio.at("/deciding/low").doubleValue();
                double high = ratio.at("/deciding/high").doubleValue();
                boolean beyond = Math.abs(Math.log(ratio.path("ratio").doubleValue())) > Math.log(1.05);

                assertThat(ratio.path("verdict").asText())
                        .as(ratio.toString())
                        .isEqualTo(
                                beyond
                                        ? low > 1 || high < 1 ? "slower" : "inconclusive"
                                        : low >= 1 / 1.05 && high <= 1.05 ? "same" : "inconclusive");
                assertThat(table).contains(String.format(Locale.ROOT, "[%.3f, %.3f]", low, high));
            }
        }
    }
}
