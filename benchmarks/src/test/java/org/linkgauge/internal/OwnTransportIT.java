package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.SocketsTransport;
import org.linkgauge.internal.testing.TestNetwork;

/** Users' transports, found on {@code --class-path}. */
@Isolated
class OwnTransportIT {
    @TempDir
    Path folder;

    private Program.Ran with(String transport, String arguments) throws IOException {
        return Program.linkgauge(
                folder,
                arguments,
                "--out out --transport",
                transport,
                "--class-path",
                SocketsTransport.classPath(folder));
    }

    @ParameterizedTest
    @CsvSource({"throwing,Throwing,out of credits", "hanging,Hanging,2s"})
    void oneThatFailsIsNamed(String transport, String type, String cause) throws IOException {
        Program.Ran ran =
                with(transport, "run --size 8,4K --timeout 2s " + Program.BRIEF).exited(3);

        assertThat(ran.message()).contains("the transport " + transport, "SocketsTransport$" + type, cause);
        assertThat(ran.result().points().get(0).figures()).isNotNull();
        Program.assertNothingLeft(folder);
    }

    @Test
    void verifyNamesOneThatDeliversWrongDataAndFromWhichSize() throws IOException {
        Result result = with("corrupting", "verify --max-size 2K").exited(1).result();

        assertThat(result.findings())
                .singleElement()
                .extracting(Finding::message)
                .asString()
                .contains("from 1000 to 2049 bytes", "SocketsTransport$Corrupting", "--class-path=");
    }

    @Test
    void doctorProbesThem() throws IOException {
        String out = Program.linkgauge(
                        folder, "doctor --transport sockets,throwing --class-path", SocketsTransport.classPath(folder))
                .exited(3)
                .out();

        assertThat(out).containsPattern("sockets +working").containsPattern("throwing +not working .*out of credits");
    }

    @Test
    void aClassPathWithoutATransportIsRefused() {
        assertThat(Program.linkgauge(folder, "run --class-path", folder)
                        .exited(2)
                        .message())
                .contains("holds no transport", "META-INF/services");
        assertThat(Program.linkgauge(folder, "run --class-path none.jar")
                        .exited(2)
                        .message())
                .contains("there is no", "none.jar");
    }

    @Test
    void theNettyExampleBuildsOutsideTheCheckoutAndRunsAcrossHosts(@TempDir Path keys) throws IOException {
        Program.run(folder, "cp -r", Program.ROOT.resolve("examples/netty-transport"), "example")
                .exited(0);
        Program.run(folder, "mvn -B -q -f example package", "-Dmaven.repo.local=" + repositoryWithThisBuild())
                .exited(0);
        Program.run(folder, "rm -r repository").exited(0);

        try (TestNetwork network = new TestNetwork(keys, 2)) {
            for (String command : List.of(
                    "run --pattern pingpong,unidirectional,bidirectional,alltoall --size 0,1M --window 2 --check "
                            + Program.BRIEF,
                    "matrix --size 8,64K --window 1 --warmup 0 --min-runtime 20ms --timeout 30s",
                    "verify --max-size 256")) {
                Path own = Files.createDirectory(folder.resolve(command.split(" ", 2)[0]));
                Program.Ran ran = Program.run(
                        own,
                        network.on("head"),
                        Program.command(
                                command,
                                network.sshOptions(own),
                                "--hosts h1,h2 --out out --transport netty --class-path ../example/target/netty-transport.jar"));

                // Two cold JVMs may well differ in speed, so a matrix is held to its coverage only.
                assertThat(ran.status())
                        .as(ran.out() + ran.err())
                        .isIn(command.startsWith("matrix") ? List.of(0, 1, 3) : List.of(0));
                assertThat(ran.result().failures()).isEmpty();
                assertThat(ran.result().findings())
                        .noneMatch(finding -> finding.kind().equals("corrupt-data"));
                assertThat(ran.out())
                        .contains("org.linkgauge.examples.netty.NettyTransport")
                        .doesNotContain("skipped");
                assertThat(ran.out().contains("all 2 directed pairs")).isEqualTo(command.startsWith("matrix"));
            }
        }
    }

    /** The user's Maven repository as {@code mvn install} would leave it, without changing what it has of Linkgauge. */
    private Path repositoryWithThisBuild() throws IOException {
        Path usual =
                Path.of(System.getProperty("localRepository", System.getProperty("user.home") + "/.m2/repository"));
        Path own = folder.resolve("repository");
        Files.createDirectories(own.resolve("org/linkgauge"));
        for (String level : List.of("", "org")) {
            try (Stream<Path> entries = Files.list(usual.resolve(level))) {
                for (Path entry : entries.toList()) {
                    Path link = own.resolve(usual.relativize(entry));
                    if (!Files.exists(link)) {
                        Files.createSymbolicLink(link, entry);
                    }
                }
            }
        }
        for (Map.Entry<String, String> file : Map.of(
                        "linkgauge-parent/V/linkgauge-parent-V.pom", "pom.xml",
                        "linkgauge/V/linkgauge-V.pom", "benchmarks/pom.xml",
                        "linkgauge/V/linkgauge-V.jar", "benchmarks/target/linkgauge-V.jar")
                .entrySet()) {
            Path copy = own.resolve("org/linkgauge/" + file.getKey().replace("V", Installation.version()));
            Files.createDirectories(copy.getParent());
            Files.copy(Program.ROOT.resolve(file.getValue().replace("V", Installation.version())), copy);
        }
        return own;
    }
}
