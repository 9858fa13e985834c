package org.linkgauge.benchmark;

import org.openjdk.jmh.annotations.Benchmark;

/** One invocation is a window of barriers. It has no size, and is for mpi. */
public class Barrier extends WindowBenchmark {
    @Benchmark
    public void message() {
        stopwatch.exchange();
    }
}
