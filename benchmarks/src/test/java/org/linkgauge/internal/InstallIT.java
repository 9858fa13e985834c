package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** The archive, unpacked read-only under a name with a space, and used by another user who has only a JRE. */
class InstallIT {
    private static final String NAME = "linkgauge-" + Installation.version();

    private static Path home;
    private static Path jre;

    @TempDir
    Path folder;

    @BeforeAll
    static void unpack(@TempDir Path place) throws IOException {
        Needs.root();
        Needs.program("setpriv", "util-linux");
        Path parent = Files.createDirectory(place.resolve("site tools"));
        home = parent.resolve(NAME);
        jre = place.resolve("jre");
        Program.run(
                        place,
                        List.of("sh", "-c", "umask 077; exec \"$@\"", "sh"),
                        "tar -xzf",
                        Program.TARGET.resolve(NAME + ".tar.gz"),
                        "-C",
                        parent)
                .exited(0);
        Program.run(
                        place,
                        Path.of(System.getProperty("java.home"), "bin/jlink"),
                        "--no-header-files --add-modules java.se,jdk.unsupported --output",
                        jre)
                .exited(0);
        Program.run(place, "chmod 755", place, parent).exited(0);
    }

    @BeforeEach
    void openFolder() {
        Program.run(folder, "chmod 777", folder).exited(0);
    }

    private Program.Ran asUser(List<String> variables, Object... arguments) {
        return Program.run(
                folder,
                "setpriv --reuid=65534 --regid=65534 --clear-groups env",
                List.of("JAVA_HOME=" + jre, "HOME=" + folder),
                variables,
                home.resolve("bin/linkgauge"),
                Program.words(arguments));
    }

    private Program.Ran asUser(Object... arguments) {
        return asUser(List.of(), arguments);
    }

    @Test
    void aSitesCollectorAndLimitDoNotStopItAndAJvmThatCannotStartIsNoFinding() {
        String site = "JAVA_TOOL_OPTIONS=-XX:+UseG1GC _JAVA_OPTIONS=-XX:+UseZGC prlimit --as=" + (3L << 30);
        asUser(Program.words(site), "run --size 8 --out out", Program.BRIEF).exited(0);

        assertThat(asUser(List.of("_JAVA_OPTIONS=-XX:+NoSuchFlag"), "--version")
                        .exited(3)
                        .err())
                .contains("Java cannot start", "_JAVA_OPTIONS", "NoSuchFlag");
        assertThat(asUser(List.of("prlimit", "--data=" + (20 << 20)), "--version")
                        .exited(3)
                        .err())
                .contains("Java cannot start", "ulimit");
    }

    @Test
    void runsAMatrixAndComparesOutsideTheCheckout() {
        assertThat(asUser("run --size 8 --out out", Program.BRIEF)
                        .exited(0)
                        .result()
                        .points()
                        .get(0)
                        .status())
                .isEqualTo(Point.Status.OK);
        asUser("matrix --ranks 2 --size 8 --min-runtime 5ms --out pairs", Program.ANY_SPEED)
                .exited(0);
        assertThat(folder.resolve("pairs/report.html")).isNotEmptyFile();
        assertThat(asUser("compare out out").exited(0).out()).contains("8 B", "1.000");
    }

    @Test
    void namesItsCommit() {
        Needs.that(Files.exists(Program.ROOT.resolve(".git")), "a git checkout");
        Matcher commit = Pattern.compile("^linkgauge \\S+ \\(commit (\\p{XDigit}{12,})(-dirty)?\\)")
                .matcher(asUser("--version").exited(0).out());
        assertThat(commit.find()).isTrue();
        assertThat(Program.run(folder, "git -C", Program.ROOT, "cat-file -t", commit.group(1))
                        .out())
                .isEqualTo("commit");
    }

    @Test
    void aUserBuildsAdaptersOfTheirOwnAndTheRanksLoadThem() throws IOException {
        Needs.adapter("ucp");
        assertThat(asUser("build-adapters").exited(2).message()).contains("cannot write", "--out");
        Path own = folder.resolve("my adapters");
        assertThat(asUser("build-adapters --prefix /usr --out", own).exited(0).out())
                .contains(Installation.ADAPTERS);
        List<String> variables = List.of(Installation.ADAPTERS + "=" + own);
        asUser(variables, "run --transport ucp --env UCX_TLS=sm --size 8 --out out", Program.BRIEF)
                .exited(0);

        Files.writeString(own.resolve("liblinkgauge-ucp.so"), "damaged");
        assertThat(asUser(variables, "run --transport ucp --out second")
                        .exited(3)
                        .message())
                .contains("my adapters");
        Files.writeString(own.resolve(Installation.BUILT_BY), "0.0.1");
        assertThat(asUser(variables, "run --transport ucp --out older")
                        .exited(2)
                        .message())
                .contains("0.0.1", "build-adapters");
        assertThat(asUser(List.of(Installation.ADAPTERS + "=absent"), "run --transport ucp --out third")
                        .exited(2)
                        .message())
                .contains("absent", "no folder");
    }

