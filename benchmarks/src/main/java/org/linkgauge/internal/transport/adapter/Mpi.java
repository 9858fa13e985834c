package org.linkgauge.internal.transport.adapter;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.platform.host.Host;

/**
 * An MPI installation.
 *
 * @param launcher its mpirun, if it has one here; of Cray MPICH, the mpiexec of PALS
 * @param crayPrefix where it is, if it is Cray MPICH
 */
public record Mpi(
        Abi abi, @Nullable Path launcher, @Nullable Path crayPrefix) {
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
        if (!value.contains("/")) {
            return Names.choose("MPI (or give a prefix, as /opt/mpi)", value, List.of("openmpi", "mpich"));
        }
        find(value);
        return Path.of(value).toAbsolutePath().normalize().toString();
    }

    /** Finds {@code openmpi}, {@code mpich}, the MPI under a prefix, or with null the one on PATH. */
    public static Mpi find(@Nullable String choice) {
        return find(choice, System.getenv("CRAY_MPICH_DIR"), Host::which);
    }

    /** A loaded module of Cray MPICH goes before the system's own MPIs, and after any other on PATH. */
    static Mpi find(@Nullable String choice, @Nullable String crayModule, Function<String, Optional<Path>> which) {
        if (choice != null && choice.contains("/")) {
            Path launcher = Path.of(choice, "bin", "mpirun").toAbsolutePath();
            return identify(launcher)
                    .or(() -> cray(choice, which))
                    .orElseThrow(() -> new UsageException("there is no mpirun of Open MPI or MPICH at " + launcher
                            + ", and no lib-abi-mpich of Cray MPICH under that prefix"));
        }
        Stream<Mpi> installed = Stream.concat(
                        Stream.of("mpirun", "mpiexec", "mpirun.openmpi", "mpirun.mpich")
                                .flatMap(name -> which.apply(name).flatMap(Mpi::identify).stream()),
                        Stream.ofNullable(crayModule).flatMap(prefix -> cray(prefix, which).stream()))
                .sorted(Comparator.comparing(mpi -> crayModule != null && mpi.isOfTheSystem()));
        if (choice == null) {
            return installed
                    .findFirst()
                    .orElseThrow(() -> new RunFailure("there is no mpirun on PATH; install " + Abi.OPENMPI.packages()
                            + ", or name an MPI with --mpi"));
        }
        Abi abi = Names.choose("MPI", choice, List.of(Abi.values()), Names::of);
        return installed.filter(mpi -> mpi.abi() == abi).findFirst().orElseGet(() -> new Mpi(abi, null, null));
    }

    public Path requireLauncher() {
        if (launcher == null) {
            throw new RunFailure(
                    isCray()
                            ? "Cray MPICH has no mpirun; add --launcher srun, or under PBS load the module cray-pals"
                            : "there is no mpirun of " + Names.of(abi) + " on PATH; install " + abi.packages()
                                    + ", or give its prefix with --mpi");
        }
        return launcher;
    }

    public boolean isCray() {
        return crayPrefix != null;
    }

    /** What srun's {@code --mpi} must say. Cray MPICH needs the plug-in that its site has made the default. */
    public Optional<String> slurmPlugin() {
        return isCray() ? Optional.empty() : Optional.of(abi == Abi.OPENMPI ? "pmix" : "pmi2");
    }

    /** The files to try for its library: first beside its launcher, then wherever the loader looks. */
    List<String> libraries() {
        if (crayPrefix != null) {
            return List.of(new CrayMpich(crayPrefix).library().toString());
        }
        Stream<Path> folders = Stream.ofNullable(launcher)
                .flatMap(file -> Stream.of("../../lib", "../../lib64", "../../lib/release")
                        .map(file::resolve));
        Stream<String> beside = folders.flatMap(
                        folder -> abi.libraries().stream().map(folder.normalize()::resolve))
                .filter(Files::exists)
                .map(Path::toString);
        return Stream.concat(beside, abi.libraries().stream()).toList();
    }

    private boolean isOfTheSystem() {
        return !isCray() && launcher != null && (launcher.startsWith("/usr/bin") || launcher.startsWith("/bin"));
    }

    private static Optional<Mpi> cray(String prefix, Function<String, Optional<Path>> which) {
        Optional<Path> pals =
                which.apply("mpiexec").filter(file -> file.toString().contains("/pals/"));
        return CrayMpich.at(prefix).map(cray -> new Mpi(Abi.MPICH, pals.orElse(null), cray.prefix()));
    }

    /** MPICH and its kin (Intel MPI, MVAPICH) launch through Hydra. */
    private static Optional<Mpi> identify(Path launcher) {
        try {
            String program = launcher.toRealPath().getFileName().toString();
            boolean openMpi = program.equals("orterun")
                    || (!program.contains("hydra") && Files.exists(launcher.resolveSibling("ompi_info")));
            boolean hydra = program.contains("hydra") || Files.exists(launcher.resolveSibling("mpiexec.hydra"));
            return openMpi || hydra
                    ? Optional.of(new Mpi(openMpi ? Abi.OPENMPI : Abi.MPICH, launcher, null))
                    : Optional.empty();
        } catch (IOException absent) {
            return Optional.empty();
        }
    }
}
