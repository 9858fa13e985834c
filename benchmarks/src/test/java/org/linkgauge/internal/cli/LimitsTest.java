package org.linkgauge.internal.cli;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.RandomAccessFile;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;
import org.linkgauge.internal.transport.registry.Transports;

/** Each limit of {@code docs/launching.md} is refused by name, before anything starts. */
@Timeout(60)
class LimitsTest {
    @TempDir
    Path folder;

    /** Goes as far as a matrix's plan of its first job, and so can start nothing even where a limit fails to hold. */
    private static void plan(List<String> options) {
        Map<String, List<String>> given = new HashMap<>();
        for (int at = 0; at < options.size(); at += 2) {
            given.put(options.get(at).substring(2), List.of(options.get(at + 1)));
        }
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        Invocation invocation = new Invocation(options, given, List.of(), nowhere, nowhere);
        new RunCommand().settings().forEach(invocation::find);
        MatrixSettings.launch(invocation, Transports.named("tcp"));
    }

    private static void assertRefused(String expected, Object... options) {
        assertThatThrownBy(() -> plan(Program.words(options)))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --ranks 65537                                      | from 2 to 65536
            --ranks 65536                                      | do not fit on this host
            --hosts n[1-70000]                                 | at most 65536 ranks
            --hosts n[1-65536] --ranks-per-host 65536          | at most 65536 ranks
            --hosts n[1-999999999]                             | at most 100000 hosts
            --hosts n[1,1,1,1][1,1,1,1][1,1,1,1][1-999][1-9]   | at most 100000 hosts
            --hosts n[10000-30000] --launcher srun             | under your own srun
            --size 1025G                                       | largest size
            --forks 10001                                      | from 1 to 10000
            --window 65537                                     | from 1 to 65536
            --timeout 25h                                      | between 1s and 24h
            """)
    void refusesWhatIsBeyondALimit(String options, String expected) {
        assertRefused(expected, options);
    }

    @Test
    void refusesALongSweepAndALongHostFile() throws IOException {
        String sizes = IntStream.rangeClosed(1000, 1000 + Sizes.MAX_SWEEP)
                .mapToObj(Integer::toString)
                .collect(Collectors.joining(","));
        assertRefused("at most 4096", "--size", sizes);
        assertRefused(
                "line 2: a list has at most",
                "--hostfile",
                Files.writeString(folder.resolve("hosts"), "a[1-60000]\nb[1-60000]\n"));
    }

    @Test
    void refusesAHugeFileAndADeepOne() throws IOException {
        Path huge = folder.resolve("huge.json");
        try (RandomAccessFile sparse = new RandomAccessFile(huge.toFile(), "rw")) {
            sparse.setLength(1L << 30);
        }
        assertThatThrownBy(() -> ResultFixtures.read(huge)).hasMessageContainingAll("huge.json", "larger than 256 MiB");
        assertRefused("larger than", "--hostfile", huge);
        Path deep = Files.writeString(folder.resolve("deep.json"), "{\"a\":".repeat(100_000));
        assertThatThrownBy(() -> ResultFixtures.read(deep)).hasMessageContainingAll("deep.json", "not valid JSON");
    }
}
