package org.linkgauge.benchmark;

import org.openjdk.jmh.annotations.Benchmark;

/** Latency: one invocation is a round trip, and the score is half of it. */
public class PingPong extends LinkBenchmark {
    @Benchmark
    public void message() {
        stopwatch.exchange();
    }
}
