package org.linkgauge.internal.job;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.job.rank.Schedule;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.transport.GpuOptions;

/**
 * MPI tells how it was built, and not whether the path that it chose takes GPU memory. One that does not crashes on the
 * first short message, so a job begins with that. Wrong data, and what only longer messages meet, are left to the
 * measurement, where staging would hide them.
 */
public final class GpuPathProbe {
    /** Among a job's options if the probe is to be left out. */
    private static final String LEFT_OUT = "no-gpu-probe";

    private static final Schedule ONE_EXCHANGE = Schedule.of(Duration.ZERO, Duration.ZERO, 1);

    private GpuPathProbe() {}

    /** A job broke in the probe. */
    public static final class Failure extends RunFailure {
        private final boolean crashed;

        private Failure(String message, boolean crashed, RunFailure cause) {
            super(message, cause);
            this.crashed = crashed;
        }

        /**
         * A job that stages its GPU memory if that was the cause, and otherwise meets the fault in its measurement. If an
         * earlier job has started, that one tells better whether the path takes GPU memory.
         */
        public JobSpec avoidedIn(JobSpec spec, Optional<JobRecord> earlier) {
            Map<String, String> options = new TreeMap<>(spec.options());
            if (earlier.map(job -> job.stagedAfter().isPresent()).orElse(crashed)) {
                options.put(GpuOptions.STAGED, "yes");
                options.put(
                        JobRecord.STAGED_AFTER_FAILURE,
                        RunFailure.explain(requireNonNull(getCause()))
                                .lines()
                                .findFirst()
                                .orElse(""));
            }
            options.put(LEFT_OUT, "yes");
            return new JobSpec(
                    spec.transport(), spec.launcher(), options, spec.variables(), spec.controlPort(), spec.timeout());
        }
    }

    /** Tries the kinds that are not staged, between rank 0 and both its neighbour and the last rank. */
    static void run(Job job, JobSpec spec, Set<MemoryKind> staged) {
        List<MemoryKind> direct = GpuOptions.kinds(spec.options())
                .filter(kind -> kind.onGpu() && !staged.contains(kind))
                .toList();
        if (!spec.transport().needsMpiLauncher()
                || direct.isEmpty()
                || spec.options().containsKey(LEFT_OUT)) {
            return;
        }
        for (int peer : Stream.of(1, job.ranks().size() - 1).distinct().toList()) {
            // Host memory goes first, so that a dead link is not taken for a path that lacks GPU support.
            Stream.concat(Stream.of(MemoryKind.HOST), direct.stream()).forEach(kind -> exchange(job, spec, peer, kind));
        }
    }

    private static void exchange(Job job, JobSpec spec, int peer, MemoryKind kind) {
        Workload brief = Workload.of(spec.transport().name(), Patterns.PING_PONG, new MemoryPair(kind, kind), 8, 1);
        try {
            job.connect(Map.of(0, List.of(peer), peer, List.of(0)));
            new PairTrial(job, brief, 0, peer, List.of(0, peer)).run(ONE_EXCHANGE);
            job.disconnect();
        } catch (RunFailure e) {
            Interruption.check();
            boolean crashed = kind.onGpu() && e instanceof RankFailure;
            String message = crashed
                    ? "MPI says that it takes " + Names.of(kind)
                            + " memory, but failed on the first message in it; give --staged, or choose a path that does. "
                            + e.getMessage()
                    : RunFailure.explain(e);
            throw spec.launcher().startsAgain() ? new Failure(message, crashed, e) : new RunFailure(message, e);
        }
    }
}
