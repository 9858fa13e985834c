package org.linkgauge.internal.cli;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Counts;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.job.ForkJob;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.launch.BesideFork;
import org.linkgauge.internal.job.launch.Hosts;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.measure.load.SteadyLoad;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.registry.Transports;
import org.openjdk.jmh.infra.BenchmarkParams;

/** The parameters of a trial of plain JMH, as the options of {@code run} that they stand for. */
public final class ForkSettings {
    /** The default of {@code peer}. */
    public static final String HERE = "localhost";
    /** The default of {@code options}. */
    public static final String NONE = "none";

    /** Stands for a comma within {@code options}, where JMH would split the value. */
    static final String COMMA = "%2C";

    /** What {@code options} can hold. */
    static final List<Setting<?>> OPTIONS = Stream.<Collection<? extends Setting<?>>>of(
                    TransportSettings.settings(),
                    GpuSettings.ALL,
                    LoadSettings.ofTheLoad(),
                    List.of(
                            LaunchSettings.MPI,
                            LaunchSettings.CPU,
                            LaunchSettings.CLASS_PATH,
                            LaunchSettings.ENV,
                            LaunchSettings.SSH,
                            LaunchSettings.LAUNCHER_ARG,
                            LaunchSettings.CONTROL_PORT,
                            LaunchSettings.RENDEZVOUS,
                            LaunchSettings.TIMEOUT))
            .<Setting<?>>flatMap(Collection::stream)
            .toList();

    private final Invocation invocation;
    private final boolean loaded;
    private final Transport transport;
    private final Workload workload;

    public ForkSettings(BenchmarkParams params) {
        if (params.getThreads() != 1) {
            throw new UsageException("a link is measured by one thread; leave out -t");
        }
        Map<String, List<String>> given = new HashMap<>();
        for (String option : params.getParam("options").split(";", -1)) {
            if (!option.isBlank() && !option.equals(NONE)) {
                String[] parts = option.split("[:=]", 2);
                Setting<?> setting = Names.choose("option", parts[0], OPTIONS, Setting::name);
                List<String> texts = given.computeIfAbsent(setting.name(), unused -> new ArrayList<>());
                texts.add(parts.length == 2 ? parts[1].replace(COMMA, ",") : "true");
                setting.parse(texts, setting.name());
            }
        }
        Stream.of("transport", "operation", "memory", "load")
                .filter(params.getParamsKeys()::contains)
                .forEach(name -> given.put(name, List.of(params.getParam(name))));
        loaded = given.containsKey("load");
        String peer = params.getParam("peer").strip();
        if (!peer.equals(HERE)) {
            if (Hosts.parse(peer).size() != 1) {
                throw new UsageException("peer names one host, and '" + peer + "' is several");
            }
            given.put(LaunchSettings.HOSTS.name(), List.of(Host.name(), peer));
        }
        PrintWriter err = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
        invocation = new Invocation(List.of("run"), given, List.of(), err, err);
        transport = invocation.get(LaunchSettings.TRANSPORT).get(0);
        workload = workload(params);
        PatternInfo info = Patterns.named(workload.pattern()).info();
        if (info.timedByAll() && transport.lackOf(info).isEmpty()) {
            throw new UsageException("JMH's score would include the barrier before each " + info.name()
                    + "; use 'linkgauge run --pattern " + info.name() + "'");
        }
    }

    /** JMH runs a subclass that it generates, so the pattern follows from the name of the benchmark. */
    private static Workload workload(BenchmarkParams params) {
        String type = params.getBenchmark().replaceFirst(".*\\.(\\w+)\\.\\w+$", "$1");
        String window = Objects.requireNonNullElse(params.getParam("window"), "auto");
        return Workload.of(
                        Transports.named(params.getParam("transport")).name(),
                        Patterns.named(PatternInfo.ofBenchmark(type).name()),
                        MemoryPair.parse(params.getParam("memory")),
                        Sizes.parse(params.getParam("size")),
                        window.equals("auto") ? null : Counts.parse(window, 1, Pattern.MAX_WINDOW))
                .with(Operation.parse(params.getParam("operation")));
    }

    /** The words before the fork's command line: mpirun if the transport needs it, and the user's variables. */
    public List<String> prefix() {
        // A mistake is found here, before other ranks start and wait for the fork.
        TransportSettings.options(invocation, List.of(transport));
        List<String> words = new ArrayList<>();
        if (transport.needsMpiLauncher()) {
            words.addAll(BesideFork.underMpirun(
                    new LaunchSettings(withInherited()).launchSpec(hosts -> ranks()),
                    invocation.get(LaunchSettings.RENDEZVOUS),
                    invocation.get(LaunchSettings.TIMEOUT)));
        }
        if (invocation.has(LaunchSettings.ENV)) {
            words.add("/usr/bin/env");
            invocation
                    .all(LaunchSettings.ENV)
                    .forEach(variable -> words.add(variable.getKey() + "=" + variable.getValue()));
        }
        return words;
    }

    /** In the fork: starts or joins its peers. */
    public ForkJob begin() {
        boolean underMpirun = new LaunchSettings(invocation).direct().isPresent();
        boolean prefixed = transport.needsMpiLauncher() == underMpirun
                && invocation.all(LaunchSettings.ENV).stream()
                        .allMatch(variable -> System.getenv(variable.getKey()) != null);
        if (!prefixed) {
            throw new UsageException(
                    underMpirun
                            ? "start plain JMH by itself, and not under mpirun or srun; name the other host with -p peer=HOST"
                            : "mpi and env need a fork that Linkgauge's profiler has started; leave out -f 0, and outside benchmarks.jar add the profiler org.linkgauge.benchmark.LinkProfiler");
        }
        Invocation own = withInherited();
        for (Setting<?> setting : underMpirun ? LaunchSettings.STARTING : List.<Setting<?>>of()) {
            own = own.without(setting);
        }
        JobSpec spec = new LaunchSettings(own)
                .jobs(List.of(transport), hosts -> ranks())
                .get(0);
        return new ForkJob(
                spec,
                workload,
                loaded
                        ? new SteadyLoad(LoadSettings.plan(invocation, List.of(spec), 1), workload, ranks())
                        : new ForkJob.Surroundings() {});
    }

    private int ranks() {
        return loaded ? LoadSettings.LEAST_RANKS : 2;
    }

    /** The fork has the libraries' variables from the user's shell, and its peers must have them too. */
    private Invocation withInherited() {
        Map<String, List<String>> given = new HashMap<>(invocation.given());
        given.put(
                LaunchSettings.ENV.name(),
                Stream.concat(
                                Host.environment(List.of()).entrySet().stream()
                                        .filter(variable -> !variable.getKey().matches("(SLURM|JAVA|CUDA_VISIBLE)_.*"))
                                        .map(variable -> variable.getKey() + "=" + variable.getValue()),
                                given.getOrDefault(LaunchSettings.ENV.name(), List.of()).stream())
                        .toList());
        return new Invocation(invocation.arguments(), given, List.of(), invocation.out(), invocation.err());
    }
}
