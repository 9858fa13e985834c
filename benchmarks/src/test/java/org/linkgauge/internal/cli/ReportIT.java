package org.linkgauge.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.analysis.compare.Judge;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.format.html.HtmlReport;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.testing.Browser;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;
import org.openqa.selenium.WebElement;

/** The HTML page in Chromium. */
class ReportIT {
    private static final String MARKUP = "</script><img src=x onerror=alert(1)><b>bold";

    private static Browser browser;

    @TempDir
    Path folder;

    @BeforeAll
    static void startBrowser() {
        browser = new Browser();
    }

    @AfterAll
    static void endBrowser() {
        Optional.ofNullable(browser).ifPresent(Browser::close);
    }

    private Path report(Object... results) {
        InProcess.linkgauge(folder, "report --out", folder, Program.words(results))
                .exited(0);
        return folder.resolve("report.html");
    }

    private Path store(String name, Point... points) {
        return ResultFixtures.store(folder.resolve("r" + name.hashCode()), ResultFixtures.result(name, points));
    }

    private static void awaitTooltip(WebElement chart, String text) {
        Program.awaitThat("a tooltip says " + text, () -> chart.getText().contains(text));
    }

    /** On a wide screen, on a phone in the dark, and on paper. */
    private void assertReadsEverywhere(Path page, String name, String answer, String firstChart) throws IOException {
        Needs.program("pdftotext", "poppler-utils");
        for (int width : List.of(Browser.WIDE, Browser.PHONE)) {
            browser.open(page, width, width == Browser.WIDE ? "light" : "dark");
            browser.screenshot(name + "-" + width);
            assertThat(browser.texts("main > section").get(0)).containsPattern(answer);
            assertThat(browser.titles().stream().findFirst().orElse("")).startsWith(firstChart);
            assertThat(browser.all("body").get(0).getCssValue("background-color"))
                    .contains(width == Browser.WIDE ? "255, 255, 255" : "20, 24, 29");
            browser.assertLegible();
        }
        Path pdf = browser.print(name);
        assertThat(Program.run(folder, "pdfinfo", pdf).exited(0).out()).contains("(A4)");
        assertThat(Program.run(folder, "pdftotext", pdf, "-").exited(0).out())
                .contains(browser.all("#figures").isEmpty() ? "Provenance" : "messages/s");
        browser.ask("dispatchEvent(new Event('beforeprint'))");
        assertThat(browser.all("body").get(0).getCssValue("background-color")).contains("255, 255, 255");
        browser.assertLegible();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "sweep|Mean one-way latency \\(µs\\) tcp pingpong|Mean one-way latency (µs)",
                "collective|Mean time per operation|Mean time per operation (µs)",
                "loaded|Latency under load|Median one-way latency (µs)",
                "cliffs|Cliff: |Mean one-way latency (µs)",
                "verify|^PASS\\nNo findings. Covered \\d+ checked messages|''",
                "ab|^(SAME,SLOWER,FASTER,INCONCLUSIVE)\\nBase: |tcp pingpong",
                "matrix|^INCOMPLETE\\n.*stalls and loss|Mean bandwidth (MB/s): tcp unidirectional",
                "unfinished-matrix|^INCOMPLETE\\nThe run did not finish|Median one-way latency"
            })
    void eachKindOfResultOpensWithItsAnswer(String kind, String answer, String firstChart) throws IOException {
        assertReadsEverywhere(report(StoredResultsTest.KEPT.resolve(kind)), kind, answer.replace(',', '|'), firstChart);
        switch (kind) {
            case "loaded" ->
                assertThat(browser.words(browser.chart(firstChart))).contains("Load achieved (MB/s)");
            case "cliffs" ->
                assertThat(browser.series(browser.chart(firstChart), "line").at("/0/markLine/data"))
                        .isNotEmpty();
            default -> {}
        }
    }

    @Test
    void aRunOfSeveralPairsShowsItsScalingAndKeepsUnlikeFiguresApart() throws IOException {
        Result result = Program.linkgauge(
                        folder,
                        "run --size 0,4K --pattern pingpong,unidirectional,bidirectional --concurrent-pairs 1,2 --out out",
                        Program.BRIEF)
                .exited(0)
                .result();
        assertReadsEverywhere(folder.resolve("out/report.html"), "pairs", "At a glance", "Mean one-way latency (µs)");

        browser.open(folder.resolve("out/report.html"));
        assertThat(browser.words(browser.chart("Bandwidth (MB/s)")))
                .contains("Concurrent pairs", "tcp unidirectional 4 KiB x 64")
                .noneMatch(word -> word.contains("bidirectional"));
        assertThat(browser.words(browser.chart("Bandwidth, both directions summed (MB/s)")))
                .contains("tcp bidirectional 4 KiB x 64");
        JsonNode latencies = browser.series(browser.chart("Mean one-way latency"), "line");
        assertThat(latencies)
                .singleElement()
                .satisfies(line -> assertThat(line.path("name").asText()).isEqualTo("tcp pingpong 0 B"));
        assertThat(1000 * Math.pow(10, latencies.at("/0/data/0/value/1").doubleValue()))
                .isCloseTo(result.points().get(0).measured().latencyMeanNs(), withinPercentage(0.001));
    }

    @Test
    void eachOfManyLinesHasItsOwnKeyAndItsIntervalAndTicksAreRound() {
        browser.open(
                report(store(
                        "",
                        IntStream.range(0, 16)
                                .boxed()
                                .flatMap(line -> Stream.of(8L, 4096L)
                                        .map(size -> ResultFixtures.point(
                                                PointKey.plain("tcp", "pingpong", size, 1)
                                                        .withMemory("m" + line, "host", "direct"),
                                                38_010 + 4000 * line + 30.0 * size,
                                                39_000 + 4000 * line + 30.0 * size)))
                                .toArray(Point[]::new))),
                Browser.PHONE,
                "light");

        WebElement chart = browser.chart("Bandwidth (MB/s)");
        assertThat(browser.series(chart, "line"))
                .hasSize(16)
                .extracting(line -> List.of(line.get("color"), line.get("symbol")))
                .doesNotHaveDuplicates();
        assertThat(browser.series(chart, "custom")).hasSize(16);
        assertThat(browser.words(chart)).contains("tcp pingpong m15:host");
        assertThat(browser.words(browser.chart("Mean one-way latency")))
                .filteredOn(word -> word.matches("[\\d.]+"))
                .containsExactlyInAnyOrder("20", "50", "100", "200", "500");
        browser.assertLegible();
    }

    @Test
    void resultsOverlayAndALabelStaysText() {
        browser.open(report(
                store(MARKUP, ResultFixtures.point(ResultFixtures.key(8), 990, 1000, 1010)),
                store("slow", ResultFixtures.point(ResultFixtures.key(8), 1990, 2000, 2010))));

        assertThat(browser.texts(".banner.bad")).singleElement().asString().contains("SLOWER", MARKUP);
        WebElement chart = browser.chart("Mean one-way latency");
        browser.pointAt(chart, browser.series(chart, "line").at("/0/data/0/value"), false);
        awaitTooltip(chart, MARKUP + ": tcp pingpong, 8 B: 1 µs (0.9755 to 1.025)\nslow: tcp pingpong, 8 B: 2 µs");
        browser.assertNoErrors();
    }

    @Test
    void aDotCalledSlowerLiesAboveOneWhenOnlyTheTailGrew() {
        BiFunction<Double, Double, Source> side = (p50, p99) -> ResultFixtures.source(
                "r" + p99,
                ResultFixtures.NOON,
                Map.of(),
                List.of(ResultFixtures.point(
                        ResultFixtures.key(8),
                        IntStream.range(0, 6)
                                .mapToObj(fork ->
                                        ResultFixtures.fork(fork + 1, 1000.0 + fork, p50 + fork, p99 + fork, 8.0))
                                .toList())));
        List<Source> sides = List.of(side.apply(1000.0, 2000.0), side.apply(980.0, 9000.0));
        Path page = folder.resolve("page.html");
        TextFiles.writeAtomically(
                page,
                HtmlReport.render(
                        sides,
                        List.of(Judge.compare(
                                sides.subList(0, 1),
                                sides.subList(1, 2),
                                VerdictSettings.rules(ScriptedMatrixTest.parse(new ReportCommand(), "x"))))));
        browser.open(page);

        JsonNode dots = browser.series(browser.chart("tcp pingpong"), "scatter").get(0);
        assertThat(dots.path("name").asText()).isEqualTo("slower");
        assertThat(dots.at("/data/0/value/1").doubleValue()).isCloseTo(Math.log10(4.5), within(0.01));
    }

    @Test
    void disturbedPointsAndAFailedRunAreNotMild() {
        Point calm = ResultFixtures.point(ResultFixtures.key(8), 200);
        Fork fork = calm.forks().get(0);
        browser.open(
                report(store("busy", calm.withFork(2, fork.route(), List.of(Disturbance.PREEMPTED), fork.samples()))));
        assertThat(browser.texts(".remark.warning"))
                .singleElement()
                .asString()
                .startsWith("Disturbed (preempted): 1 of 1 point");
        assertThat(browser.all(".good")).isEmpty();

        ObjectNode failed = Json.MAPPER.valueToTree(ResultFixtures.result("failed", calm));
        failed.put("state", "failed").withArray("failures").add("rank 1 died");
        browser.open(
                report(ResultFixtures.store(folder.resolve("failed"), Json.MAPPER.convertValue(failed, Result.class))));
        assertThat(browser.texts(".bad")).hasSize(2).last().isEqualTo("the run failed: rank 1 died");
    }

    @Test
    void anAcceptanceRecordOpensOnWhatIsBlamedAndItsHostsSort() throws IOException {
        Path page = report(StoredResultsTest.KEPT.resolveSibling("format-2/slow-host"));
        assertReadsEverywhere(
                page,
                "acceptance",
                "(?s)^FAIL\\n.*drain h4.*Covered .*Findings\\nrank 3 on h4.*Limits\\nlimit worst median",
                "Mean bandwidth (MB/s)");

        browser.open(page, Browser.PHONE, "light");
        WebElement map = browser.chart("Mean bandwidth");
        assertThat(browser.words(map)).contains("h1", "h6", "From", "To");
        browser.pointAt(map, Json.MAPPER.valueToTree(List.of(1, 3)), true);
        Program.awaitThat(
                "the tap is read out",
                () -> browser.texts("#reading").get(0).matches("h4 \\(rank 3, eth0\\) → h2 .*: 1\\d\\.?\\d? MB/s"));

        browser.open(page);
        assertThat(browser.texts("#hosts th")).contains("device", "firmware", "rate", "PCIe link", "error counters");
        WebElement sending = browser.all("#hosts th").stream()
                .filter(head -> head.getText().endsWith("out, MB/s"))
                .findFirst()
                .orElseThrow();
        sending.click();
        assertThat(browser.texts("#hosts td:first-child")).hasSize(6).startsWith("h4");
        sending.click();
        assertThat(browser.texts("#hosts td:first-child")).endsWith("h4");
    }

    @Test
    void aLossyLinkOpensOnTheMeanOfItsWorstPass() {
        browser.open(report(StoredResultsTest.KEPT.resolveSibling("format-2/soak")));

        assertThat(browser.titles().get(0)).startsWith("Mean one-way latency (µs), worst pass");
        assertThat(List.of(worstTile().get(3).intValue(), worstTile().get(4).intValue()))
                .containsExactlyInAnyOrder(0, 2);
    }

    @Test
    void aFolderOfRunsMarksTheRunAtWhichAHostChanged() throws IOException {
        Path page = report(ResultFixtures.nights(
                folder.resolve("nights"), 20, 16, (night, host) -> night >= 13 && host == 5 ? 2 : 1));
        assertReadsEverywhere(
                page,
                "history",
                "(?s)night-19: .*\\nn5 got worse at night-13 \\(2026-03-15",
                "Median one-way latency (µs): tcp pingpong 8 B");

        WebElement chart = browser.chart("Median one-way latency");
        assertThat(browser.words(chart)).contains("n5", "15 others", "2026-03-02", "2026-03-21");
        assertThat(browser.series(chart, "line"))
                .filteredOn(line -> !line.at("/markLine/data").isEmpty())
                .singleElement()
                .satisfies(line -> assertThat(line.at("/markLine/data/0/xAxis").doubleValue())
                        .isCloseTo(13 / 19.0, within(1e-9)));
    }

    @Test
    void oneBadLinkOfAMillionIsSeenHoveredAndZoomedTo() {
        List<String> hosts = new ArrayList<>(ResultFixtures.hosts(1024));
        hosts.set(700, MARKUP);
        browser.open(report(ResultFixtures.matrix(
                folder.resolve("m"), hosts, (src, dst) -> src == 700 && dst == 33 ? 9000 : 1000 + (src + dst) % 50)));

        WebElement map = browser.chart("Median");
        for (int zoom = 0; zoom < 3; zoom++) {
            browser.pointAt(map, worstTile(), false);
            awaitTooltip(map, MARKUP + " (rank 700) → n33 (rank 33): 8.96 µs");
            browser.click();
        }
        assertThat(browser.series(map, "heatmap").at("/0/data")).hasSize(16 * 16);
        browser.assertLegible();
    }

    private static JsonNode worstTile() {
        return browser.ask("return charts[0].getOption().series[0].data.reduce((a, b) => a[2] > b[2] ? a : b)");
    }
}
