package org.linkgauge.internal.cli;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.measure.load.Load;
import org.linkgauge.internal.measure.load.LoadPlan;
import org.linkgauge.internal.measure.load.LoadTopology;
import org.linkgauge.internal.transport.TrafficClasses;
import org.linkgauge.internal.transport.TransportOption;
import org.linkgauge.internal.transport.registry.Transports;

/** The options of {@code --pattern loaded}. */
final class LoadSettings {
    static final int LEAST_RANKS = 4;

    static final Setting<List<Load>> LOAD = Setting.list(
                    "load",
                    "LIST",
                    "For loaded: bulk traffic, as a share of the most, a rate as 10GB/s, or max. 0 is always measured.",
                    Setting.each(Load::parse))
            .orElse("0,50%,max");
    static final Setting<LoadTopology> SHAPE = Setting.of(
                    "load-pattern",
                    "NAME",
                    "For loaded: stream, incast or alltoall.",
                    name -> Names.choose(
                            "load pattern", name.replace("-", ""), List.of(LoadTopology.values()), Names::of))
            .orElse("stream");
    static final Setting<Long> BULK_SIZE = Setting.of(
                    "load-size", "SIZE", "For loaded: the size of bulk messages.", Sizes::parse)
            .orElse("64KiB");
    static final Setting<Integer> RATE = Setting.count("rate", "For loaded: probes per second.", 1, 1_000_000)
            .orElse("1000");
    static final Setting<Boolean> CHECK_QOS = Setting.toggle(
            "check-qos", "For loaded: also measure the probe in the load's class, and say whether its own helps.");
    private static final Map<TransportOption, Setting<String>> OF_PROBE = new LinkedHashMap<>();

    static {
        for (TransportOption option : List.of(TrafficClasses.CLASS, TrafficClasses.SERVICE_LEVEL)) {
            String description = "For loaded: the probe's own. Default: that of --" + option.name() + ".";
            OF_PROBE.put(option, Setting.of("probe-" + option.name(), option.label(), description, option.validator()));
        }
    }

    private LoadSettings() {}

    static List<Setting<?>> settings() {
        return Stream.concat(Stream.of(LOAD, SHAPE, BULK_SIZE, RATE, CHECK_QOS), OF_PROBE.values().stream())
                .toList();
    }

    /** Those that shape the bulk traffic, and set the probe apart from it. */
    static List<Setting<?>> ofTheLoad() {
        return Stream.<Setting<?>>concat(Stream.of(SHAPE, BULK_SIZE), OF_PROBE.values().stream())
                .toList();
    }

    /** The options that put the load, the probe or NCCL's control traffic into a class. */
    static List<Setting<?>> classes() {
        return Stream.<Setting<?>>concat(
                        Stream.of(TrafficClasses.CLASS, TrafficClasses.SERVICE_LEVEL, TrafficClasses.CONTROL_CLASS)
                                .map(TransportSettings::of),
                        OF_PROBE.values().stream())
                .toList();
    }

    /** Whether the run is one under load. Options that do not go with the answer are refused. */
    static boolean asked(Invocation invocation) {
        List<Pattern> patterns = invocation.get(SweepSettings.PATTERN);
        boolean loaded = patterns.contains(Patterns.LOADED);
        if (loaded && patterns.size() > 1) {
            throw new UsageException("the pattern loaded needs further ranks, so run it by itself");
        }
        List<Setting<?>> foreign = loaded
                ? List.of(
                        SweepSettings.OPERATION,
                        BufferSettings.BUFFERS,
                        GpuSettings.IN_PLACE,
                        BufferSettings.CHECK,
                        BufferSettings.RANDOMIZE,
                        SweepSettings.PROF,
                        RunCommand.FIND_CLIFFS,
                        RunCommand.PRECISION)
                : settings();
        foreign.stream().filter(invocation::has).findFirst().ifPresent(setting -> {
            throw new UsageException(
                    "--" + setting.name() + (loaded ? " does not go with" : " is for") + " --pattern loaded");
        });
        return loaded;
    }

    /** A probe needs a short message, and a second for its percentiles. */
    static Invocation withUsualValues(Invocation invocation) {
        Invocation sized = invocation.has(SweepSettings.SIZE) ? invocation : invocation.with(SweepSettings.SIZE, "8");
        return sized.has(SweepSettings.MIN_RUNTIME) ? sized : sized.with(SweepSettings.MIN_RUNTIME, "1s");
    }

    /** Two on each host: the probe then runs from the first host to the last, beside the load. */
    static int usualRanks(Invocation invocation, List<String> hosts) {
        return Math.max(
                LEAST_RANKS,
                hosts.size() * invocation.find(LaunchSettings.RANKS_PER_HOST).orElse(2));
    }

    static LoadPlan plan(Invocation invocation, List<JobSpec> jobs, int forks) {
        int ranks = jobs.get(0).launcher().ranks();
        if (ranks < LEAST_RANKS) {
            throw new UsageException(
                    "the pattern loaded needs 2 ranks for the probe and 2 or more for the load, and this job has "
                            + ranks);
        }
        if (invocation.get(BULK_SIZE) == 0) {
            throw new UsageException("--load-size: empty messages are no load; give a size such as 64KiB");
        }
        Map<String, String> probeOptions = new TreeMap<>();
        OF_PROBE.forEach((option, setting) -> invocation.find(setting).ifPresent(value -> {
            jobs.forEach(job -> requireTaken(job, option));
            if (!value.equals(jobs.get(0).options().getOrDefault(option.name(), "0"))) {
                probeOptions.put(option.name(), value);
            }
        }));
        if (invocation.get(CHECK_QOS) && probeOptions.isEmpty()) {
            throw new UsageException("--check-qos compares two classes; give the probe another than the load's with"
                    + " --probe-traffic-class or --probe-service-level");
        }
        return new LoadPlan(
                invocation.get(SweepSettings.SIZE),
                invocation.get(SweepSettings.MEMORY),
                Stream.concat(Stream.of(Load.NONE), invocation.get(LOAD).stream())
                        .distinct()
                        .toList(),
                invocation.get(SHAPE),
                invocation.get(BULK_SIZE),
                Patterns.UNIDIRECTIONAL.window(
                        invocation.get(BULK_SIZE),
                        invocation.find(SweepSettings.WINDOW).orElse(null)),
                invocation.get(RATE),
                invocation.get(SweepSettings.WARMUP),
                invocation.get(SweepSettings.MIN_RUNTIME),
                Math.max(invocation.get(SweepSettings.MIN_ITERATIONS), invocation.get(CHECK_QOS) ? 100 : 1),
                forks,
                probeOptions,
                invocation.get(CHECK_QOS));
    }

    private static void requireTaken(JobSpec job, TransportOption option) {
        if (!job.transport().options().contains(option)) {
            throw new UsageException(job.transport().name() + " cannot set a probe's "
                    + option.name().replace('-', ' ') + "; that is for "
                    + String.join(", ", Transports.taking(option)));
        }
    }
}
