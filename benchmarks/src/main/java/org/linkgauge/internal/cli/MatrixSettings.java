package org.linkgauge.internal.cli;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.launch.LaunchSpec;
import org.linkgauge.internal.job.launch.Launcher;
import org.linkgauge.internal.job.rank.Effort;
import org.linkgauge.internal.job.rank.Schedule;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.measure.matrix.Launch;
import org.linkgauge.internal.measure.matrix.MatrixPlan;
import org.linkgauge.internal.measure.matrix.Pairing;
import org.linkgauge.internal.transport.Transport;

/** The options that say which pairs a matrix measures, with what, and what it expects of them. */
final class MatrixSettings {
    private static final long LATENCY_BYTES = 8;
    private static final long BANDWIDTH_BYTES = 1 << 20;

    /** Enough to keep a fast link busy, and little enough that a slow one takes no minutes for each pair. */
    private static final long IN_FLIGHT_BYTES = 4 << 20;

    static final Setting<List<Pattern>> PATTERN = SweepSettings.PATTERN.orElse("pingpong,unidirectional");
    static final Setting<List<Long>> SIZE = Setting.list(
            "size",
            "LIST",
            "Message sizes, as 8,4KiB,1M. Default: 8 for pingpong and alltoall, and 1MiB for the others.",
            Sizes::parseSweep);
    static final Setting<Integer> WINDOW = Setting.count(
            "window", "Messages in flight. Default: 64, or as many as fit in 4 MiB.", 1, Pattern.MAX_WINDOW);
    static final Setting<Duration> WARMUP = Setting.of(
                    "warmup", "TIME", "Warm-up of each pair in each direction.", Durations::parse)
            .orElse("5ms");
    static final Setting<Duration> MIN_RUNTIME = Setting.of(
                    "min-runtime", "TIME", "Least time measured of each pair in each direction.", Durations::parse)
            .orElse("20ms");
    static final Setting<Integer> MIN_ITERATIONS = Setting.count(
                    "min-iterations",
                    "Least round trips or windows measured of each pair in each direction.",
                    1,
                    Integer.MAX_VALUE)
            .orElse("3");
    static final Setting<Boolean> SERIAL = Setting.toggle("serial", "Measure one pair at a time.");
    static final Setting<Boolean> BISECTION = Setting.toggle(
            "bisection", "Measure only pairs between the lower and the upper half, and sum their bandwidth.");
    static final Setting<Boolean> GROUP_BY_HOST =
            Setting.toggle("group-by-host", "Pair hosts, and leave out pairs within a host.");
    static final Setting<String> PAIRS = Setting.of(
                    "pairs",
                    "all|same-rail",
                    "With same-rail, a rank meets only those with its own place on other hosts.",
                    text -> Names.choose("value", text, List.of("all", "same-rail")))
            .orElse("all");
    static final Setting<Integer> STEPS = Setting.count(
            "steps", "Take only N steps, and any more that it takes to reach every adapter.", 1, Integer.MAX_VALUE);
    static final Setting<String> COVER = Setting.of(
            "cover",
            "switches",
            "Take the fewest steps that cross every adapter and every pair of leaf switches, then look closer at the suspects. It needs --topology.",
            text -> Names.choose("value", text, List.of("switches")));
    static final Setting<Boolean> RANDOMIZE_STEPS =
            Setting.toggle("randomize-steps", "Shuffle the order of the steps.");
    static final Setting<Boolean> RANDOMIZE_RANKS =
            Setting.toggle("randomize-ranks", "Shuffle the ranks, so that other pairs run together.");
    static final Setting<Path> TOPOLOGY = Setting.of(
            "topology",
            "FILE",
            "Slurm's topology.conf or topology.yaml, or the output of scontrol show topology, to compare pairs by distance and name switches.",
            Path::of);
    static final Setting<Duration> SOAK = Setting.of(
            "soak",
            "TIME",
            "Repeat all steps for this long, to catch a link that fails only now and then.",
            Durations::parse);

    /** Those that a resumed run cannot change, as its pairs would then not be comparable. */
    static final List<Setting<?>> MEASURING = Stream.concat(
                    Stream.<Setting<?>>of(
                            LaunchSettings.TRANSPORT,
                            PATTERN,
                            SweepSettings.MEMORY,
                            SIZE,
                            WINDOW,
                            WARMUP,
                            MIN_RUNTIME,
                            MIN_ITERATIONS,
                            SERIAL,
                            BISECTION,
                            GROUP_BY_HOST,
                            PAIRS,
                            STEPS,
                            COVER,
                            RANDOMIZE_STEPS,
                            RANDOMIZE_RANKS),
                    BufferSettings.ALL.stream())
            .toList();

    static final List<Setting<?>> JUDGING = Stream.of(
                    List.<Setting<?>>of(TOPOLOGY), LimitSettings.EXPECTING, LimitSettings.TOLERATING)
            .flatMap(List::stream)
            .toList();

    private MatrixSettings() {}

    static Transport transport(Invocation invocation) {
        List<Transport> transports = invocation.get(LaunchSettings.TRANSPORT);
        if (transports.size() > 1) {
            throw new UsageException("a matrix is of one transport; run it once for each");
        }
        return transports.get(0);
    }

