package org.linkgauge.internal.job;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.job.control.Ticket;
import org.linkgauge.internal.job.launch.LaunchSpec;
import org.linkgauge.internal.job.launch.Launcher;
import org.linkgauge.internal.job.launch.Processes;
import org.linkgauge.internal.job.launch.ShellLauncher;
import org.linkgauge.internal.job.rank.Measurement;
import org.linkgauge.internal.job.rank.Rank;
import org.linkgauge.internal.job.rank.TrialCommands;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.transport.GpuOptions;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.registry.Transports;

/**
 * A job for a benchmark that plain JMH runs: JMH's worker thread is rank 0, and rank 1 is a new process on this host.
 * Whenever the coordinator has work, it does it on another thread while the worker obeys as a rank.
 */
public final class LocalPair {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final List<Integer> BOTH = List.of(0, 1);

    private final ExecutorService coordinator = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "linkgauge-coordinator");
        thread.setDaemon(true);
        return thread;
    });
    private final CompletableFuture<Rank> self = new CompletableFuture<>();
    private final List<RankRecord> ranks = new ArrayList<>();
    private final Workload workload;
    private final Job job;
    private final PairTrial trial;
    private final Measurement measurement;
    private volatile boolean measuring = true;

    public LocalPair(Workload workload) {
        this.workload = workload;
        Transport transport = Transports.named(workload.transport());
        if (transport.needsMpiLauncher()) {
            throw new UsageException(transport.name()
                    + " needs mpirun, which JMH cannot start; use: linkgauge run --transport " + transport.name());
        }
        Map<String, String> options = new HashMap<>(Transports.optionsFor(List.of(workload.operation())));
        options.putAll(GpuOptions.of(List.of(workload.memory())));
        job = new Job(new JobSpec(transport, new PeerLauncher(), options, Set.of(), 0, TIMEOUT));
        trial = new PairTrial(job, workload, 0, 1, BOTH);
        coordinate(() -> {
            ranks.addAll(job.start());
            job.connect(Map.of(0, List.of(1), 1, List.of(0)));
            // JMH will have printed its score before the last payload is checked, so one is checked first.
            requireIntact(trial.run(new TrialCommands.Probe(0)));
            trial.begin().ifPresent(LocalPair::requireIntact);
            return job;
        });
        measurement = self.join().trial().measurement(1);
        coordinator.execute(this::guard);
    }

    public Measurement measurement() {
        return measurement;
    }

    /** Ends the job, and returns the point with its percentiles. It fails if the data was damaged. */
    public Point finish() {
        measuring = false;
        TrialCommands.Measured measured = measurement.result();
        PairTrial.Outcome outcome = coordinate(() -> {
            try (job) {
                PairTrial.Outcome ended = trial.end(measured);
                job.finish();
                return ended;
            }
        });
        coordinator.shutdown();
        PairTrial.Measured intact = requireIntact(outcome);
        return Point.planned(new JobRecord(workload.transport(), 1, ranks).withPath(workload.key()), workload.scale())
                .withFork(1, intact.route(), intact.disturbances(), intact.samples());
    }

    private static PairTrial.Measured requireIntact(PairTrial.Outcome outcome) {
        if (outcome instanceof PairTrial.Measured intact) {
            return intact;
        }
        throw new RunFailure(
                outcome instanceof PairTrial.Corrupt corrupt
                        ? corrupt.finding().message()
                        : ((PairTrial.Skipped) outcome).reason());
    }

    /** JMH cannot interrupt a worker that waits for a dead peer, so that ends this fork. */
    private void guard() {
        try {
            job.watchWhile(() -> measuring);
        } catch (RunFailure e) {
            System.err.println("linkgauge: " + e.getMessage());
            job.close();
            Runtime.getRuntime().halt(ExitStatus.FAILED);
        }
    }

    private <T> T coordinate(Supplier<T> work) {
        CompletableFuture<T> done = CompletableFuture.supplyAsync(work, coordinator);
        try {
            CompletableFuture.anyOf(self, done).join();
            self.join().serveUntil(done::isDone);
            return done.join();
        } catch (CompletionException e) {
            job.close();
            throw new RunFailure(RunFailure.explain(Objects.requireNonNullElse(e.getCause(), e)), e);
        }
    }

    /** Makes this process rank 0, and starts rank 1. */
    private final class PeerLauncher implements Launcher {
        @Override
        public int ranks() {
            return BOTH.size();
        }

        @Override
        public boolean local() {
            return true;
        }

        @Override
        public Optional<String> host(int rank) {
            return Optional.empty();
        }

        @Override
        public void start(Ticket ticket, Processes processes, IntPredicate joined) {
            new ShellLauncher(LaunchSpec.local(ranks(), null)).startRank(1, ticket, processes);
            self.complete(Rank.join(ticket, 0, () -> {}));
        }
    }
}
