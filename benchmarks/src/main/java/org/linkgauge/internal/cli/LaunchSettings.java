package org.linkgauge.internal.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.linkgauge.internal.common.Counts;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.launch.DirectStart;
import org.linkgauge.internal.job.launch.Hosts;
import org.linkgauge.internal.job.launch.LaunchSpec;
import org.linkgauge.internal.job.launch.RankProgram;
import org.linkgauge.internal.job.rank.HostCommands;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.adapter.Mpi;
import org.linkgauge.internal.transport.plugin.PluginTransport;
import org.linkgauge.internal.transport.registry.Transports;

/** The options that say where and how a job's ranks start, and which transport they open. */
final class LaunchSettings {
    static final int MAX_RANKS = 1 << 16;
    private static final int LAST_CPU = 8191;
    private static final long LEAST_RANK_BYTES = 32L << 20;

    static final Setting<List<Transport>> TRANSPORT = Setting.list(
                    "transport",
                    "LIST",
                    "One or more of "
                            + String.join(
                                    ", ",
                                    Transports.ALL.stream().map(Transport::name).toList())
                            + ", or of those on --class-path.",
                    Setting.each(Transports::named))
            .orElse("tcp");
    /** Parsing it makes its transports known, so it is parsed first. */
    static final Setting<String> CLASS_PATH = Setting.of(
            PluginTransport.CLASS_PATH,
            "JARS",
            "Jars or folders with your own transports, separated by colons.",
            Transports::load);

    static final Setting<LaunchSpec.Kind> LAUNCHER = Setting.of(
            "launcher",
            "NAME",
            "local, ssh, mpirun or srun. Default: local, or ssh if hosts are named.",
            name -> Names.choose("launcher", name, List.of(LaunchSpec.Kind.values()), Names::of));
    static final Setting<Integer> RANKS = Setting.count("ranks", "How many ranks to start.", 2, MAX_RANKS);
    static final Setting<List<String>> HOSTS = Setting.list(
            "hosts",
            "LIST",
            "Hosts, as a,b or n[01-16]. Ranks fill them in order. Default with a --launcher: the Slurm or PBS allocation.",
            Hosts::parse);
    static final Setting<Path> HOSTFILE =
            Setting.of("hostfile", "FILE", "A file with one host on each line.", Path::of);
    static final Setting<Integer> RANKS_PER_HOST =
            Setting.count("ranks-per-host", "Ranks on each host. Default: as few as will do.", 1, MAX_RANKS);
    static final Setting<String> MPI = Setting.of(
            Mpi.OPTION, "NAME|DIR", "openmpi, mpich, or an MPI's prefix. Default: the one on PATH.", Mpi::parse);
    static final Setting<Path> JDK =
            Setting.of("jdk", "DIR", "The Java runtime of the ranks. Default: this one.", LaunchSettings::jdk);
    static final Setting<List<Map.Entry<String, String>>> ENV =
            Setting.repeated("env", "K=V", "Set a variable for the ranks.", LaunchSettings::variable);
    static final Setting<List<String>> JVM_ARG =
            Setting.repeated("jvm-arg", "ARG", "Pass an argument to the ranks' JVMs.", text -> text);
    static final Setting<List<String>> LAUNCHER_ARG =
            Setting.repeated("launcher-arg", "ARG", "Pass an argument to mpirun or srun.", text -> text);
    static final Setting<List<String>> SSH = Setting.of(
                    "ssh", "COMMAND", "The ssh command, with any arguments.", LaunchSettings::ssh)
            .orElse("ssh");
    static final Setting<List<Integer>> CPU = Setting.list(
            HostCommands.CPU,
            "LIST",
            "CPU to pin a rank to: one, or a list such as 2,18 or 4-7, taken by local rank. Default: near its adapter or GPU.",
            LaunchSettings::cpus);
    static final Setting<Integer> CONTROL_PORT =
            Setting.count("control-port", "Port of the control channel. Default: any free one.", 1, 65_535);
    static final Setting<Path> RENDEZVOUS = Setting.of(
                    "rendezvous", "DIR", "Under mpirun or srun: a folder that all ranks share.", Path::of)
            .orElse(".");
    static final Setting<Duration> TIMEOUT = Setting.of(
                    "timeout", "TIME", "The longest time without progress.", LaunchSettings::timeout)
            .orElse("30s");

    /** What only a launcher of ours can apply. */
    static final List<Setting<?>> STARTING =
            List.of(LAUNCHER, HOSTS, HOSTFILE, RANKS_PER_HOST, JDK, ENV, JVM_ARG, LAUNCHER_ARG, SSH);

