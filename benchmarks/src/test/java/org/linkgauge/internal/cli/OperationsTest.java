package org.linkgauge.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.linkgauge.internal.analysis.trend.History;
import org.linkgauge.internal.analysis.trend.HostFigures;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;

/** What a monitoring system and a script get. */
class OperationsTest {
    private static final Path SLOW_HOST = StoredResultsTest.KEPT.resolveSibling("format-2/slow-host");
    private static final Path BAD_LINK = SLOW_HOST.resolveSibling("soak");

    @TempDir
    Path folder;

    private Program.Ran cli(Object... arguments) {
        return InProcess.linkgauge(folder, arguments);
    }

    private String checkedMetrics(Path... results) throws IOException {
        Needs.program("promtool", "prometheus");
        Path file = folder.resolve("linkgauge.prom");
        cli("export --format prometheus --out", file, List.of(results)).exited(0);
        Program.run(folder, List.of("sh", "-c", "promtool check metrics < linkgauge.prom"))
                .exited(0);
        String text = Files.readString(file);
        assertThat(text.lines().map(line -> line.substring(0, line.lastIndexOf(' '))))
                .doesNotHaveDuplicates();
        return text;
    }

    @Test
    void aSlowHostIsDrainedAndTheEndsOfABadLinkAreNot() {
        assertThat(cli("export --format drain", SLOW_HOST).exited(0).out()).isEqualTo("h4\n");
        Program.Ran link = cli("export --format drain", BAD_LINK).exited(0);
        assertThat(link.out()).isEmpty();
        assertThat(link.err()).contains("blames no host by itself, but is no pass");
    }

    @Test
    void aLaterMatrixThatPassesTakesAHostOffTheList() throws IOException {
        cli("matrix --from", SLOW_HOST, "--out", folder.resolve("nights/old")).exited(1);
        Path later = folder.resolve("nights/later");
        cli("matrix --tolerance-bandwidth 900% --expect-bandwidth 1MB/s --from", SLOW_HOST, "--out", later)
                .exited(0);
        Files.writeString(
                later.resolve("result.json"),
                Files.readString(later.resolve("result.json")).replaceFirst("(\"started\" : \")20", "$121"));

        assertThat(cli("export --format drain", folder.resolve("nights"))
                        .exited(0)
                        .out())
                .isEmpty();
        assertThat(checkedMetrics(folder.resolve("nights")))
                .contains("linkgauge_passed{command=\"matrix\"} 1")
                .doesNotContain("linkgauge_passed{command=\"matrix\"} 0");
    }

    @Test
    void metricsAreInBaseUnitsAndSayWhatToDrain() throws IOException {
        assertThat(checkedMetrics(SLOW_HOST))
                .contains(
                        "linkgauge_passed{command=\"matrix\"} 0\n",
                        "host_drain{command=\"matrix\",host=\"h4\"} 1\n",
                        "host_drain{command=\"matrix\",host=\"h1\"} 0\n")
                .containsPattern("bytes_per_second\\{.*host=\"h4\",direction=\"send\"} 1\\d{7}\\b");
        assertThat(checkedMetrics(ResultFixtures.store(
                        folder.resolve("r"),
                        ResultFixtures.result("a\"b\\c\nd", ResultFixtures.point(ResultFixtures.key(8), 1500)))))
                .contains("label=\"a\\\"b\\\\c\\nd\"", "statistic=\"mean\"} 0.0000015\n");
        checkedMetrics(
                Stream.of("sweep", "collective", "loaded", "cliffs", "verify", "ab", "matrix", "unfinished-matrix")
                        .map(StoredResultsTest.KEPT::resolve)
                        .toArray(Path[]::new));
    }

