package org.linkgauge.benchmark;

import org.openjdk.jmh.annotations.Benchmark;

/** Two-way bandwidth: one invocation is a window each way, and the score is the time per message of one of them. */
public class Bidirectional extends WindowBenchmark {
    @Benchmark
    public void message() {
        stopwatch.exchange();
    }
}
