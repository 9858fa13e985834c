package org.linkgauge.internal.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.platform.host.Host;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogType;

/** A report in Chromium, as its reader sees it. Screenshots go to {@code target/screenshots}. */
public final class Browser implements AutoCloseable {
    public static final int WIDE = 1300;
    public static final int PHONE = 390;
    private static final String CHARTS =
            "const charts = [...document.querySelectorAll('.chart')].map(node => echarts.getInstanceByDom(node));"
                    + "const labels = chart => chart.getZr().storage.getDisplayList(true).filter(it => it.type === 'tspan' && it.style.text.trim());";

    /** Words of a chart that cover each other, or reach over its edge. */
    private static final String CLASHES = CHARTS + """
            return charts.flatMap(chart => {
              const boxes = labels(chart).map(it => {
                const box = it.getBoundingRect().clone();
                if (it.transform) box.applyTransform(it.transform);
                return { text: it.style.text, left: box.x + 1, right: box.x + box.width - 1, top: box.y + 1, bottom: box.y + box.height - 1 };
              });
              return boxes.flatMap((a, at) => [
                ...a.left < 0 || a.top < 0 || a.right > chart.getDom().clientWidth || a.bottom > chart.getHeight() ? [a.text + ' is cut off'] : [],
                ...boxes.slice(0, at).filter(b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom).map(b => a.text + ' covers ' + b.text)]);
            });
            """;

    private final ChromeDriver driver;

    public Browser() {
        Needs.program("chromium", "chromium");
        Needs.program("chromedriver", "chromium-driver");
        ChromeOptions options = new ChromeOptions()
                .setBinary(Host.which("chromium").orElseThrow().toFile())
                .addArguments(Program.words(
                        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --hide-scrollbars",
                        "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1300,1100"));
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(
                                Host.which("chromedriver").orElseThrow().toFile())
                        .build(),
                options);
    }

    public void open(Path page, int width, String colours) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 1000, "deviceScaleFactor", 1, "mobile", false));
        driver.executeCdpCommand("Emulation.setTouchEmulationEnabled", Map.of("enabled", width == PHONE));
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colours))));
        driver.get(page.toUri().toString());
        assertNoErrors();
        Program.awaitThat(
                "the page is drawn",
                () -> ask("return document.body.dataset.drawn").asText().equals("yes"));
    }

    public void open(Path page) {
        open(page, WIDE, "light");
    }

    /** It also fetched nothing, and took no text for markup. */
    public void assertNoErrors() {
        assertThat(driver.manage().logs().get(LogType.BROWSER).getAll())
                .noneMatch(line -> line.getLevel().intValue() >= Level.WARNING.intValue());
        assertThat(ask("return performance.getEntriesByType('resource').length").intValue())
                .isZero();
        assertThat(all("img, b")).isEmpty();
    }

    public void assertLegible() {
        assertThat(ask(CLASHES)).isEmpty();
        assertThat(ask("return document.body.scrollWidth - document.body.clientWidth")
                        .intValue())
                .as("sideways scrolling")
                .isZero();
        assertNoErrors();
    }

    /** The script can use {@code charts}. */
    public JsonNode ask(String script, Object... arguments) {
        Object answer = driver.executeScript(script.startsWith(CHARTS) ? script : CHARTS + script, arguments);
        return answer == null ? Json.MAPPER.nullNode() : Json.MAPPER.valueToTree(answer);
    }

    public List<WebElement> all(String selector) {
        return driver.findElements(By.cssSelector(selector));
    }

    public List<String> texts(String selector) {
        return all(selector).stream().map(WebElement::getText).toList();
    }

    /** The first chart whose title starts so. */
    public WebElement chart(String title) {
        assertThat(titles()).anyMatch(it -> it.startsWith(title));
        return all(".chart")
                .get(titles().stream().map(it -> it.startsWith(title)).toList().indexOf(true));
    }

    public List<String> titles() {
        return strings(ask("return charts.map(chart => chart.getOption().title[0].text.replaceAll('\\n', ' '))"));
    }

    /** The words that are painted in a chart, and so are in its PNG too. */
    public List<String> words(WebElement chart) {
        return strings(ask("return labels(echarts.getInstanceByDom(arguments[0])).map(it => it.style.text)", chart));
    }

    /** Its series of a type that have data. */
    public JsonNode series(WebElement chart, String type) {
        return ask(
                "return JSON.parse(JSON.stringify(echarts.getInstanceByDom(arguments[0]).getOption().series.filter(it => it.type === arguments[1] && it.data?.length)))",
                chart,
                type);
    }

    /** Moves the mouse to a value of a chart, or else taps there. */
    public void pointAt(WebElement chart, JsonNode value, boolean tap) {
        JsonNode pixel = ask(
                "arguments[0].scrollIntoView({block: 'center'}); const box = arguments[0].getBoundingClientRect();"
                        + "const [x, y] = echarts.getInstanceByDom(arguments[0]).convertToPixel('grid', [arguments[1], arguments[2]]); return [box.x + x, box.y + y]",
                chart,
                value.get(0).doubleValue(),
                value.get(1).doubleValue());
        int x = pixel.get(0).intValue();
        int y = pixel.get(1).intValue();
        if (tap) {
            driver.executeCdpCommand(
                    "Input.dispatchTouchEvent",
                    Map.of("type", "touchStart", "touchPoints", List.of(Map.of("x", x, "y", y))));
            driver.executeCdpCommand("Input.dispatchTouchEvent", Map.of("type", "touchEnd", "touchPoints", List.of()));
        } else {
            new Actions(driver).moveToLocation(x, y).perform();
        }
    }

    public void click() {
        new Actions(driver).click().perform();
    }

    public void screenshot(String name) throws IOException {
        int height = Math.min(4000, ask("return document.body.scrollHeight").intValue());
        save(
                name + ".png",
                driver.executeCdpCommand(
                        "Page.captureScreenshot",
                        Map.of(
                                "captureBeyondViewport",
                                true,
                                "clip",
                                Map.of(
                                        "x",
                                        0,
                                        "y",
                                        0,
                                        "width",
                                        ask("return innerWidth").intValue(),
                                        "height",
                                        height,
                                        "scale",
                                        1))));
    }

    /** Prints on the paper that the page asks for. */
    public Path print(String name) throws IOException {
        return save(name + ".pdf", driver.executeCdpCommand("Page.printToPDF", Map.of("preferCSSPageSize", true)));
    }

    @Override
    public void close() {
        driver.quit();
    }

    private static Path save(String name, Map<String, Object> answer) throws IOException {
        return Files.write(
                Files.createDirectories(Program.TARGET.resolve("screenshots")).resolve(name),
                Base64.getDecoder().decode((String) answer.get("data")));
    }

    private static List<String> strings(JsonNode array) {
        List<String> all = new ArrayList<>();
        array.forEach(text -> all.add(text.asText()));
        return all;
    }
}