    @Test
    void anAdapterThatDoesNotCompileCostsOnlyItself() throws IOException {
        Needs.adapter("ofi");
        Files.createFile(
                Files.createDirectories(folder.resolve("old/include/ucp/api")).resolve("ucp.h"));
        assertThat(asUser(List.of("CFLAGS=-O0"), "build-adapters --prefix old --out own")
                        .exited(3)
                        .err())
                .contains("The ucp library did not compile");
        assertThat(folder.resolve("own/liblinkgauge-ofi.so")).exists();
    }

    @Test
    void namesAJavaThatIsTooOld() throws IOException {
        Files.createDirectories(folder.resolve("jdk/bin"));
        Files.copy(Path.of("/bin/true"), folder.resolve("jdk/bin/java"), StandardCopyOption.COPY_ATTRIBUTES);
        Files.writeString(folder.resolve("jdk/release"), "JAVA_VERSION=\"11.0.22\"\n");
        assertThat(asUser(List.of("JAVA_HOME=jdk"), "doctor").exited(3).message())
                .contains("older than Java 17");
    }

    @Test
    void theManPageAndTheCompletionKnowEveryCommandOfTheHelp() {
        Needs.program("groff", "groff-base");
        List<String> commands = asUser("--help")
                .out()
                .lines()
                .dropWhile(line -> !line.equals("Commands:"))
                .filter(line -> line.matches("  \\w.*"))
                .map(line -> line.strip().split(" ", 2)[0])
                .toList();
        Program.Ran page = Program.run(
                        folder, "groff -man -ww -Tascii -P-cbou", home.resolve("share/man/man1/linkgauge.1"))
                .exited(0);
        assertThat(page.err()).isEmpty();
        assertThat(commands)
                .contains("run", "build-adapters")
                .allSatisfy(name -> assertThat(page.out()).contains("linkgauge " + name));
        assertThat(page.out()).contains("--threshold PERCENT", "Default: 5%.");
        assertThat(complete("")).containsAll(commands);
        assertThat(complete("run", "--tr")).contains("--transport");
        assertThat(complete("run", "--transport", "u")).containsExactly("ucp");
    }

    private List<String> complete(String... words) {
        String script =
                "source \"$0\"; COMP_WORDS=(linkgauge \"$@\"); COMP_CWORD=$#; COMP_LINE=\"${COMP_WORDS[*]}\"; _complete_linkgauge; printf '%s\\n' \"${COMPREPLY[@]}\"";
        return Program.run(
                        folder,
                        List.of("bash", "-c", script),
                        home.resolve("share/bash-completion/completions/linkgauge"),
                        List.of(words))
                .out()
                .lines()
                .map(String::strip)
                .toList();
    }

    @Test
    void everyLibraryInTheJarIsInTheNotices() throws IOException {
        String notices = Files.readString(home.resolve("THIRD-PARTY.txt"));
        try (ZipFile jar = new ZipFile(home.resolve("lib/benchmarks.jar").toFile())) {
            assertThat(jar.stream()
                            .map(ZipEntry::getName)
                            .filter(name -> name.endsWith("/pom.properties") && !name.contains("org.linkgauge")))
                    .isNotEmpty()
                    .allSatisfy(name -> assertThat(notices)
                            .contains(":" + Path.of(name).getParent().getFileName() + ":"));
        }
        assertThat(notices).doesNotContain("junit");
        assertThat(home.resolve("third-party")).isDirectoryRecursivelyContaining("glob:**/jmh-core-*/LICENSE");
        for (String file : List.of("jcuda/JCudaVersion.java", "joptsimple/ValueConverter.java")) {
            assertThat(home.resolve("third-party/" + file)).content().contains("Permission is hereby granted");
        }
        assertThat(home.resolve("profiles/quick.toml")).exists();
    }
}
