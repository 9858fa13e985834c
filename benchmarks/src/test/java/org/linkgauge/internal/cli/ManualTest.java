package org.linkgauge.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.linkgauge.internal.testing.Program;

/** The README and the manual against the program and against each other. */
class ManualTest {
    static Stream<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Program.ROOT.resolve("docs"))) {
            return Stream.concat(
                    Stream.of(Program.ROOT.resolve("README.md")),
                    docs.filter(file -> file.toString().endsWith(".md")))
                    .toList()
                    .stream();
        }
    }

    private static List<String> matches(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    /** Commands are only parsed here, so nothing starts. */
    @ParameterizedTest
    @MethodSource("pages")
    void itsCommandsHaveOnlyOptionsThatExist(Path page) throws IOException {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        for (String block : matches("(?s)```sh\n(.*?)```", Files.readString(page))) {
            for (String command : matches("\\blinkgauge ([^#>\n]+)", block.replace("\\\n", ""))) {
                assertThatCode(() ->
                                new Cli(Cli.COMMANDS, nowhere, nowhere).parser().parseArgs(command.split(" +", 0)))
                        .as(command)
                        .doesNotThrowAnyException();
            }
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void itsLinksLeadToAFileAndAHeading(Path page) throws IOException {
        for (String link : matches("]\\((?!https?:)([^)]+)\\)", Files.readString(page))) {
            String[] parts = link.split("#", 2);
            Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
            assertThat(target).exists();
            if (parts.length > 1) {
                assertThat(matches("(?m)^#+ (.+)", Files.readString(target)))
                        .as(link)
                        .map(heading -> heading.toLowerCase(Locale.ROOT)
                                .replaceAll("[^\\w -]", "")
                                .replace(' ', '-'))
                        .contains(parts[1]);
            }
        }
    }
}
