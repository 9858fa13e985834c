package org.linkgauge.internal.transport.adapter;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.platform.host.Host;

/**
 * An MPI installation.
 *
 * @param launcher its mpirun, if it has one here
 */
public record Mpi(Abi abi, @Nullable Path launcher) {
    /** The key under which the value of {@code --mpi} travels with the transport options. */
    public static final String OPTION = "mpi";

    /** The two binary interfaces that MPI libraries have. */
    public enum Abi {
        OPENMPI,
        MPICH;

        String packages() {
            return this == OPENMPI ? "libopenmpi-dev openmpi-bin" : "libmpich-dev mpich";
        }

        /** The versioned names, since the plain one comes only with the headers. */
        List<String> libraries() {
            return this == OPENMPI ? List.of("libmpi.so.40") : List.of("libmpi.so.12", "libmpich.so.12");
        }
    }

    /** Checks what {@code --mpi} says, and returns it in a form that is valid in any working directory. */
    public static String parse(String value) {
        return value.contains("/")
                ? find(value).requireLauncher().resolve("../..").normalize().toString()
                : Names.choose("MPI (or give a prefix, as /opt/mpi)", value, List.of("openmpi", "mpich"));
    }

    /** Finds {@code openmpi}, {@code mpich}, the MPI under a prefix, or with null the one on PATH. */
    public static Mpi find(@Nullable String choice) {
        if (choice != null && choice.contains("/")) {
            Path launcher = Path.of(choice, "bin", "mpirun").toAbsolutePath();
            return identify(launcher)
                    .orElseThrow(() -> new UsageException("there is no mpirun of Open MPI or MPICH at " + launcher));
        }
        Stream<Mpi> installed = Stream.of("mpirun", "mpiexec", "mpirun.openmpi", "mpirun.mpich")
                .flatMap(name -> Host.which(name).flatMap(Mpi::identify).stream());
        if (choice == null) {
            return installed
                    .findFirst()
                    .orElseThrow(() -> new RunFailure("there is no mpirun on PATH; install " + Abi.OPENMPI.packages()
                            + ", or name an MPI with --mpi"));
        }
        Abi abi = Names.choose("MPI", choice, List.of(Abi.values()), Names::of);
        return installed.filter(mpi -> mpi.abi() == abi).findFirst().orElseGet(() -> new Mpi(abi, null));
    }

    public Path requireLauncher() {
        if (launcher == null) {
            throw new RunFailure("there is no mpirun of " + Names.of(abi) + " on PATH; install " + abi.packages()
                    + ", or give its prefix with --mpi");
        }
        return launcher;
    }

    /** The files to try for its library: first beside its launcher, then wherever the loader looks. */
    List<String> libraries() {
        Stream<Path> folders = Stream.ofNullable(launcher)
                .flatMap(file -> Stream.of("../../lib", "../../lib64", "../../lib/release")
                        .map(file::resolve));
        Stream<String> beside = folders.flatMap(
                        folder -> abi.libraries().stream().map(folder.normalize()::resolve))
                .filter(Files::exists)
                .map(Path::toString);
        return Stream.concat(beside, abi.libraries().stream()).toList();
    }

    /** MPICH and its kin (Intel MPI, MVAPICH) launch through Hydra. */
    private static Optional<Mpi> identify(Path launcher) {
        try {
            String program = launcher.toRealPath().getFileName().toString();
            boolean openMpi = program.equals("orterun")
                    || (!program.contains("hydra") && Files.exists(launcher.resolveSibling("ompi_info")));
            boolean hydra = program.contains("hydra") || Files.exists(launcher.resolveSibling("mpiexec.hydra"));
            return openMpi || hydra
                    ? Optional.of(new Mpi(openMpi ? Abi.OPENMPI : Abi.MPICH, launcher))
                    : Optional.empty();
        } catch (IOException absent) {
            return Optional.empty();
        }
    }
}
