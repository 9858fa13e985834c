package org.linkgauge.internal.cli;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.Shell;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Sources;
import org.linkgauge.internal.job.launch.DirectStart;
import org.linkgauge.internal.job.rank.Membership;
import org.linkgauge.internal.measure.matrix.Launch;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;

/** A stored matrix, and the options that measure the rest of it. */
record Resumption(Path folder, Result result, Matrix matrix) {
    /** The record joins their values with commas, which the values themselves may hold. */
    private static final List<Setting<List<String>>> UNRECORDED =
            List.of(LaunchSettings.JVM_ARG, LaunchSettings.LAUNCHER_ARG);

    static Resumption read(Path path) {
        Source source = matrixAt(path);
        Path folder = Files.isDirectory(path) ? path : path.resolveSibling("");
        return new Resumption(
                folder, requireNonNull(source.result()), source.matrix().orElseThrow());
    }

    /** Reads a matrix's folder, its record, or a SION file. */
    static Source matrixAt(Path path) {
        Path file = Files.isDirectory(path) ? path.resolve("result.json") : path;
        List<Source> sources = Sources.read(List.of(file.toString()));
        if (sources.size() != 1 || sources.get(0).matrix().isEmpty()) {
            throw new UsageException(path + " holds no matrix; name the folder of one, or a SION file");
        }
        return sources.get(0);
    }

    /** The command line that resumes a run. */
    static String command(Invocation invocation, Path folder, Launch launch) {
        List<String> words = new ArrayList<>();
        if (launch.first().launcher() instanceof DirectStart start) {
            boolean slurm = System.getenv("SLURM_STEP_ID") != null
                    && start.membership().starter() != Membership.Starter.OPEN_MPI;
            words.addAll(List.of(slurm ? "srun" : "mpirun", "-n", Integer.toString(start.ranks())));
        }
        words.addAll(List.of("linkgauge", "matrix", "--resume", folder.toString()));
        invocation
                .all(LaunchSettings.ENV)
                .forEach(variable -> words.add("--env=" + variable.getKey() + "=" + variable.getValue()));
        UNRECORDED.forEach(
                setting -> invocation.all(setting).forEach(value -> words.add("--" + setting.name() + "=" + value)));
        if (invocation.has(LaunchSettings.RENDEZVOUS)) {
            words.add("--rendezvous=" + invocation.get(LaunchSettings.RENDEZVOUS));
        }
        return words.stream().map(Shell::quote).collect(Collectors.joining(" "));
    }

    /** Adds the stored options to those given. Under mpirun or srun, those that start ranks have no use. */
    Invocation complete(Invocation given, boolean direct) {
        if (result.state() == Result.State.COMPLETE || !result.command().equals("matrix")) {
            throw new UsageException(folder + " holds no unfinished matrix; to diagnose it again, use --from");
        }
        if (given.find(SweepSettings.OUT)
                .filter(out -> !out.toAbsolutePath()
                        .normalize()
                        .equals(folder.toAbsolutePath().normalize()))
                .isPresent()) {
            throw new UsageException("--resume goes on in the same folder; leave out --out");
        }
        Map<String, String> typed = given.inForce(MatrixSettings.MEASURING);
        for (Setting<?> setting : MatrixSettings.MEASURING) {
            String stored = result.plan().get(setting.name());
            if (given.has(setting)
                    && (stored == null
                            || !given.get(setting)
                                    .equals(given.with(setting, stored).get(setting)))) {
                throw new UsageException("the matrix was begun with "
                        + (stored == null ? "no --" + setting.name() : "--" + setting.name() + " " + stored)
                        + ", and cannot go on with " + typed.get(setting.name()) + "; leave the option out");
            }
        }
        Set<Setting<?>> dropped = new HashSet<>(UNRECORDED);
        dropped.addAll(List.of(
                LaunchSettings.ENV,
                LaunchSettings.RENDEZVOUS,
                LaunchSettings.HOSTFILE,
                MatrixSettings.TOPOLOGY,
                Profile.OPTION));
        dropped.add(LaunchSettings.HOSTS);
        dropped.addAll(List.of(LaunchSettings.RANKS, LaunchSettings.RANKS_PER_HOST));
        if (direct) {
            dropped.addAll(LaunchSettings.STARTING);
        }
        Invocation whole = given;
        for (Setting<?> setting : new MatrixCommand().settings()) {
            String stored = result.plan().get(setting.name());
            if (stored != null && !given.has(setting) && !dropped.contains(setting)) {
                whole = whole.with(setting, stored);
            }
        }
        Set<String> hosts =
                matrix.ranks().stream().map(Endpoint::host).collect(Collectors.toCollection(LinkedHashSet::new));
        boolean named = given.has(LaunchSettings.HOSTS) || given.has(LaunchSettings.HOSTFILE);
        return direct || named || hosts.equals(Set.of(Host.name()))
                ? whole
                : whole.with(LaunchSettings.HOSTS, String.join(",", hosts));
    }
}
