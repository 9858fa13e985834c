package org.linkgauge.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.format.chart.Across;
import org.linkgauge.internal.format.chart.Chart;
import org.linkgauge.internal.format.chart.Quantity;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** The figures and tables for a paper. */
class PaperTest {
    @TempDir
    Path folder;

    private Path result;
    private Path matrix;

    /** Each point has a mean of 2 us, from forks of 1.9, 2 and 2.1. */
    @BeforeEach
    void store() {
        List<PointKey> keys = new ArrayList<>();
        for (long size : List.of(8L, 1L << 20)) {
            Stream.of("pingpong", "unidirectional", "bidirectional")
                    .forEach(pattern -> keys.add(PointKey.plain("tcp", pattern, size, 1)));
            keys.add(ResultFixtures.key(size).on("ucp"));
            keys.add(PointKey.plain("tcp", "unidirectional", size, 1).onPairs(4));
            Stream.of(1, 7)
                    .forEach(last ->
                            keys.add(PointKey.plain("tcp", "alltoall", size, 1).between(0, last)));
        }
        ObjectNode json = Json.MAPPER.valueToTree(ResultFixtures.result(
                PublishTest.AWKWARD,
                keys.stream()
                        .map(key -> ResultFixtures.point(key, 1900, 2000, 2100))
                        .toArray(Point[]::new)));
        json.withArray("jobs").add(((ObjectNode) json.at("/jobs/0").deepCopy()).put("transport", "ucp"));
        result = ResultFixtures.store(folder.resolve("result"), Json.MAPPER.convertValue(json, Result.class));
        matrix = ResultFixtures.matrix(
                folder.resolve("matrix"),
                List.of("n_1", "[n2]", "<n&3>"),
                (src, dst) -> src + dst == 3 ? Double.NaN : 1000 + 500 * src);
    }

    private String export(Object... arguments) {
        return InProcess.linkgauge(folder, "export", Program.words(arguments))
                .exited(0)
                .out();
    }

    private Element svg(String figure, Path... results) throws Exception {
        return PublishTest.xml(export("--format svg --figure", figure, List.of(results)))
                .getDocumentElement();
    }

    private static List<Element> all(Element parent, String tag) {
        NodeList nodes = parent.getElementsByTagName(tag);
        return IntStream.range(0, nodes.getLength())
                .mapToObj(at -> (Element) nodes.item(at))
                .toList();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "latency|Mean one-way latency (µs)|2", "latency|Mean time per message (µs)|3",
                        "median|Median one-way latency (µs)|2",
                "bandwidth|Bandwidth, both directions summed (MB/s)|1", "rate|Message rate (1/s)|4",
                        "tail|One-way latency (µs)|2",
                "ranks|Ranks|1", "pairs|Concurrent pairs|1"
            })
    void onlyLikeFiguresShareAPanel(String figure, String axis, int lines) throws Exception {
        Element panel = all(svg(figure, result), "g").stream()
                .filter(group -> all(group, "text").stream()
                        .anyMatch(text -> text.getTextContent().equals(axis)))
                .findFirst()
                .orElseThrow();
        assertThat(all(panel, "polyline"))
                .hasSize(lines)
                .extracting(line -> line.getAttribute("stroke-dasharray"))
                .doesNotHaveDuplicates();
    }

    @Test
    void aCollectiveThatRoundsItsSizesStillHasOneCurveOverTheRanks() {
        Source source = ResultFixtures.source(
                "",
                ResultFixtures.NOON,
                Map.of(),
                Stream.of(2, 3, 8)
                        .flatMap(ranks -> Stream.of(1, 32, 1000)
                                .map(size -> Math.max(1, size / (4 * ranks)) * 4L * ranks)
                                .distinct()
                                .map(size -> ResultFixtures.point(
                                        PointKey.plain("mpi", "allgather", size, 1)
                                                .between(0, ranks - 1),
                                        size)))
                        .toList());

        assertThat(Chart.of(List.of(source), Quantity.MEAN, Across.RANKS).get(0).curves())
                .singleElement()
                .satisfies(curve -> {
                    assertThat(curve.name()).isEqualTo("mpi allgather 32 B");
                    assertThat(curve.marks()).extracting(Chart.Mark::y).containsExactly(0.032, 0.024, 0.032);
                });
    }

    @Test
    void namesStayTextInSvg() throws Exception {
        assertThat(svg("median,matrix", result, matrix).getTextContent())
                .contains(PublishTest.AWKWARD, "<n&3>", "Bars are 95% intervals", "median one-way latency");
    }

    @Test
    void latexHasTransportsSideBySideScalingAndAMatrixAndCompiles() throws IOException {
        Needs.program("pdflatex", "texlive-latex-recommended");
        String tables = export("--format latex", result, matrix);

        assertThat(tables)
                .contains(
                        "\\textbackslash{}input\\{y\\} 50\\%\\_",
                        "Message size & tcp & 95\\% CI & ucp & 95\\% CI",
                        "8\\,B & 2.000 & 1.766--2.265 & 2.001 & 1.767--2.265 &",
                        "Ranks & ",
                        "Concurrent pairs & ",
                        "Message rate (1/s)",
                        "{[}n2] & 1.500 & -- & failed");
        Files.writeString(
                folder.resolve("paper.tex"),
                "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n" + tables + "\\end{document}\n");
        Program.run(folder, "pdflatex -interaction=nonstopmode -halt-on-error -draftmode paper.tex")
                .exited(0);
    }
}
