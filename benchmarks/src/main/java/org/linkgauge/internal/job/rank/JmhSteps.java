package org.linkgauge.internal.job.rank;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.UsageException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/**
 * Runs the steps of a matrix under JMH, each as one single-shot invocation on rank 0. The rank goes on obeying commands
 * from inside the benchmark, and two marks say where a step begins and ends. So JMH starts once, and not in every step.
 */
public final class JmhSteps {
    private static volatile @Nullable Rank driven;
    private static boolean marked;

    private JmhSteps() {}

    /** JMH's score for each step. */
    public record Times(List<Double> seconds) {}

    /** Replies when that many steps have ended. */
    public record Run(int steps) implements Command<Times> {
        @Override
        public Class<Times> replyType() {
            return Times.class;
        }

        @Override
        public Times execute(Rank rank) {
            List<Double> seconds = new ArrayList<>();
            driven = rank;
            try {
                rank.jmh()
                        .run(
                                options(steps),
                                run -> run.getBenchmarkResults().stream()
                                        .flatMap(result -> result.getIterationResults().stream())
                                        .forEach(step -> seconds.add(
                                                step.getPrimaryResult().getScore())));
            } finally {
                driven = null;
            }
            return new Times(seconds);
        }
    }

    /** Begins a step, or ends the one that has begun. */
    public record Mark() implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            marked = true;
        }
    }

    /** For the benchmark, on the rank's own thread. */
    public static void obeyUntilMark() {
        Rank rank = driven;
        if (rank == null) {
            throw new UsageException("a matrix needs a job of several ranks; start it with: linkgauge matrix");
        }
        rank.serveUntil(() -> marked);
        marked = false;
    }

    private static ChainedOptionsBuilder options(int steps) {
        return new OptionsBuilder()
                .include("benchmark.MatrixStep.step")
                .warmupIterations(0)
                .measurementIterations(steps);
    }
}
