package org.linkgauge.benchmark;

import org.openjdk.jmh.annotations.Benchmark;

/** All ranks at once: one invocation is a message from every rank to every other, and the score is its time. */
public class AllToAll extends WindowBenchmark {
    @Benchmark
    public void message() {
        stopwatch.exchange();
    }
}
