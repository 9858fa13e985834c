package org.linkgauge.internal.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.testing.ResultFixtures;

/** What a run has left in its folder, read as a user's next command would read it. */
record Aftermath(Result result, List<Cell> cells) {
    static Optional<Aftermath> read(Path out) throws IOException {
        if (!Files.exists(out.resolve("result.json"))) {
            return Optional.empty();
        }
        Source source = ResultFixtures.read(out);
        List<Cell> cells = new ArrayList<>();
        source.matrix()
                .ifPresent(matrix -> IntStream.range(0, matrix.series().size())
                        .forEach(series -> matrix.ranks()
                                .forEach(rank -> cells.addAll(source.pairs().row(series, rank.rank())))));
        if (Files.exists(out.resolve("jmh.json"))) {
            assertThat(Json.MAPPER.readTree(out.resolve("jmh.json").toFile()).isArray())
                    .isTrue();
        }
        if (Files.exists(out.resolve("summary.csv"))) {
            assertThat(out.resolve("summary.csv"))
                    .content()
                    .startsWith("transport,")
                    .endsWith("\n");
        }
        return Optional.of(new Aftermath(source.result(), cells));
    }

    List<Fork> forks() {
        return result.points().stream().flatMap(point -> point.forks().stream()).toList();
    }

    void assertKeeps(Aftermath earlier) {
        if (!earlier.forks().isEmpty()) {
            assertThat(forks()).as("finished points").containsAll(earlier.forks());
        }
        assertThat(earlier.cells().stream().filter(Cell::ok))
                .as("finished pairs")
                .allMatch(cell -> cells.stream()
                        .anyMatch(kept -> kept.ok()
                                && kept.series() == cell.series()
                                && kept.src() == cell.src()
                                && kept.dst() == cell.dst()));
    }

    /** A stall that long can only be the fault's, so no figure may hold one. */
    void assertHonest(int status, int forks, Duration stall) {
        assertThat(result.points()).allMatch(point -> (point.status() == Point.Status.OK) == (point.figures() != null));
        assertThat(forks()).allMatch(fork -> fork.samples().maxNs() < stall.toNanos());
        assertThat(cells)
                .filteredOn(Cell::ok)
                .allMatch(cell -> cell.meanNs() > 0 && cell.maxNs() < stall.toNanos() / 2.0);
        Matrix matrix = result.matrix();
        long pairs = matrix == null
                ? 0
                : (long) matrix.series().size()
                        * matrix.ranks().size()
                        * (matrix.ranks().size() - 1L);
        boolean whole = result.points().stream()
                        .allMatch(point ->
                                point.figures() != null && point.forks().size() == forks)
                && cells.stream().filter(Cell::ok).count() == pairs;
        if (status == ExitStatus.FINE) {
            assertThat(whole).as("status 0 means that all was measured").isTrue();
            assertThat(result.state()).isEqualTo(Result.State.COMPLETE);
        }
        if (!whole) {
            assertThat(result.state() != Result.State.COMPLETE
                            || !result.findings().isEmpty())
                    .as("a result with gaps says so: %s", cells)
                    .isTrue();
        }
    }
}
