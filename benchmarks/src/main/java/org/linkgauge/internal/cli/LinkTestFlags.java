package org.linkgauge.internal.cli;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.Sizes;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Buffering;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.format.sion.LinkTestWriter;
import org.linkgauge.internal.job.rank.Effort;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.measure.matrix.MatrixPlan;
import org.linkgauge.internal.measure.matrix.Pairing;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.registry.Transports;

/** LinkTest's options, with its defaults. */
final class LinkTestFlags {
    private static final String MODE_VARIABLE = "LINKTEST_VCLUSTER_IMPL";

    private static final Setting<Boolean> CHECK = Setting.toggle("check-buffers", BufferSettings.CHECK.description());
    static final Setting<Boolean> VERSION = Setting.toggle("version", "Show the version.");
    static final Setting<Transport> MODE = Setting.of(
            "mode", "NAME", "The transport. Required, unless " + MODE_VARIABLE + " names it.", LinkTestFlags::mode);
    static final Setting<Integer> WARMUP =
            Setting.count("num-warmup-messages", "Untimed repeats before each timing. Required.", 0, Integer.MAX_VALUE);
    static final Setting<Integer> MESSAGES =
            Setting.count("num-messages", "Timed repeats. Required.", 1, Integer.MAX_VALUE);
    static final Setting<Long> SIZE = Setting.of("size-messages", "BYTES", "The message size. Required.", Sizes::parse);
    static final Setting<Path> OUTPUT =
            Setting.of("output", "FILE", "The SION file.", Path::of).orElse("pingpong_results_bin.sion");
    static final Setting<Boolean> NO_SION = Setting.toggle("no-sion-file", "Write no SION file.");
    static final Setting<Boolean> PARALLEL_SION =
            Setting.toggle("parallel-sion-file", "Have every rank write its own part of the SION file.");
    static final Setting<Integer> SLOWEST = Setting.count(
                    "num-slowest", "How many of the slowest pairs are retested alone.", 0, Integer.MAX_VALUE)
            .orElse("10");
    static final Setting<Integer> MIN_ITERATIONS = Setting.count(
                    "min-iterations", "Least repeats of the whole test.", 1, Integer.MAX_VALUE)
            .orElse("1");
    static final Setting<Duration> MIN_RUNTIME = Setting.of(
                    "min-runtime",
                    "SECONDS",
                    "Least communication time of all repeats together.",
                    text -> Durations.parse(text.strip().matches("[\\d.]+") ? text + "s" : text))
            .orElse("0");
    static final Setting<String> ALLOCATOR = Setting.of(
                    "memory-buffer-allocator",
                    "NAME",
                    "Only DEFAULT, which is page-aligned host memory.",
                    text -> Names.choose("allocator", text, List.of("DEFAULT")))
            .orElse("DEFAULT");
    static final Setting<Boolean> ALL_TO_ALL =
            Setting.toggle("all-to-all", "Time an all-to-all as well: on mpi, MPI_Alltoall.");
    static final Setting<Boolean> ALL_TO_ALL_SENDS =
            Setting.toggle("all-to-all-sends", "Make that all-to-all of sends on mpi too.");
    static final Setting<Boolean> SEMIDIRECTIONAL =
            Setting.toggle("semidirectional", "The ping-pong kernel, which is the default.");
    static final Setting<Boolean> UNIDIRECTIONAL = Setting.toggle("unidirectional", "The streaming kernel.");
    static final Setting<Boolean> BIDIRECTIONAL = Setting.toggle("bidirectional", "The two-way kernel.");
    static final Setting<Boolean> SERIAL = Setting.toggle("serial-tests", "Measure one pair at a time.");
    static final Setting<Boolean> GROUP_BY_HOST =
            Setting.toggle("group-processes-by-hostname", MatrixSettings.GROUP_BY_HOST.description());
    static final Setting<Long> STEP_SEED = seed("seed-randomize-steps", "9876543210");
    static final Setting<Boolean> GPU = Setting.toggle("use-gpu-memory", "Keep the buffers in GPU memory.");
    static final Setting<Boolean> MULTI_BUFFER = Setting.toggle("multi-buffer", "Take several buffers in turn.");
    static final Setting<Integer> BUFFERS = Setting.count(
                    "num-multi-buffer", "How many; 0 for one per message.", 0, Buffering.MAX_COUNT)
            .orElse("0");
    static final Setting<Long> BUFFER_SEED = seed("seed-randomize-buffers", "1234567890");
    static final Setting<Integer> PERMUTATIONS = Setting.count(
                    "num-randomize-tasks", "Run the test with that many permutations of the ranks.", 0, 999)
            .orElse("0");
    static final Setting<Long> TASK_SEED = seed("seed-randomize-tasks", "1");

    static final List<Setting<?>> ALL = List.of(
            VERSION,
            MODE,
            WARMUP,
            MESSAGES,
            SIZE,
            OUTPUT,
            NO_SION,
            PARALLEL_SION,
            SLOWEST,
            MIN_ITERATIONS,
            MIN_RUNTIME,
            ALLOCATOR,
            ALL_TO_ALL,
            ALL_TO_ALL_SENDS,
            SEMIDIRECTIONAL,
            UNIDIRECTIONAL,
            BIDIRECTIONAL,
            MatrixSettings.BISECTION,
            SERIAL,
            GROUP_BY_HOST,
            MatrixSettings.RANDOMIZE_STEPS,
            STEP_SEED,
            GPU,
            MULTI_BUFFER,
            BUFFERS,
            BufferSettings.RANDOMIZE,
            BUFFER_SEED,
            CHECK,
            PERMUTATIONS,
            TASK_SEED);

