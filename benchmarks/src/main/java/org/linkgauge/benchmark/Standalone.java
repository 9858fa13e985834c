package org.linkgauge.benchmark;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.format.text.SweepTable;
import org.linkgauge.internal.job.LocalPair;
import org.linkgauge.internal.job.rank.Workload;

/**
 * The local pairs of benchmarks that plain JMH runs. JMH's profilers count a trial's tear-down into its last iteration,
 * so a pair is stopped, checked and shown only when the next trial begins or the fork exits.
 */
final class Standalone {
    private static final AtomicReference<@Nullable LocalPair> ENDED = new AtomicReference<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Standalone::finishEnded));
    }

    private Standalone() {}

    static LocalPair begin(Workload workload) {
        finishEnded();
        return new LocalPair(workload);
    }

    static void end(LocalPair pair) {
        ENDED.set(pair);
    }

    /** At a fork's exit, System.out may lead to a connection that JMH has closed. */
    private static void finishEnded() {
        LocalPair pair = ENDED.getAndSet(null);
        if (pair != null) {
            PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
            try {
                out.println(SweepTable.render(List.of(pair.finish())));
            } catch (RunFailure e) {
                out.println("linkgauge: " + e.getMessage());
                Runtime.getRuntime().halt(ExitStatus.FAILED);
            }
        }
    }
}