    /** The workloads of pairs, or else those of all ranks together. */
    static List<Workload> workloads(Invocation invocation, boolean collective) {
        List<Workload> workloads = new ArrayList<>();
        for (Pattern pattern : SweepSettings.unloaded(invocation.get(PATTERN))) {
            boolean single = pattern.window(0, null) == 1;
            for (long size : invocation.find(SIZE).orElse(List.of(single ? LATENCY_BYTES : BANDWIDTH_BYTES))) {
                long fitting = Math.max(1, IN_FLIGHT_BYTES / Math.max(1, size));
                int window = invocation.find(WINDOW).orElse((int) Math.min(fitting, pattern.window(size, null)));
                for (MemoryPair memory : invocation.get(SweepSettings.MEMORY)) {
                    workloads.add(Workload.of(transport(invocation).name(), pattern, memory, size, window)
                            .with(BufferSettings.buffering(invocation)));
                }
            }
        }
        return workloads.stream()
                .filter(workload -> workload.collective() == collective)
                .toList();
    }

    static MatrixPlan plan(Invocation invocation) {
        if (invocation.get(SERIAL) && invocation.get(BISECTION)) {
            throw new UsageException("a bisection's bandwidth is that of pairs that run at once; leave out --serial");
        }
        long warmupNs = invocation.get(WARMUP).toNanos();
        return new MatrixPlan(
                workloads(invocation, false),
                new Effort(warmupNs, warmupNs > 0 ? 1 : 0),
                new Effort(invocation.get(MIN_RUNTIME).toNanos(), invocation.get(MIN_ITERATIONS)),
                invocation.get(SERIAL),
                warmupNs > 0);
    }

    /** Each of --cover, --steps and --bisection chooses the pairs, so a flag of one overrides a profile's other. */
    static Invocation withOneChoiceOfPairs(Invocation given) {
        Invocation chosen = given;
        for (Setting<?> other : List.of(STEPS, BISECTION)) {
            if (chosen.has(COVER)
                    && chosen.find(other).filter(value -> !value.equals(false)).isPresent()) {
                if (given.typed(COVER) == given.typed(other)) {
                    throw new UsageException(
                            "--cover and --" + other.name() + " both choose the pairs; leave out one of them");
                }
                chosen = chosen.without(given.typed(COVER) ? other : COVER);
            }
        }
        return chosen;
    }

    static Schedule schedule(Invocation invocation) {
        return Schedule.of(invocation.get(WARMUP), invocation.get(MIN_RUNTIME), invocation.get(MIN_ITERATIONS));
    }

    static Pairing.Options pairing(Invocation invocation) {
        Long seed = invocation.get(BufferSettings.SEED);
        return new Pairing.Options(
                invocation.get(BISECTION),
                invocation.get(GROUP_BY_HOST),
                invocation.get(PAIRS).equals("same-rail"),
                invocation.find(STEPS).orElse(Integer.MAX_VALUE),
                invocation.get(RANDOMIZE_STEPS) ? seed : null,
                invocation.get(RANDOMIZE_RANKS) ? seed : null);
    }

    /** How the ranks start: one for each adapter that is listed, on every host. */
    static Launch launch(Invocation invocation, Transport transport) {
        int adapters = LaunchSettings.settings().stream()
                .filter(setting -> Set.of("interface", "device").contains(setting.name()))
                .flatMap(setting -> invocation.find(setting).stream())
                .mapToInt(names -> names.toString().split(",", -1).length)
                .max()
                .orElse(1);
        int perHost = invocation.find(LaunchSettings.RANKS_PER_HOST).orElse(adapters);
        boolean placedBySlurm = invocation
                .find(LaunchSettings.LAUNCHER)
                .filter(kind -> kind != LaunchSpec.Kind.LOCAL)
                .isPresent();
        String nodes = System.getenv().getOrDefault("SLURM_JOB_NUM_NODES", "");
        int allocated = placedBySlurm && nodes.matches("\\d{1,6}") ? Integer.parseInt(nodes) : 1;
        Function<List<String>, Integer> usualRanks = hosts -> (int)
                Math.max(2, Math.min(Integer.MAX_VALUE, (long) perHost * (hosts.isEmpty() ? allocated : hosts.size())));
        LaunchSettings settings = new LaunchSettings(invocation);
        JobSpec first = settings.jobs(List.of(transport), usualRanks).get(0);
        // Where ranks queue for the cores, optimizing each one's code takes minutes and changes no figure that matters.
        if (coresPerRank(first.launcher()) < 1 && !invocation.has(LaunchSettings.JVM_ARG)) {
            return launch(invocation.with(LaunchSettings.JVM_ARG, "-XX:TieredStopAtLevel=1"), transport);
        }
        if (settings.direct().isPresent()) {
            return new Launch(first, null);
        }
        LaunchSpec spec = settings.launchSpec(usualRanks);
        return new Launch(first, hosts -> spec.on(hosts).launcher(transport));
    }

    /** Where ranks queue for the cores, the pairs of a step in effect take turns, so they share its usual time. */
    static Invocation withTimesFor(Launcher launcher, Invocation given) {
        Invocation fitted = given;
        for (Setting<Duration> time : List.of(WARMUP, MIN_RUNTIME)) {
            if (!given.has(time) && coresPerRank(launcher) < 1) {
                fitted =
                        fitted.with(time, Math.round(given.get(time).toNanos() * coresPerRank(launcher) / 1000) + "us");
            }
        }
        return fitted;
    }

    /** Of ranks on other hosts it is not known, and taken to be enough. */
    private static double coresPerRank(Launcher launcher) {
        return launcher.local() ? (double) Runtime.getRuntime().availableProcessors() / launcher.ranks() : 1;
    }
}
