package org.linkgauge.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;

/** What each format version wrote, in {@code format-1} and beside it, opens whole. */
class StoredResultsTest {
    static final Path KEPT = Program.ROOT.resolve("benchmarks/src/test/resources/format-1");

    @TempDir
    Path folder;

    private Program.Ran cli(Object... arguments) {
        return InProcess.linkgauge(folder, arguments);
    }

    /** Every value of one tree is in the other, which may have more. */
    private static void assertHolds(JsonNode now, JsonNode stored, String path) {
        if (stored.isContainerNode()) {
            assertThat(now.size()).as(path).isGreaterThanOrEqualTo(stored.size());
            stored.properties()
                    .forEach(field ->
                            assertHolds(now.path(field.getKey()), field.getValue(), path + "." + field.getKey()));
            IntStream.range(0, stored.isArray() ? stored.size() : 0)
                    .forEach(at -> assertHolds(now.path(at), stored.get(at), path + at));
        } else {
            assertThat(now.toString()).as(path).isEqualTo(stored.toString());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sweep",
                "collective",
                "loaded",
                "cliffs",
                "verify",
                "ab/a",
                "ab/b",
                "matrix",
                "unfinished-matrix",
                "../format-2/slow-host",
                "../format-2/soak"
            })
    void everyFieldAndEveryCellOfItsCsvIsStillThere(String name) throws IOException {
        Path kept = KEPT.resolve(name);

        assertHolds(
                Json.MAPPER.readTree(Json.pretty(ResultFixtures.read(kept).result())),
                Json.MAPPER.readTree(kept.resolve("result.json").toFile()),
                "");
        if (Files.exists(kept.resolve("summary.csv"))) {
            assertThat(InProcess.csv(cli("export", kept).exited(0).out()))
                    .zipSatisfy(
                            InProcess.csv(Files.readString(kept.resolve("summary.csv"))),
                            (now, then) -> assertThat(now).containsAllEntriesOf(then));
        }
        cli("report", kept, "--out", folder).exited(0);
    }

    @Test
    void theSidesOfAnOldAbAreStillOneExperimentAndNewOnesAreKnownByTheirIdentifier() throws IOException {
        assertThat(interleaved(KEPT.resolve("ab/a"), KEPT.resolve("ab/b"))).isTrue();
        assertThat(interleaved(side("a", "one", "2027-01-01T00:00:00Z"), side("b", "one", "2027-01-01T00:00:09Z")))
                .isTrue();
        assertThat(interleaved(side("a", "one", "2027-01-01T00:00:00Z"), side("b", "two", "2027-01-01T00:00:00Z")))
                .isFalse();
    }

    @Test
    void anOldMatrixIsNoPassUntilItIsDiagnosedAgain() {
        assertThat(ResultFixtures.read(KEPT.resolve("matrix")).result().verdict())
                .isEqualTo(Result.Verdict.INCOMPLETE);
        assertThat(cli("matrix --from", KEPT.resolve("matrix"), "--out", folder.resolve("out"))
                        .exited(0)
                        .result()
                        .verdict())
                .isEqualTo(Result.Verdict.PASS);
    }

    @ParameterizedTest
    @CsvSource({"quick, run", "paper, run", "qos, run", "gpu, run", "acceptance, matrix", "mnnvl, ab"})
    void itsProfilesAreStillRead(String name, String command) {
        assertThat(Profile.read(
                        KEPT.resolve("profiles/" + name + ".toml").toString(),
                        Names.choose("command", command, Cli.COMMANDS, Subcommand::name)
                                .settings()))
                .isNotEmpty();
    }

    private boolean interleaved(Path a, Path b) throws IOException {
        return Json.MAPPER
                .readTree(cli("compare --format json", a, b).out())
                .path("interleaved")
                .booleanValue();
    }

    private Path side(String side, String experiment, String started) throws IOException {
        ObjectNode json = (ObjectNode)
                Json.MAPPER.readTree(KEPT.resolve("ab/" + side + "/result.json").toFile());
        return Files.writeString(
                Files.createTempFile(folder, side, ".json"),
                json.put("experiment", experiment).put("started", started).toString());
    }
}
