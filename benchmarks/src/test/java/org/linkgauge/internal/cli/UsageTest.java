package org.linkgauge.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;

/** Mistakes are caught before anything starts or is written. */
class UsageTest {
    @TempDir
    Path folder;

    private String refusal(Object... arguments) {
        StringWriter err = new StringWriter();
        List<String> words = Program.words("run --out", folder.resolve("out"), Program.words(arguments));

        assertThat(new Cli(Cli.COMMANDS, new PrintWriter(Writer.nullWriter()), new PrintWriter(err)).run(words))
                .isEqualTo(2);
        assertThat(folder.resolve("out/summary.csv")).doesNotExist();
        assertThat(err.toString()).startsWith("linkgauge: ").hasLineCount(1);
        return err.toString();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            --transport tpc                     | did you mean 'tcp'
            --pattern unidirection              | did you mean 'unidirectional'
            --szie 8                            | did you mean '--size'
            --pattern scan                     | 'scan'; choose from pingpong, unidirectional
            --frobnicate                        | '--frobnicate'; see 'linkgauge run --help'
            --size 1M --expect-p99 1ms          | --expect-p99 needs a latency
            --size 2X                           | --size: '2X' is not a size
            --forks 0                           | --forks: '0' is not a whole number from 1
            --ranks 1                           | --ranks
            --timeout 30                        | a number and a unit
            --launcher ssh                      | needs --hosts
            --launcher local --hosts a,b        | this host only
            --hostfile /nonexistent             | no such file
            --transport mpi --wait block        | does not apply to mpi
            --env UCX_TLS                       | NAME=VALUE
            --jdk /nonexistent                  | no bin/java
            --mpi /nonexistent                  | no mpirun
            --profile papr                      | did you mean 'paper'
            """)
    void namesTheCauseAndTheFix(String arguments, String expected) {
        assertThat(refusal(arguments)).contains(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            min-runtme = "1s"     | did you mean 'min-runtime'
            pattern = ["pinpong"] | did you mean 'pingpong'
            size = 4 KiB          | line 1: not valid TOML
            `# nothing yet`       | sets nothing
            strict = "maybe"      | unknown value 'maybe'
            """)
    void namesTheMistakeInAProfile(String line, String expected) throws IOException {
        Path profile = Files.writeString(folder.resolve("mine.toml"), line + "\n");

        assertThat(refusal("--profile", profile)).contains("mine.toml", expected);
    }

    @Test
    void neverReplacesAResult() throws IOException {
        Path earlier =
                Files.writeString(Files.createDirectory(folder.resolve("out")).resolve("result.json"), "kept");

        assertThat(refusal()).contains("already holds a result");
        assertThat(earlier).hasContent("kept");
    }

    @Test
    void readsAProfileAsWindowsSavesIt() throws IOException {
        Path profile = Files.writeString(
                folder.resolve("p.toml"),
                "\uFEFFMin_Runtime = \"2s\"\r\n\r\nsize = [8, \"1M\"]\r\n[env]\r\nUCX_TLS = \"sm,self\"\r\n");

        assertThat(Profile.read(profile.toString(), new RunCommand().settings()))
                .containsOnly(
                        entry("min-runtime", List.of("2s")),
                        entry("size", List.of("8", "1M")),
                        entry("env", List.of("UCX_TLS=sm,self")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"quick", "paper"})
    void theBuiltInProfilesAreValid(String name) {
        assertThat(Profile.read(name, new RunCommand().settings())).containsKey("forks");
    }

    @Test
    void aFolderThatAnotherRunHasIsRefusedAndFreeAfterwards() {
        try (ResultFolder taken = ResultFolder.create(folder.resolve("out"))) {
            assertThat(refusal()).contains("in use by a run that is still going on");
            assertThat(InProcess.linkgauge(folder, "matrix --resume", taken.path())
                            .exited(2)
                            .message())
                    .contains("in use");
        }
        assertThat(folder.resolve("out")).isEmptyDirectory();
    }

    @Test
    void helpShowsPercentSignsAsTheyAreTyped() {
        assertThat(InProcess.linkgauge(folder, "run --help").exited(0).out())
                .contains("as 2%.")
                .doesNotContain("%%");
    }

    @Test
    void aProfileCanSetTheTolerances() throws IOException {
        Path matrix = ResultFixtures.matrix(
                folder.resolve("m"), ResultFixtures.hosts(6), (src, dst) -> src == 2 && dst == 4 ? 1300 : 1000);
        Path profile = Files.writeString(folder.resolve("tight.toml"), "tolerance-latency = \"20%\"\n");

        assertThat(InProcess.linkgauge(folder, "matrix --from", matrix)
                        .exited(0)
                        .out()
                        .lines())
                .last()
                .asString()
                .startsWith("PASS");
        assertThat(InProcess.linkgauge(folder, "matrix --from", matrix, "--profile", profile)
                        .exited(1)
                        .out()
                        .lines())
                .last()
                .asString()
                .startsWith("FAIL: 1 finding");
    }
}