    private final Invocation invocation;
    private final Optional<DirectStart> direct;

    LaunchSettings(Invocation invocation) {
        this.invocation = invocation;
        direct = DirectStart.detect(System.getenv(), invocation.get(RENDEZVOUS));
    }

    /** All of these options but {@link #TRANSPORT}. */
    static List<Setting<?>> settings() {
        List<Setting<?>> all = new ArrayList<>(STARTING);
        all.addAll(List.of(RANKS, CPU, CLASS_PATH, MPI, CONTROL_PORT, RENDEZVOUS, TIMEOUT));
        all.addAll(TransportSettings.settings());
        all.addAll(GpuSettings.ALL);
        return all;
    }

    /** Present if mpirun or srun started this process as one rank of a job. */
    Optional<DirectStart> direct() {
        return direct;
    }

    /** If this process is a rank other than 0 of a direct start, serves as that rank to the end and returns true. */
    boolean followedRankZero() {
        Optional<DirectStart> follower =
                direct.filter(start -> start.membership().rank() > 0);
        follower.ifPresent(start -> start.follow(invocation.get(TIMEOUT)));
        return follower.isPresent();
    }

    /** The job of each transport. {@code usualRanks} says how many ranks a list of hosts gets without {@code --ranks}. */
    List<JobSpec> jobs(List<Transport> transports, Function<List<String>, Integer> usualRanks) {
        Map<String, String> options = TransportSettings.options(invocation, transports);
        invocation.find(MPI).or(() -> direct.map(DirectStart::mpi)).ifPresent(mpi -> options.put(Mpi.OPTION, mpi));
        invocation.find(CLASS_PATH).ifPresent(jars -> options.put(PluginTransport.CLASS_PATH, jars));
        invocation
                .find(CPU)
                .ifPresent(cpus -> options.put(
                        CPU.name(), cpus.stream().map(String::valueOf).collect(Collectors.joining(","))));
        Duration timeout = invocation.get(TIMEOUT);
        int port = invocation.find(CONTROL_PORT).orElse(0);
        if (direct.isPresent()) {
            checkDirectStart(direct.get(), transports);
            return List.of(new JobSpec(transports.get(0), direct.get(), options, Set.of(), port, timeout));
        }
        LaunchSpec spec = launchSpec(usualRanks);
        Set<String> variables = spec.program().environment().keySet();
        return transports.stream()
                .map(transport -> new JobSpec(transport, spec.launcher(transport), options, variables, port, timeout))
                .toList();
    }

    /** Refuses something that takes more than the one job that a direct start is. */
    static UsageException needsLauncher(String what) {
        return new UsageException(
                "started directly under mpirun or srun, Linkgauge is one ready-made job, so it cannot apply " + what
                        + "; start it once, by itself, with --launcher srun or --launcher mpirun");
    }

    private void checkDirectStart(DirectStart start, List<Transport> transports) {
        if (start.ranks() < 2) {
            throw new UsageException("a link needs at least 2 ranks, and this job has 1; start it with -n 2");
        }
        if (transports.size() > 1) {
            throw needsLauncher("several transports");
        }
        if (transports.get(0).foreignCode().isPresent() && RankProgram.jitIsDelayedHere()) {
            throw new UsageException(
                    "this JVM's options would leave your transport unoptimized; under your own srun or mpirun, give --class-path on the command line");
        }
        if (invocation.find(RANKS).orElse(start.ranks()) != start.ranks()) {
            throw needsLauncher("--ranks");
        }
        STARTING.stream().filter(invocation::has).findFirst().ifPresent(setting -> {
            throw needsLauncher("--" + setting.name());
        });
    }

    /** The hosts that the ranks go on; none if they stay on this one. */
    List<String> hosts() {
        List<String> named = namedHosts();
        return named.isEmpty()
                        && invocation
                                .find(LAUNCHER)
                                .filter(kind -> kind != LaunchSpec.Kind.LOCAL)
                                .isPresent()
                ? Hosts.allocated(System.getenv())
                : named;
    }

    private List<String> namedHosts() {
        if (invocation.has(HOSTS) && invocation.has(HOSTFILE)) {
            throw new UsageException("give --hosts or --hostfile, not both");
        }
        return invocation.find(HOSTFILE).map(Hosts::read).orElse(invocation.all(HOSTS));
    }

