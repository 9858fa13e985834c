package org.linkgauge.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.JmhTrial;
import org.linkgauge.internal.result.Pace;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;

/** Any result keeps its figures through each format that can be read again. */
@PropertyDefaults(tries = 25)
class RoundTripTest {
    private Path folder;

    @BeforeTry
    void makeFolder() throws IOException {
        folder = Files.createTempDirectory("round-trip");
    }

    @AfterTry
    void deleteFolder() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        }
    }

    @Provide
    Arbitrary<Result> results() {
        Arbitrary<double[]> forks = Arbitraries.doubles()
                .between(50, 1e9)
                .array(double[].class)
                .ofMinSize(1)
                .ofMaxSize(4);
        Arbitrary<Point> point = Combinators.combine(Arbitraries.longs().between(0, Sizes.MAX_BYTES), forks)
                .as((size, times) -> ResultFixtures.point(ResultFixtures.key(size), times)
                        .observed(
                                1,
                                new Pace(1, 2, 3, null),
                                new Pace(1, 2, 3, 4.0),
                                new JmhTrial(
                                        times[0], List.of(new JmhTrial.Reading("gc.count", 1.0, "counts", null)))));
        Arbitrary<String> label = Arbitraries.strings()
                .withChars("a é,;\"'\\<&#\n")
                .ofMaxLength(12)
                .map(text -> "x" + text);
        return Combinators.combine(
                        label,
                        point.list().uniqueElements(Point::key).ofMinSize(1).ofMaxSize(5))
                .as((name, points) -> ResultFixtures.result(name, points.toArray(Point[]::new)));
    }

    private Path export(Path stored, String format) {
        Path file = folder.resolve("exported");
        StringWriter err = new StringWriter();
        int status = new Cli(Cli.COMMANDS, new PrintWriter(err), new PrintWriter(err))
                .run(Program.words("export", stored, "--out", file, "--format", format));
        assertThat(status).as(err::toString).isZero();
        return file;
    }

    private Path export(Result result, String format) {
        return export(ResultFixtures.store(folder.resolve("stored"), result), format);
    }

    private static Point entry(Source source, Point point) {
        return source.points().stream()
                .filter(entry -> entry.key().sizeBytes() == point.key().sizeBytes())
                .findFirst()
                .orElseThrow();
    }

    @Property
    void theRecordReadsBackWhole(@ForAll("results") Result result) {
        assertThat(ResultFixtures.read(ResultFixtures.store(folder.resolve("stored"), result))
                        .result())
                .isEqualTo(result);
    }

    @Property
    void jmhJsonKeepsKeysAndForks(@ForAll("results") Result result) {
        Source read = ResultFixtures.read(export(result, "jmh"));
        for (Point point : result.points()) {
            assertThat(entry(read, point).key()).isEqualTo(point.key());
            assertThat(entry(read, point).forks())
                    .zipSatisfy(
                            point.forks(),
                            (fork, own) -> assertThat(fork.figures().latencyMeanNs())
                                    .isCloseTo(own.figures().latencyMeanNs(), withinPercentage(1e-6)));
        }
    }

    @Property
    void osuTextKeepsTheMeansToItsTwoDecimals(@ForAll("results") Result result) {
        Source read = ResultFixtures.read(export(result, "osu"));
        assertThat(read.points()).hasSameSizeAs(result.points());
        result.points()
                .forEach(point -> assertThat(entry(read, point).figures().latencyMeanNs())
                        .isCloseTo(point.figures().latencyMeanNs(), within(5.001)));
    }

    @Property
    void csvKeepsTheLabelAndEveryFork(@ForAll("results") Result result) throws IOException {
        List<Map<String, String>> rows = new CsvMapper()
                .readerForMapOf(String.class)
                .with(CsvSchema.emptySchema().withHeader())
                .<Map<String, String>>readValues(
                        export(result, "csv --per-fork").toFile())
                .readAll();
        assertThat(rows)
                .zipSatisfy(
                        result.points().stream()
                                .flatMap(point -> point.forks().stream())
                                .toList(),
                        (row, fork) -> {
                            assertThat(row)
                                    .containsEntry("label", result.label())
                                    .containsEntry("before_hop_ns", "")
                                    .containsEntry("after_hop_ns", fork.fork() == 1 ? "4" : "");
                            assertThat(Double.valueOf(row.get("latency_mean_ns")))
                                    .isCloseTo(fork.figures().latencyMeanNs(), withinPercentage(1e-3));
                        });
    }

    @Property
    void jsonKeepsEveryMean(@ForAll("results") Result result) throws IOException {
        assertThat(Json.MAPPER.readTree(export(result, "json").toFile()).findValues("latency_mean_ns"))
                .map(JsonNode::doubleValue)
                .containsAll(result.points().stream()
                        .map(point -> point.figures().latencyMeanNs())
                        .toList());
    }

    @Property
    void shardsAndSionKeepEveryLink(@ForAll @IntRange(min = 2, max = 9) int ranks, @ForAll long seed) {
        ResultFixtures.LinkTime time = (src, dst) -> new SplittableRandom(seed + 100L * src + dst).nextDouble(100, 1e8);
        Path stored = ResultFixtures.matrix(folder.resolve("stored"), ResultFixtures.hosts(ranks), time);
        for (Source read : List.of(ResultFixtures.read(stored), ResultFixtures.read(export(stored, "sion")))) {
            assertThat(read.matrix().orElseThrow().ranks()).map(Endpoint::host).isEqualTo(ResultFixtures.hosts(ranks));
            IntStream.range(0, ranks)
                    .forEach(src -> assertThat(read.pairs().row(0, src))
                            .hasSize(ranks - 1)
                            .allSatisfy(cell -> assertThat(cell.meanNs())
                                    .isCloseTo(time.ns(src, cell.dst()), withinPercentage(1e-4))));
        }
    }

    @Property
    void aSweepOfSizesReadsAsItWasWritten(@ForAll("results") Result result) {
        List<Long> sizes = result.points().stream()
                .map(point -> point.key().sizeBytes())
                .sorted()
                .toList();
        assertThat(Sizes.parseSweep(sizes.stream().map(Sizes::format).collect(Collectors.joining(","))))
                .isEqualTo(sizes);
        long last = sizes.get(sizes.size() - 1);
        assertThat(Sizes.parseSweep(sizes.get(0) + ".." + last))
                .startsWith(sizes.get(0))
                .endsWith(last)
                .isSorted()
                .doesNotHaveDuplicates()
                .hasSizeLessThan(43);
    }
}
