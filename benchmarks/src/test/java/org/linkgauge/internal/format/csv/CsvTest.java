package org.linkgauge.internal.format.csv;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.testing.ResultFixtures;

class CsvTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMatrixWithoutPairsHasItsHeader(boolean perFork) throws IOException {
        Source full = ResultFixtures.read(
                ResultFixtures.matrix(folder.resolve("full"), ResultFixtures.hosts(2), (src, dst) -> 1000));
        Source empty = new Source(full.name(), full.result(), Pairs.NONE, full.origin());

        assertThat(lines(full, perFork))
                .hasSize(3)
                .startsWith(lines(empty, perFork).toArray(String[]::new));
        assertThat(lines(empty, perFork))
                .singleElement()
                .asString()
                .startsWith("transport,")
                .endsWith(",jmh_score_ns,time,retransmissions");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSweepWithoutPointsHasItsHeader(boolean perFork) throws IOException {
        assertThat(lines(Source.of(folder, ResultFixtures.result("")), perFork))
                .singleElement()
                .asString()
                .startsWith("transport,")
                .endsWith(",jmh_score_ns");
    }

    private static List<String> lines(Source source, boolean perFork) throws IOException {
        StringWriter out = new StringWriter();
        Csv.write(List.of(source), perFork, out);
        return out.toString().lines().toList();
    }
}