    @Test
    void seriesGrowWithTheHostsAndTheFileIsReplacedInOneStep() throws IOException {
        long few = checkedMetrics(
                        ResultFixtures.matrix(folder.resolve("few"), ResultFixtures.hosts(10), (src, dst) -> 1000))
                .lines()
                .count();
        try (InputStream reader = Files.newInputStream(folder.resolve("linkgauge.prom"))) {
            long many = checkedMetrics(
                            ResultFixtures.matrix(folder.resolve("many"), ResultFixtures.hosts(40), (src, dst) -> 1000))
                    .lines()
                    .count();

            assertThat(many - few).isEqualTo(4 * 30);
            assertThat(new String(reader.readAllBytes(), StandardCharsets.UTF_8).lines())
                    .hasSize((int) few);
        }
    }

    @Test
    void aStoredMatrixKeepsItsLimitsAndCannotBeResumedWithOthers() throws IOException {
        assertThat(cli("matrix --from", SLOW_HOST).exited(1).out()).contains("where 37.5 MB/s is expected");
        cli("matrix --from", SLOW_HOST, "--out", folder.resolve("copy")).exited(1);
        assertThat(cli("matrix --expect-latency 1ns --resume", folder.resolve("copy"))
                        .exited(2)
                        .message())
                .contains("nothing to resume");
    }

    @Test
    void jsonIsAllThatIsPrinted() throws IOException {
        JsonNode json = Json.MAPPER.readTree(
                cli("matrix --format json --from", SLOW_HOST).exited(1).out());

        assertThat(json.path("verdict").asText()).isEqualTo("fail");
        assertThat(json.path("drain").toString()).isEqualTo("[\"h4\"]");
        assertThat(json.at("/findings/0/message").asText()).contains("h4");
    }

    @Test
    void aHistoryHasAStepAndItsRepairAndNothingOfNoise() {
        Path nights = ResultFixtures.nights(
                folder,
                40,
                8,
                (night, host) -> (host == 2 && night >= 11 && night < 20) || (host == 6 && night == 39) ? 1.3 : 1);
        List<Source> runs = IntStream.range(0, 40)
                .mapToObj(night -> ResultFixtures.read(nights.resolve("night-" + night)))
                .toList();

        assertThat(History.of(runs, 0.05).panels().get(0).lines().stream()
                        .flatMap(line -> line.changes().stream()
                                .map(change ->
                                        line.name() + (change.worse() ? " worse at " : " better at ") + change.run())))
                .containsExactly("n2 worse at 11", "n2 better at 20", "n6 worse at 39");
    }

    @Test
    void aDrainedPartnerAndOneDisturbedPairDoNotMoveAHostsFigure() {
        Path night = ResultFixtures.matrix(
                folder,
                ResultFixtures.hosts(4),
                (src, dst) -> src == 2 || dst == 2 ? 3000 : src + dst == 1 ? 1600 : 1000);
        Finding slow = new Finding("slow-host", "n2 is slow", List.of(2), List.of("n2"), Map.of());
        ResultFixtures.store(night, ResultFixtures.read(night).result().judgedAnew(List.of(slow), null));

        assertThat(HostFigures.of(ResultFixtures.read(night)).get(0).worseNs())
                .isEqualTo(Map.of("n0", 1000.0, "n1", 1000.0, "n2", 3000.0, "n3", 1000.0));
    }

    @Test
    void aNewlyDrainedHostIsAStepThoughAllHostsScatter() {
        Path nights = ResultFixtures.nights(folder, 2, 6, (night, host) -> night == 0 ? 1 : host == 2 ? 3 : 1.4);
        Path last = nights.resolve("night-1");
        Supplier<List<String>> changed = () -> History.of(
                        List.of(ResultFixtures.read(nights.resolve("night-0")), ResultFixtures.read(last)), 0.05)
                .panels()
                .get(0)
                .lines()
                .stream()
                .filter(line -> !line.changes().isEmpty())
                .map(History.Line::name)
                .toList();
        assertThat(changed.get()).isEmpty();

        Finding slow = new Finding("slow-host", "n2 is slow", List.of(2), List.of("n2"), Map.of());
        ResultFixtures.store(last, ResultFixtures.read(last).result().judgedAnew(List.of(slow), null));

        assertThat(changed.get()).containsExactly("n2");
    }
}