    /** Short flags, and the spellings of earlier versions. */
    static final Map<Setting<?>, List<String>> ALIASES = Map.ofEntries(
            Map.entry(VERSION, List.of("-v")),
            Map.entry(MODE, List.of("-m")),
            Map.entry(WARMUP, List.of("-w")),
            Map.entry(MESSAGES, List.of("-n")),
            Map.entry(SIZE, List.of("-s")),
            Map.entry(OUTPUT, List.of("-o")),
            Map.entry(ALL_TO_ALL, List.of("--alltoall")),
            Map.entry(BIDIRECTIONAL, List.of("--bidir", "--bidirection")),
            Map.entry(MatrixSettings.BISECTION, List.of("--bisect")),
            Map.entry(GPU, List.of("--use-gpus")),
            Map.entry(MatrixSettings.RANDOMIZE_STEPS, List.of("--randomize", "--mix")),
            Map.entry(SERIAL, List.of("--serial", "--serial-testing")));

    private LinkTestFlags() {}

    static Transport transport(Invocation invocation) {
        return invocation
                .find(MODE)
                .or(() -> Optional.ofNullable(System.getenv(MODE_VARIABLE))
                        .map(name -> MODE.parse(List.of(name), MODE_VARIABLE)))
                .orElseThrow(() -> missing(MODE));
    }

    /**
     * A repeat is a round trip; in a stream, one message; and two-way, two exchanges. A stream is one window with one
     * receipt, unless it is too long for that.
     */
    static MatrixPlan plan(Invocation invocation) {
        if (Stream.of(SEMIDIRECTIONAL, UNIDIRECTIONAL, BIDIRECTIONAL)
                        .filter(invocation::get)
                        .count()
                > 1) {
            throw new UsageException(
                    "a run has one kernel; give one of --semidirectional, --unidirectional and --bidirectional");
        }
        if (invocation.get(NO_SION) && invocation.get(PARALLEL_SION)) {
            throw new UsageException("give --no-sion-file or --parallel-sion-file, not both");
        }
        Transport transport = transport(invocation);
        long warmup = required(invocation, WARMUP);
        long messages = required(invocation, MESSAGES);
        long size = required(invocation, SIZE);
        if (!invocation.get(NO_SION)) {
            LinkTestWriter.requireStorable(size);
        }
        Pattern pattern = invocation.get(BIDIRECTIONAL) ? Patterns.named("bidirectional") : Patterns.PING_PONG;
        int window = 1;
        if (invocation.get(UNIDIRECTIONAL)) {
            pattern = Patterns.UNIDIRECTIONAL;
            long longest = invocation.get(CHECK) ? pattern.window(size, null) : Pattern.MAX_WINDOW;
            window = (int) divideUp(messages, divideUp(messages, longest));
        }
        int exchanges = invocation.get(BIDIRECTIONAL) ? 2 : 1;
        Workload workload = Workload.of(transport.name(), pattern, memory(invocation), size, window)
                .with(buffering(invocation));
        return new MatrixPlan(
                List.of(workload),
                new Effort(0, exchanges * divideUp(warmup, window)),
                new Effort(0, exchanges * divideUp(messages, window)),
                invocation.get(SERIAL),
                true);
    }

    /** {@code permutation} counts from 0. */
    static Pairing.Options pairing(Invocation invocation, int permutation) {
        return new Pairing.Options(
                invocation.get(MatrixSettings.BISECTION),
                invocation.get(GROUP_BY_HOST),
                false,
                Integer.MAX_VALUE,
                invocation.get(MatrixSettings.RANDOMIZE_STEPS) ? invocation.get(STEP_SEED) : null,
                invocation.get(PERMUTATIONS) > 0 ? Long.valueOf(invocation.get(TASK_SEED) + permutation) : null);
    }

    static MemoryPair memory(Invocation invocation) {
        return MemoryPair.parse(invocation.get(GPU) || transport(invocation).needsGpu() ? "device" : "host");
    }

    private static Buffering buffering(Invocation invocation) {
        int count = invocation.get(BUFFERS);
        if (count > 0 && !invocation.get(MULTI_BUFFER)) {
            throw new UsageException("--num-multi-buffer counts the buffers of --multi-buffer; give both");
        }
        int perMessage = Math.min(Buffering.MAX_COUNT, invocation.get(MESSAGES));
        return new Buffering(
                invocation.get(MULTI_BUFFER) && count == 0 ? perMessage : Math.max(1, count),
                invocation.get(CHECK),
                invocation.get(BufferSettings.RANDOMIZE) ? invocation.get(BUFFER_SEED) : 0);
    }

    private static long divideUp(long count, long by) {
        return (count + by - 1) / by;
    }

    private static <T> T required(Invocation invocation, Setting<T> setting) {
        return invocation.find(setting).orElseThrow(() -> missing(setting));
    }

    private static UsageException missing(Setting<?> setting) {
        return new UsageException("--" + setting.name() + " is required, as in: linkgauge linktest --mode mpi"
                + " --num-warmup-messages 10 --num-messages 100 --size-messages 1024");
    }

    private static Transport mode(String name) {
        return Transports.named(name.strip().equalsIgnoreCase("ibverbs") ? "verbs" : name);
    }

    private static Setting<Long> seed(String name, String usual) {
        return Setting.of(name, "N", "Seed of that randomization.", BufferSettings::seed)
                .orElse(usual);
    }
}
