package org.linkgauge.internal.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Shell;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.registry.Sources;
import org.linkgauge.internal.job.launch.DirectStart;
import org.linkgauge.internal.job.rank.Membership;
import org.linkgauge.internal.measure.matrix.Launch;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.transport.adapter.MpiTransport;

/** Reads a stored matrix, and works out the options that measure the rest of it. */
final class Resumption {
    /** The record joins their values with commas, which the values themselves may hold. */
    private static final List<Setting<List<String>>> UNRECORDED =
            List.of(LaunchSettings.JVM_ARG, LaunchSettings.LAUNCHER_ARG);

    private Resumption() {}

    /** The folder of a result that is named by its folder or by its record. */
    static Path folderOf(Path path) {
        if (!Files.exists(path)) {
            throw new UsageException("cannot read " + path + ": no such file or folder");
        }
        return Files.isDirectory(path) ? path : path.resolveSibling("");
    }

    /** A matrix that was stopped before its ranks had started has no index yet. */
    static Source read(Path path) {
        Source source = one(path);
        if (!source.ours() || !source.result().command().equals("matrix")) {
            throw new UsageException(
                    path + " holds no matrix that can be resumed; name a folder that 'linkgauge matrix' made");
        }
        return source;
    }

    /** Reads a matrix's folder, its record, or a SION file. */
    static Source matrixAt(Path path) {
        Source source = one(path);
        if (source.matrix().isEmpty()) {
            throw new UsageException(path + " holds no matrix; name the folder of one, or a SION file");
        }
        return source;
    }

    private static Source one(Path path) {
        return Sources.read(List.of((Files.isDirectory(path) ? path.resolve("result.json") : path).toString()))
                .get(0);
    }

    /** Says how to resume a run, the first time that it is called. Any thread may call it. */
    static Runnable hint(Invocation invocation, Path folder, Launch launch) {
        AtomicBoolean said = new AtomicBoolean();
        String words = "To measure the rest: " + command(invocation, folder, launch);
        return () -> {
            if (!said.getAndSet(true)) {
                invocation.progressBar(1).note(words);
            }
        };
    }

    private static String command(Invocation invocation, Path folder, Launch launch) {
        List<String> words = new ArrayList<>();
        if (launch.first().launcher() instanceof DirectStart start) {
            boolean slurm = System.getenv("SLURM_STEP_ID") != null
                    && start.membership().starter() != Membership.Starter.OPEN_MPI;
            String other = System.getenv("PALS_RANKID") != null ? "mpiexec" : "mpirun";
            words.addAll(List.of(slurm ? "srun" : other, "-n", Integer.toString(start.ranks())));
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

    /** Adds the stored values of those of some settings that are not given. */
    static Invocation withStored(Invocation given, Result result, Stream<? extends Setting<?>> settings) {
        Invocation whole = given;
        for (Setting<?> setting : settings.filter(it -> !given.has(it)).toList()) {
            String stored = result.plan().get(setting.name());
            whole = stored == null ? whole : whole.with(setting, stored);
        }
        return whole;
    }

    /** Adds the stored options to those given. Under mpirun or srun, those that start ranks have no use. */
    static Invocation complete(Result result, Path folder, Invocation given, boolean direct) {
        Matrix matrix = result.matrix();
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
        dropped.addAll(List.of(LaunchSettings.ENV, LaunchSettings.RENDEZVOUS, Conclusion.FORMAT, Profile.OPTION));
        if (matrix != null) {
            dropped.addAll(List.of(
                    MatrixSettings.TOPOLOGY,
                    LaunchSettings.HOSTFILE,
                    LaunchSettings.HOSTS,
                    LaunchSettings.RANKS,
                    LaunchSettings.RANKS_PER_HOST));
        }
        if (direct) {
            dropped.addAll(LaunchSettings.STARTING);
        }
        Invocation whole = withStored(
                given, result, new MatrixCommand().settings().stream().filter(setting -> !dropped.contains(setting)));
        whole.find(LaunchSettings.CLASS_PATH);
        if (result.format() == 1 && "mpi".equals(result.plan().get("transport"))) {
            whole = whole.with(TransportSettings.of(MpiTransport.THREAD_LEVEL), "funneled");
        }
        if (matrix == null) {
            return whole;
        }
        Set<String> hosts =
                matrix.ranks().stream().map(Endpoint::host).collect(Collectors.toCollection(LinkedHashSet::new));
        boolean named = given.has(LaunchSettings.HOSTS) || given.has(LaunchSettings.HOSTFILE);
        return direct || named || hosts.equals(Set.of(Host.name()))
                ? whole
                : whole.with(LaunchSettings.HOSTS, String.join(",", hosts));
    }
}
