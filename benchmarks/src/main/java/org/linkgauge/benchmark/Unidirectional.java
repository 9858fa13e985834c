package org.linkgauge.benchmark;

import org.openjdk.jmh.annotations.Benchmark;

/** One-way bandwidth: one invocation is a window and its receipt, and the score is the time per message. */
public class Unidirectional extends WindowBenchmark {
    @Benchmark
    public void message() {
        stopwatch.exchange();
    }
}