    LaunchSpec launchSpec(Function<List<String>, Integer> usualRanks) {
        List<String> hosts = namedHosts();
        LaunchSpec.Kind kind =
                invocation.find(LAUNCHER).orElse(hosts.isEmpty() ? LaunchSpec.Kind.LOCAL : LaunchSpec.Kind.SSH);
        List<String> allocated = Hosts.allocated(System.getenv());
        if (hosts.isEmpty() && kind != LaunchSpec.Kind.LOCAL) {
            hosts = allocated;
        } else if (hosts.isEmpty() && allocated.size() > 1 && !invocation.has(LAUNCHER)) {
            invocation
                    .err()
                    .println("Note: all ranks run on this host. For the allocation's " + allocated.size()
                            + " nodes, add --launcher "
                            + (System.getenv("SLURM_JOB_NODELIST") != null ? "srun." : "ssh or mpirun."));
        }
        if (kind == LaunchSpec.Kind.SSH && hosts.isEmpty()) {
            throw new UsageException("--launcher ssh needs --hosts, --hostfile or a Slurm or PBS allocation");
        }
        if (kind == LaunchSpec.Kind.LOCAL && !hosts.isEmpty()) {
            throw new UsageException(
                    "--launcher local runs on this host only; for other hosts use ssh, mpirun or srun");
        }
        Map<String, String> environment = new LinkedHashMap<>();
        invocation.all(ENV).forEach(variable -> environment.put(variable.getKey(), variable.getValue()));
        RankProgram program = new RankProgram(
                invocation.find(JDK).orElse(RankProgram.standard().jdk()), invocation.all(JVM_ARG), environment);
        int ranks = invocation.has(RANKS) ? invocation.get(RANKS) : usualRanks.apply(hosts);
        requireRoom(kind, ranks);
        Integer perHost = invocation.find(RANKS_PER_HOST).orElse(null);
        return new LaunchSpec(
                kind,
                ranks,
                Hosts.place(hosts, ranks, perHost),
                perHost,
                invocation.find(MPI).orElse(null),
                invocation.get(SSH),
                invocation.all(LAUNCHER_ARG),
                program);
    }

    private static void requireRoom(LaunchSpec.Kind kind, int ranks) {
        if (ranks > MAX_RANKS) {
            throw new UsageException(
                    "a job has at most " + MAX_RANKS + " ranks; name fewer hosts, or lower --ranks-per-host");
        }
        long fit = kind == LaunchSpec.Kind.LOCAL ? Host.availableBytes() / LEAST_RANK_BYTES : MAX_RANKS;
        if (ranks > Math.max(2, fit)) {
            throw new UsageException(
                    ranks + " ranks do not fit on this host: each takes at least " + Sizes.format(LEAST_RANK_BYTES)
                            + ", so its free memory holds " + fit + "; name more hosts with --hosts");
        }
    }

    /** mpirun splits it at spaces, whatever the quotes. */
    private static List<String> ssh(String text) {
        if (text.matches("(?s).*[\"'\\\\].*")) {
            throw new UsageException(
                    "it is split at spaces, and takes no quotes; put such options in a file for ssh -F");
        }
        return List.of(text.strip().split("\\s+"));
    }

    private static List<Integer> cpus(String text) {
        List<Integer> cpus = new ArrayList<>();
        for (String range : text.split(",", -1)) {
            if (!range.strip().matches("\\d+(-\\d+)?")) {
                throw new UsageException(
                        "'" + range + "' is not a CPU's number or a range of them; write a list as 2,18 or 4-7");
            }
            String[] ends = range.split("-", 2);
            int first = Counts.parse(ends[0], 0, LAST_CPU);
            IntStream.rangeClosed(first, Counts.parse(ends[ends.length - 1], first, LAST_CPU))
                    .forEach(cpus::add);
        }
        return cpus;
    }

    private static Path jdk(String folder) {
        Path home = Path.of(folder).toAbsolutePath();
        if (!Files.isExecutable(home.resolve("bin/java"))) {
            throw new UsageException("there is no bin/java in " + home);
        }
        return home;
    }

    private static Map.Entry<String, String> variable(String text) {
        if (!text.matches("(?s)[A-Za-z_]\\w*=.*")) {
            throw new UsageException("'" + text + "' is not of the form NAME=VALUE");
        }
        String[] parts = text.split("=", 2);
        return Map.entry(parts[0], parts[1]);
    }

    private static Duration timeout(String text) {
        Duration timeout = Durations.parse(text);
        if (timeout.compareTo(Duration.ofSeconds(1)) < 0 || timeout.compareTo(Duration.ofHours(24)) > 0) {
            throw new UsageException("'" + text + "' is not between 1s and 24h");
        }
        return timeout;
    }
}
