package org.linkgauge.benchmark;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/**
 * Latency beside bulk traffic between two further ranks, one on each host. One invocation is a round trip, and the score is
 * half of it. The next leaves when the last is back, so a stall counts once and the percentiles can be far too low.
 */
public class Loaded extends LinkBenchmark {
    /** 0, a share of the most as {@code 50%}, a rate as {@code 10GB/s}, or {@code max}. */
    @Param({"0", "max"})
    String load;

    @Benchmark
    public void message() {
        stopwatch.exchange();
    }
}
