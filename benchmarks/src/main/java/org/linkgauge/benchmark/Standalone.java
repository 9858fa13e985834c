package org.linkgauge.benchmark;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.cli.ForkSettings;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.format.text.SweepTable;
import org.linkgauge.internal.job.ForkJob;

/**
 * The jobs of benchmarks that plain JMH runs. JMH's profilers count a trial's tear-down into its last iteration,
 * so a job is stopped, checked and shown only when the next trial begins or the fork exits.
 */
final class Standalone {
    private static final AtomicReference<@Nullable ForkJob> ENDED = new AtomicReference<>();

    private static volatile @Nullable ForkJob latest;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Standalone::finishEnded));
    }

    private Standalone() {}

    static ForkJob begin(ForkSettings settings) {
        finishEnded();
        ForkJob job = settings.begin();
        latest = job;
        return job;
    }

    /** That of the trial that runs, or has just ended. */
    static Optional<ForkJob> latest() {
        return Optional.ofNullable(latest);
    }

    static void end(ForkJob job) {
        ENDED.set(job);
        if (job.boundToItsThread()) {
            finishEnded();
        }
    }

    /** At a fork's exit, System.out may lead to a connection that JMH has closed. */
    private static void finishEnded() {
        ForkJob job = ENDED.getAndSet(null);
        if (job != null) {
            PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
            try {
                out.println(SweepTable.render(List.of(job.finish())));
            } catch (RunFailure e) {
                out.println("linkgauge: " + e.getMessage());
                Runtime.getRuntime().halt(ExitStatus.FAILED);
            }
        }
    }
}
