package org.linkgauge.internal.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.platform.host.Host;

/** {@code linkgauge build-adapters}. */
final class BuildAdaptersCommand implements Subcommand {
    private static final Setting<List<Path>> PREFIX = Setting.repeated(
            "prefix",
            "DIR",
            "Where a library such as UCX, libfabric or Portals is installed, with include and lib below it.",
            BuildAdaptersCommand::prefix);
    private static final Setting<Map.Entry<String, String>> MPI = Setting.of(
            "mpi", "DIR", "The prefix of an MPI. Default: those whose mpicc is on PATH.", BuildAdaptersCommand::mpi);
    private static final Setting<Path> OUT = Setting.of(
            "out",
            "DIR",
            "Put the adapters here, for " + Installation.ADAPTERS + " to name. Default: where that names, or else in"
                    + " the installation.",
            Path::of);

    @Override
    public String name() {
        return "build-adapters";
    }

    @Override
    public String summary() {
        return "Compile the native adapters against this site's own libraries.";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(PREFIX, MPI, OUT);
    }

    @Override
    public int run(Invocation invocation) {
        Path script = Installation.adapterSources()
                .orElseThrow(() -> new UsageException("the adapters' sources are not beside the jar in "
                        + Installation.folder() + "; unpack the whole archive"))
                .resolve("build");
        String compiler = System.getenv().getOrDefault("CC", "cc").strip().split("\\s+", 2)[0];
        if (Host.which(compiler).isEmpty() && !Files.isExecutable(Path.of(compiler))) {
            throw new UsageException("there is no C compiler '" + compiler + "'; install gcc, or name one in CC");
        }
        Path inUse = Installation.ownAdapters().orElse(Installation.folder().resolve("native"));
        Path out = TextFiles.writableFolder(invocation.find(OUT).orElse(inUse).toAbsolutePath());

        ProcessBuilder build =
                new ProcessBuilder("bash", script.toString(), out.toString(), System.getProperty("java.home"));
        Map<String, String> environment = build.environment();
        // These lists of folders, unlike flags in CPPFLAGS, may hold spaces.
        prepend(environment, "C_INCLUDE_PATH", invocation.all(PREFIX), "include");
        prepend(environment, "LIBRARY_PATH", invocation.all(PREFIX), "lib64", "lib");
        prepend(environment, "LD_RUN_PATH", invocation.all(PREFIX), "lib64", "lib");
        invocation.find(MPI).ifPresent(variable -> environment.put(variable.getKey(), variable.getValue()));
        boolean whole = compile(build, invocation.err());
        TextFiles.writeAtomically(out.resolve(Installation.BUILT_BY), Installation.build() + "\n");

        invocation.out().println("The adapters are in " + out);
        if (!out.equals(inUse)) {
            invocation.out().println("To use them, set " + Installation.ADAPTERS + " to that folder.");
        }
        if (!whole) {
            throw new RunFailure("an adapter did not compile; the compiler's words are above");
        }
        return ExitStatus.FINE;
    }

    /** Returns whether all adapters whose headers are there did compile. */
    private static boolean compile(ProcessBuilder build, PrintWriter err) {
        try {
            Process process = build.redirectErrorStream(true).start();
            process.getOutputStream().close();
            process.inputReader(StandardCharsets.UTF_8).lines().forEach(err::println);
            return process.onExit().join().exitValue() == 0;
        } catch (IOException e) {
            throw new RunFailure("cannot start the build: " + RunFailure.explain(e), e);
        }
    }

    private static void prepend(Map<String, String> environment, String name, List<Path> prefixes, String... below) {
        prefixes.stream()
                .flatMap(prefix -> Stream.of(below).map(prefix::resolve))
                .filter(Files::isDirectory)
                .map(Path::toString)
                .reduce((first, second) -> first + ":" + second)
                .ifPresent(ours -> environment.merge(
                        name, ours, (theirs, unused) -> theirs.isEmpty() ? ours : ours + ":" + theirs));
    }

    private static Path prefix(String text) {
        Path prefix = Path.of(text).toAbsolutePath();
        if (!Files.isDirectory(prefix.resolve("include"))) {
            throw new UsageException("there is no folder include in " + prefix);
        }
        return prefix;
    }

    /** The variable by which the build finds it. */
    private static Map.Entry<String, String> mpi(String text) {
        Path prefix = Path.of(text).toAbsolutePath();
        Path wrapper = prefix.resolve("bin/mpicc");
        if (Files.isExecutable(wrapper)) {
            return Map.entry("MPICC", wrapper.toString());
        }
        if (!Files.isDirectory(prefix.resolve("lib-abi-mpich"))) {
            throw new UsageException("there is no " + wrapper);
        }
        return Map.entry("CRAY_MPICH_DIR", prefix.toString());
    }
}
