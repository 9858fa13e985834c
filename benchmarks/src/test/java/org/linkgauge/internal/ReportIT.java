package org.linkgauge.internal;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.logging.Level;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogType;

/** The HTML page in Chromium. */
class ReportIT {
    private static final String MARKUP = "</script><img src=x onerror=alert(1)><b>bold";

    @TempDir
    Path folder;

    private ChromeDriver browser;

    @BeforeEach
    void startBrowser() {
        Needs.program("chromium", "chromium");
        Needs.program("chromedriver", "chromium-driver");
        ChromeOptions options = new ChromeOptions()
                .setBinary(Host.which("chromium").orElseThrow().toFile())
                .addArguments(Program.words(
                        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking",
                        "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1300,1100"));
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(
                                Host.which("chromedriver").orElseThrow().toFile())
                        .build(),
                options);
    }

    @AfterEach
    void endBrowser() {
        if (browser != null) {
            browser.quit();
        }
    }

    private void open(Path page) {
        browser.get(page.toUri().toString());
        assertNoErrors();
        Program.awaitThat(
                "the page is drawn", () -> "yes".equals(browser.executeScript("return document.body.dataset.drawn")));
    }

    private void assertNoErrors() {
        assertThat(browser.manage().logs().get(LogType.BROWSER).getAll())
                .noneMatch(line -> line.getLevel().intValue() >= Level.WARNING.intValue());
        assertThat(browser.executeScript("return performance.getEntriesByType('resource').length"))
                .isEqualTo(0L);
        assertThat(browser.findElements(By.cssSelector("img, b"))).isEmpty();
    }

    /** The data of each series of a kind in a chart. */
    private JsonNode series(String chart, String type) {
        return Json.MAPPER.valueToTree(browser.executeScript(
                "return echarts.getInstanceByDom(document.getElementById(arguments[0])).getOption().series"
                        + ".filter(it => it.type === arguments[1]).map(it => it.data)",
                chart,
                type));
    }

    private Actions pointAt(String chart, JsonNode value) {
        WebElement node = browser.findElement(By.id(chart));
        JsonNode pixel = Json.MAPPER.valueToTree(browser.executeScript(
                "arguments[0].scrollIntoView({block: 'center'});"
                        + "return echarts.getInstanceByDom(arguments[0]).convertToPixel('grid', [arguments[1], arguments[2]])",
                node,
                value.get(0).doubleValue(),
                value.get(1).doubleValue()));
        return new Actions(browser)
                .moveToElement(
                        node,
                        pixel.get(0).intValue() - node.getSize().getWidth() / 2,
                        pixel.get(1).intValue() - node.getSize().getHeight() / 2);
    }

    private void awaitTooltip(String chart, String text) {
        Program.awaitThat(
                "a tooltip says " + text,
                () -> browser.findElement(By.id(chart)).getText().contains(text));
    }

    @Test
    void aRunLeavesAReportOfItsFigures() {
        Result result = Program.linkgauge(folder, "run --size 0,8,4K --out out", Program.BRIEF)
                .exited(0)
                .result();
        open(folder.resolve("out/report.html"));
        assertThat(browser.findElements(By.tagName("h2")))
                .extracting(WebElement::getText)
                .containsExactly("Findings", "Latency and bandwidth", "Distributions", "Memory", "Provenance");
        assertThat(1000
                        * Math.pow(
                                10, series("latency", "line").at("/0/2/value/1").doubleValue()))
                .isCloseTo(requireNonNull(result.points().get(2).figures()).latencyMeanNs(), withinPercentage(0.001));
        assertThat(series("bandwidth", "line").get(0)).hasSize(2);
        assertThat(series("histogram", "line").get(0)).isNotEmpty();
        assertThat(series("tail", "line").get(0)).isNotEmpty();
        assertNoErrors();
    }

    @Test
    void resultsOverlayAndALabelStaysText() {
        Path base = ResultFixtures.store(
                folder.resolve("base"),
                ResultFixtures.result(MARKUP, ResultFixtures.point(ResultFixtures.key(8), 990, 1000, 1010)));
        Path slow = ResultFixtures.store(
                folder.resolve("slow"),
                ResultFixtures.result("slow", ResultFixtures.point(ResultFixtures.key(8), 1990, 2000, 2010)));
        Program.linkgauge(folder, "report", base, slow).exited(0);
        open(folder.resolve("report.html"));
        assertThat(browser.findElement(By.id("findings")).getText()).contains("Verdict: slower", MARKUP);
        assertThat(series("latency", "line")).hasSize(2);
        pointAt("latency", series("latency", "line").at("/0/0/value")).perform();
        awaitTooltip("latency", MARKUP + " · tcp pingpong\n8 B: 1 µs");
        browser.findElement(By.cssSelector(".legend input")).click();
        assertThat(series("latency", "line")).hasSize(1);
        assertNoErrors();
    }

    @Test
    void oneBadLinkOfAMillionIsSeenHoveredAndZoomedTo() {
        List<String> hosts = new ArrayList<>(ResultFixtures.hosts(1024));
        hosts.set(700, MARKUP);
        Path matrix = ResultFixtures.matrix(
                folder.resolve("m"), hosts, (src, dst) -> src == 700 && dst == 33 ? 9000 : 1000 + (src + dst) % 50);
        Program.linkgauge(folder, "report", matrix).exited(0);
        open(folder.resolve("report.html"));
        for (int zoom = 0; zoom < 3; zoom++) {
            List<JsonNode> tiles = new ArrayList<>();
            series("heatmap", "heatmap").get(0).forEach(tiles::add);
            JsonNode worst = Collections.max(
                    tiles, Comparator.comparingInt(tile -> tile.get(2).intValue()));
            pointAt("heatmap", worst).perform();
            awaitTooltip("heatmap", "rank 700 on " + MARKUP + " → rank 33 on n33\n8.96 µs");
            pointAt("heatmap", worst).click().perform();
        }
        assertThat(series("heatmap", "heatmap").get(0)).hasSize(16 * 16);
        assertNoErrors();
    }
}
