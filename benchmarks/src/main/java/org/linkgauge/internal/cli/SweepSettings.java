package org.linkgauge.internal.cli;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.job.rank.Profilers;
import org.linkgauge.internal.job.rank.Schedule;
import org.linkgauge.internal.measure.sweep.Plan;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.transport.registry.Transports;

/** The options that say what to measure, for how long, and where the result goes. */
final class SweepSettings {
    static final Setting<List<Pattern>> PATTERN = Setting.list(
                    "pattern",
                    "LIST",
                    "One or more of "
                            + PatternInfo.ALL.stream().map(PatternInfo::name).collect(Collectors.joining(", "))
                            + ". Only run and ab have loaded.",
                    Setting.each(Patterns::parse))
            .orElse("pingpong");
    static final Setting<List<Operation>> OPERATION = Setting.list(
                    "operation",
                    "LIST",
                    "One or more of send, write, read. The one-sided write and read are for "
                            + String.join(", ", Transports.oneSided()) + ".",
                    Setting.each(Operation::parse))
            .orElse("send");
    static final Setting<List<MemoryPair>> MEMORY = Setting.list(
                    "memory",
                    "LIST",
                    "host, pinned, managed, device, async, fabric or async-fabric; SRC:DST; or all, for every pair of the first six. With cuda and nccl alone, the default is device.",
                    MemoryPair::parseList)
            .orElse("host");
    static final Setting<List<Long>> SIZE = Setting.list(
                    "size", "LIST", "Message sizes, as 8,4KiB,1M. A range such as 1..4MiB doubles.", Sizes::parseSweep)
            .orElse("1..4MiB");
    static final Setting<Integer> WINDOW = Setting.count(
            "window",
            "Messages in flight. Default: 64, or as many as fit in 256 MiB; of collectives 1, and on nccl 20.",
            1,
            Pattern.MAX_WINDOW);
    static final Setting<Integer> FORKS = Setting.count(
                    "forks", "Fresh jobs to measure each point in. Intervals need 2 or more.", 1, 10_000)
            .orElse("3");
    static final Setting<Duration> WARMUP = Setting.of(
                    "warmup", "TIME", "Warm-up of each point in each fork, once the JIT has settled.", Durations::parse)
            .orElse("5ms");
    static final Setting<Duration> MIN_RUNTIME = Setting.of(
                    "min-runtime", "TIME", "Least time measured of each point in each fork.", Durations::parse)
            .orElse("20ms");
    static final Setting<Integer> MIN_ITERATIONS = Setting.count(
                    "min-iterations",
                    "Least round trips or windows measured of each point in each fork.",
                    1,
                    Integer.MAX_VALUE)
            .orElse("3");
    static final Setting<List<String>> PROF = Setting.list(
            "prof",
            "LIST",
            "JMH profilers for rank 0, as gc,stack,jfr,perfnorm or NAME:OPTIONS. The default of --min-runtime is then 1s.",
            Profilers::parse);
    static final Setting<String> LABEL =
            Setting.of("label", "TEXT", "A name for this run, kept in its files.", text -> text);
    static final Setting<Path> OUT =
            Setting.of("out", "DIR", "Folder for the result. Default: a new one under results/.", Path::of);
    static final Setting<Boolean> STRICT = Setting.toggle("strict", "Fail if a point is skipped.");

    private SweepSettings() {}

    static List<Setting<?>> settings() {
        return List.of(
                LaunchSettings.TRANSPORT,
                PATTERN,
                OPERATION,
                MEMORY,
                SIZE,
                WINDOW,
                FORKS,
                WARMUP,
                MIN_RUNTIME,
                MIN_ITERATIONS,
                BufferSettings.BUFFERS,
                GpuSettings.IN_PLACE,
                BufferSettings.CHECK,
                BufferSettings.RANDOMIZE,
                BufferSettings.SEED,
                LABEL,
                OUT,
                STRICT,
                Profile.OPTION);
    }

    /** The patterns of a command that makes no load. */
    static List<Pattern> unloaded(List<Pattern> patterns) {
        if (patterns.contains(Patterns.LOADED)) {
            throw new UsageException("the pattern loaded is for 'linkgauge run' and 'linkgauge ab' only");
        }
        return patterns;
    }

    /** Profilers that sample need more than a point's usual time. */
    static Invocation withTimeToProfile(Invocation invocation) {
        return invocation.has(PROF) && !invocation.has(MIN_RUNTIME) ? invocation.with(MIN_RUNTIME, "1s") : invocation;
    }

    static Plan plan(Invocation invocation, int forks) {
        return new Plan(
                unloaded(invocation.get(PATTERN)),
                invocation.get(OPERATION),
                invocation.get(MEMORY),
                invocation.get(SIZE),
                invocation.find(WINDOW).orElse(null),
                forks,
                Schedule.of(invocation.get(WARMUP), invocation.get(MIN_RUNTIME), invocation.get(MIN_ITERATIONS))
                        .profiledBy(invocation.all(PROF)),
                BufferSettings.buffering(invocation).doneInPlace(GpuSettings.inPlace(invocation)),
                invocation.get(BufferSettings.BUFFERS) == 0,
                2,
                1);
    }
}
